"""SynDec's semantic-structural embedder: a DGCN over each text's dependency parse."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import torch
from spacy.tokens import Doc

from restyle.embedding.base import Embedder
from restyle.embedding.dgcn import DGCN
from restyle.embedding.graphs import Graphs
from restyle.embedding.word_vectors import WordVectors
from restyle.parsing import DEFAULT_PIPELINE, load_pipeline

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "dgcn-v1.safetensors"
BATCH_TEXTS = 256
FLOOR = 1e-9  # gives a direction to the all-zero vector of a text with no words


class DependencyEmbedder(Embedder):
    """Runs on the CPU in float32: parsing, which does too, takes nearly all the time."""

    def __init__(self, network: DGCN | None = None, pipeline: str | PathLike[str] = DEFAULT_PIPELINE) -> None:
        self.pipeline = load_pipeline(
            pipeline, tags=False, alternative="use the sentence embedder (--embedder sentence), which needs none"
        )
        self.network = DGCN.load(SHIPPED_WEIGHTS) if network is None else network
        self.word_vectors = WordVectors(self.network.config.token_model)
        super().__init__(self.network.config.width)

    def _encode(self, texts: list[str]) -> torch.Tensor:
        batches = (texts[start : start + BATCH_TEXTS] for start in range(0, len(texts), BATCH_TEXTS))
        return torch.cat([self._encode_parses(list(self.pipeline.pipe(batch))) for batch in batches])

    def _encode_parses(self, parses: Sequence[Doc]) -> torch.Tensor:
        graphs = Graphs.from_parses(parses, self.network.config.labels)
        return graphs.average(self.network(self.word_vectors(graphs.words), graphs)) + FLOOR
