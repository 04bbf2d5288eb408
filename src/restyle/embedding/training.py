"""Train the DGCN as SynGCN is trained (Vashishth et al. 2019): predict each word from its neighbours in the parse."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from spacy.tokens import Doc
from torch import nn
from torch.nn.functional import cross_entropy, dropout, normalize
from torch.nn.utils import parametrize
from tqdm import trange

from restyle.embedding.dgcn import DGCN
from restyle.embedding.graphs import Graphs
from restyle.embedding.word_vectors import WordVectors
from restyle.errors import RestyleError

MEASURING_TURNS = 8  # every eighth word is hidden at a time
TEMPERATURE = 0.05  # of the cosines between words and texts


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    epochs: int = 12
    batch_size: int = 256  # texts
    learning_rate: float = 6e-3
    weight_decay: float = 0.1
    dropout: float = 0.1
    hidden_share: float = 0.3  # of words, to be predicted from their neighbours
    pooling_weight: float = 1.0  # of the loss that makes the average state tell which words its text has

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "hidden_share"):
            if not getattr(self, name) > 0:
                raise RestyleError(f"{name} must be above 0, not {getattr(self, name)}.")
        for name in ("weight_decay", "pooling_weight"):
            if not getattr(self, name) >= 0:
                raise RestyleError(f"{name} must be at least 0, not {getattr(self, name)}.")
        for name in ("dropout", "hidden_share"):
            if not 0 <= getattr(self, name) < 1:
                raise RestyleError(f"{name} must be at least 0 and below 1, not {getattr(self, name)}.")


class WordPredictor(nn.Module):
    """A DGCN with a read-out that scores, at a node, each distinct word of the batch.

    The batch's other words are the negative samples. They are scored through their pretrained vectors, so there is
    no fixed vocabulary. A word must be hidden to be predicted fairly: leaving out its self-loop, as SynGCN does, is
    not enough here, because SynDec's gates read h_i.
    """

    def __init__(self, network: DGCN, word_vectors: WordVectors) -> None:
        super().__init__()
        self.network = network
        self.word_vectors = word_vectors
        self.readout = nn.Linear(word_vectors.width, network.config.width + 1)  # a target vector and a bias
        nn.init.zeros_(self.readout.weight)
        self.pooled_readout = nn.Linear(word_vectors.width, network.config.width)

    def word_logits(self, states: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        """States [nodes, width] and word vectors [words, word_width] to logits [nodes, words]."""
        targets = self.readout(vectors) * self.network.config.width**-0.5
        return torch.addmm(targets[:, -1], states, targets[:, :-1].T)

    def loss(self, graphs: Graphs, settings: TrainingSettings) -> torch.Tensor:
        words = graphs.word_of_node
        hidden = torch.rand(len(words)) < settings.hidden_share
        vectors = self.word_vectors(graphs.words)
        states = self.network(dropout(vectors, settings.dropout), graphs, hidden)
        word_losses = cross_entropy(self.word_logits(states[hidden], vectors), words[hidden], reduction="none")

        # Each word in view picks its own text, by cosine, from the batch's average states.
        cosines = normalize(self.pooled_readout(vectors)) @ normalize(graphs.average(states)).T
        pooling_losses = -(cosines / TEMPERATURE).log_softmax(1)[words, graphs.text_of_node][~hidden]
        return _mean(word_losses) + settings.pooling_weight * _mean(pooling_losses)

    def fit(self, parses: Sequence[Doc], settings: TrainingSettings, *, readout_only: bool = False) -> None:
        """Seed with `torch.manual_seed`. `readout_only` leaves the network as it is, to measure a baseline."""
        self.network.requires_grad_(not readout_only)
        learning = [] if readout_only else list(self.network.layers)
        for layer in learning:
            parametrize.register_parametrization(layer, "weight", _SharedByDirection(self.network.config.width))
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=settings.weight_decay, fused=True)
        steps = max(settings.epochs * math.ceil(len(parses) / settings.batch_size), 20)  # warm-up needs two steps
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, settings.learning_rate, steps, pct_start=0.1)
        for _ in trange(settings.epochs, desc="Training", unit="epoch", disable=None):
            shuffled = [parses[row] for row in torch.randperm(len(parses)).tolist()]
            for graphs in self._batches(shuffled, settings.batch_size):
                with parametrize.cached():
                    self.loss(graphs, settings).backward()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
        for layer in learning:
            parametrize.remove_parametrizations(layer, "weight")
        self.network.requires_grad_(True)

    @torch.no_grad()
    def measure(self, parses: Sequence[Doc], batch_size: int) -> dict[str, float]:
        """Accuracy and perplexity in picking a hidden word from its batch's distinct words. Each is hidden once."""
        losses, hits = [], []
        for graphs in self._batches(parses, batch_size):
            vectors = self.word_vectors(graphs.words)
            for turn in range(MEASURING_TURNS):
                hidden = torch.arange(len(graphs.word_of_node)) % MEASURING_TURNS == turn
                logits = self.word_logits(self.network(vectors, graphs, hidden)[hidden], vectors)
                words = graphs.word_of_node[hidden]
                losses.append(cross_entropy(logits, words, reduction="none"))
                hits.append(logits.argmax(1) == words)
        return {"accuracy": torch.cat(hits).float().mean().item(), "perplexity": torch.cat(losses).mean().exp().item()}

    def _batches(self, parses: Sequence[Doc], size: int) -> Iterator[Graphs]:
        for start in range(0, len(parses), size):
            yield Graphs.from_parses(parses[start : start + size], self.network.config.labels)


def _mean(losses: torch.Tensor) -> torch.Tensor:
    """Zero for none: a very small batch may have no hidden word, or no other."""
    return losses.sum() / max(len(losses), 1)


class _SharedByDirection(nn.Module):
    """W_r = W_direction + a small part of its own, so that rare relations learn from common ones.

    The self-loop starts near the identity.
    """

    OWN_SCALE = 0.25

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.randn(2, width, width) * (3 * width) ** -0.5)
        self.self_loop = nn.Parameter(torch.eye(width)[None])

    def forward(self, own: torch.Tensor) -> torch.Tensor:
        shared = torch.cat([self.shared.repeat(len(own) // 2, 1, 1), self.self_loop])
        return torch.add(shared, own, alpha=self.OWN_SCALE)
