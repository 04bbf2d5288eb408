"""Texts to unit vectors, for choosing and ordering examples. Importing this loads neither torch nor spaCy."""

from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from restyle.errors import RestyleError

if TYPE_CHECKING:
    from restyle.embedding.base import Embedder

EMBEDDERS = ("sentence", "dependency")

_loading = Lock()


def load_embedder(name: str = "sentence") -> "Embedder":
    """The process's one embedder of this name. Threads may share it."""
    if name not in EMBEDDERS:
        raise RestyleError(f"There is no embedder named {name!r}. Choose one of: {', '.join(EMBEDDERS)}.")
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> "Embedder":
    if name == "dependency":
        from restyle.embedding.dependency import DependencyEmbedder

        return DependencyEmbedder()

    from restyle.embedding.sentence import SentenceEmbedder

    return SentenceEmbedder()
