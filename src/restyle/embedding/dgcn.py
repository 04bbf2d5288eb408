"""The directed graph convolutional network of SynDec, section 3.3.1."""

import json
from dataclasses import asdict, dataclass
from os import PathLike

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from restyle.embedding.graphs import UNCLASSIFIED, Graphs
from restyle.errors import RestyleError

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class DGCNConfig:
    labels: tuple[str, ...]  # the parser's dependency labels
    token_model: str  # whose input embeddings give the word vectors
    word_width: int
    width: int = 96
    layers: int = 2

    def __post_init__(self) -> None:
        if UNCLASSIFIED not in self.labels:
            raise RestyleError(f"The DGCN's labels must include '{UNCLASSIFIED}', which stands in for unknown ones.")
        for name in ("word_width", "width", "layers"):
            if getattr(self, name) < 1:
                raise RestyleError(f"The DGCN's {name} must be at least 1, not {getattr(self, name)}.")


class GatedConvolution(nn.Module):
    """One layer, with its own W, b, W~ and b~ for each relation r:

    alpha_ij = sigmoid(W~_r h_i + b~_r)
    h_i'     = ReLU(sum over j in N(i) of alpha_ij (W_r h_j + b_r))
    """

    def __init__(self, relations: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(relations, width, width) * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(relations, width))
        self.gate_weight = nn.Parameter(torch.randn(relations, width) * width**-0.5)
        self.gate_bias = nn.Parameter(torch.zeros(relations))

    def forward(self, h: torch.Tensor, graphs: Graphs) -> torch.Tensor:
        """[nodes, width] to [nodes, width]."""
        i, j, r = graphs.receivers, graphs.senders, graphs.relations
        h_i, h_j = h.index_select(0, i), h.index_select(0, j)
        alpha = torch.sigmoid((self.gate_weight.index_select(0, r) * h_i).sum(1) + self.gate_bias.index_select(0, r))
        # Edges are sorted by relation, so each W_r meets all its edges, in every graph, in one product.
        by_relation = h_j.split(r.bincount(minlength=len(self.bias)).tolist())
        messages = torch.cat(list(map(nn.functional.linear, by_relation, self.weight, self.bias)))
        return torch.relu(torch.zeros_like(h).index_add_(0, i, alpha[:, None] * messages))


class DGCN(nn.Module):
    def __init__(self, config: DGCNConfig) -> None:
        super().__init__()
        self.config = config
        self.projection = nn.Linear(config.word_width, config.width, bias=False)  # word vector to h^(0)
        self.layers = nn.ModuleList(
            GatedConvolution(2 * len(config.labels) + 1, config.width) for _ in range(config.layers)
        )

    def forward(self, word_vectors: torch.Tensor, graphs: Graphs, hidden: torch.Tensor | None = None) -> torch.Tensor:
        """The vectors of `graphs.words`, [words, word_width], to the final states h^(k), [nodes, width].

        The nodes that `hidden` marks, [nodes], start from zeros in place of their words.
        """
        h = self.projection(word_vectors).index_select(0, graphs.word_of_node)
        if hidden is not None:
            h = h.masked_fill(hidden[:, None], 0)
        for layer in self.layers:
            h = layer(h, graphs)
        return h

    def save(self, path: str | PathLike[str]) -> None:
        """Write float16 weights. One metadata key keeps the bytes the same from run to run."""
        header = json.dumps({"version": FORMAT_VERSION, **asdict(self.config)})
        save_file({name: value.half() for name, value in self.state_dict().items()}, path, {"dgcn": header})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "DGCN":
        try:
            with safe_open(path, "pt") as file:
                header = json.loads((file.metadata() or {})["dgcn"])
            if (version := header.pop("version")) != FORMAT_VERSION:
                raise ValueError(f"its format is version {version}, and this restyle reads {FORMAT_VERSION}")
            with torch.device("meta"):  # draws no random numbers, so loading leaves a caller's seed alone
                network = cls(DGCNConfig(**header | {"labels": tuple(header["labels"])}))
            network.load_state_dict({name: value.float() for name, value in load_file(path).items()}, assign=True)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            reason = "it is not a DGCN file" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise RestyleError(
                f"Cannot load DGCN weights from '{path}' ({reason}). Rebuild them with scripts/train_dgcn.py."
            ) from error
        return network.eval()
