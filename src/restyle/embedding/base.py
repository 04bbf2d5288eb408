"""The contract that both embedders keep."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from threading import Lock

import torch
from torch.nn.functional import normalize

from restyle.errors import RestyleError

MAX_CHARACTERS = 2_000  # of each text; the rest is never read, so a huge text costs no more than a paragraph
BLOCK_SIZE = 4_096  # texts whose tokens or parses are in memory at once


class Embedder(ABC):
    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self._running = Lock()  # tokenizers and spaCy pipelines change their own state on each call

    def embed(self, texts: Iterable[str]) -> torch.Tensor:
        """Unit vectors [len(texts), dimension], float32, on the CPU. Equal texts in one call get equal vectors."""
        if isinstance(texts, str):
            raise RestyleError("embed() takes a list of texts, not one string. Use embed([text]).")
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(_opening(text), len(row_of)) for text in texts]
        distinct = list(row_of)
        vectors = torch.empty(len(distinct), self.dimension, dtype=torch.float32)
        with self._running, torch.no_grad():
            for start in range(0, len(distinct), BLOCK_SIZE):
                vectors[start : start + BLOCK_SIZE] = self._encode(distinct[start : start + BLOCK_SIZE])
        return normalize(vectors, dim=1)[rows]

    @abstractmethod
    def _encode(self, texts: list[str]) -> torch.Tensor:
        """Non-zero vectors [len(texts), dimension] for at least one text."""


def _opening(text: str) -> str:
    """The start of the text with single spaces, and without the lone surrogates that tokenizers reject."""
    if not isinstance(text, str):
        raise RestyleError(f"Only text can be embedded, not {type(text).__name__}. Drop or convert that value.")
    return " ".join(text.lstrip()[:MAX_CHARACTERS].encode(errors="replace").decode().split())
