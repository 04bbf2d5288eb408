"""A style's own scorer, for reranking and tuning: logistic regression over a text's wording, shape and embedding."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from restyle.embedding import load_embedder
from restyle.errors import RestyleError

FORMAT_VERSION = "1"
BUCKETS = 2**15  # so few that every bucket is shared by countless phrases
PRIVATE_BELOW = 5  # a phrase that fewer texts hold gets no weight of its own
MAX_CHARACTERS = 2_000
_FINE_BUCKETS = BUCKETS * 2**7
_SHAPES = 2
_EMBEDDING_WIDTH = 384
_WIDTH = BUCKETS + _SHAPES + _EMBEDDING_WIDTH
_INVERSE_PENALTY = 4.0
_TOKEN = re.compile(r"'?\w+|[^\w\s]")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, eq=False)
class StyleScorer:
    """`weights` holds one number for each bucket, shape measure and embedding dimension, and then the bias."""

    weights: np.ndarray

    def __post_init__(self) -> None:
        if self.weights.shape != (_WIDTH + 1,) or not np.isfinite(self.weights).all():
            raise RestyleError(f"A scorer has {_WIDTH + 1} finite weights, not an array of shape {self.weights.shape}.")

    @classmethod
    def fit(
        cls, sources: Sequence[str], targets: Sequence[str], *, vectors: Any = None, min_texts: int = PRIVATE_BELOW
    ) -> "StyleScorer":
        """Tell `targets` from `sources`; they need not be paired. Without both, every text scores 0.5.

        `vectors` are the sentence embedder's for the sources and then the targets, if they are at hand.
        """
        from sklearn.linear_model import LogisticRegression

        weights = np.zeros(_WIDTH + 1, np.float32)
        if sources and targets:
            texts = [*sources, *targets]
            phrases = _phrase_table(texts)
            common = np.flatnonzero(np.bincount(phrases.indices) >= min_texts)
            columns = np.concatenate([np.unique(common % BUCKETS), np.arange(BUCKETS, _WIDTH)])
            model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", tol=3e-4, max_iter=500)
            model.fit(_features(texts, phrases, vectors)[:, columns], [0] * len(sources) + [1] * len(targets))
            weights[columns], weights[-1] = model.coef_[0], model.intercept_[0]
        return cls(weights)

    def probabilities(self, texts: Sequence[str], *, vectors: Any = None) -> np.ndarray:
        """For each text, from 0 to 1, how sure the scorer is that it is in the style."""
        from scipy.special import expit

        if isinstance(texts, str):
            raise RestyleError("A scorer takes a list of texts, not one string. Use probabilities([text]).")
        if not (len(texts) and self.weights.any()):
            return np.full(len(texts), 0.5)
        return expit(_features(texts, _phrase_table(texts), vectors) @ self.weights[:-1] + self.weights[-1])

    def save(self, file: Path) -> None:
        save_file({"weights": self.weights}, file, metadata={"format_version": FORMAT_VERSION})

    @classmethod
    def load(cls, file: Path) -> "StyleScorer":
        try:
            with safe_open(file, "numpy") as saved:
                if (version := (saved.metadata() or {}).get("format_version")) != FORMAT_VERSION:
                    raise RestyleError(f"it has format {version}, and this release reads {FORMAT_VERSION}")
                return cls(saved.get_tensor("weights"))
        except (OSError, ValueError, TypeError, SafetensorError) as error:
            raise RestyleError(
                f"Cannot read the scorer {file} ({error}). Learn the style again, or delete this file."
            ) from error


@lru_cache(maxsize=32)
def scorer_of_examples(pairs: tuple[tuple[str, str], ...]) -> StyleScorer:
    """For a style that was saved without a scorer. Its pairs are in its file anyway, so every phrase counts."""
    return StyleScorer.fit([source for source, _ in pairs], [target for _, target in pairs], min_texts=1)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_DIGITS.sub("0", text[:MAX_CHARACTERS].encode(errors="replace").decode().replace("’", "'")))


def _phrases(text: str) -> set[str]:
    """Words, word pairs, endings and uses of capitals."""
    tokens = _tokens(text)
    words = [token.lower() for token in tokens]
    phrases = {*words, *map(" ".join, pairwise(["<start>", *words, "<end>"]))}
    phrases.update(f"-{word[-3:]}" for word in words if len(word) > 4)
    if tokens and tokens[0].islower():
        phrases.add("<lower-case start>")
    if "i" in tokens:
        phrases.add("<lower-case I>")
    if any(len(token) > 2 and token.isupper() for token in tokens):
        phrases.add("<capitals>")
    return phrases


def _shape(text: str) -> tuple[float, float]:
    """The logarithms of the number of words and of their length, each about 0 for a usual sentence."""
    words = text[:MAX_CHARACTERS].split()
    return math.log((len(words) + 1) / 12), math.log((sum(map(len, words)) + 4.5) / (len(words) + 1) / 4.5)


def _phrase_table(texts: Sequence[str]) -> Any:
    """Sparse [texts, fine buckets], with rows of length 1. Phrases rarely share a fine bucket."""
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(analyzer=_phrases, n_features=_FINE_BUCKETS, alternate_sign=False).transform(texts)


def _features(texts: Sequence[str], phrases: Any, vectors: Any) -> Any:
    from scipy.sparse import csr_array, hstack

    folded = csr_array((phrases.data, phrases.indices % BUCKETS, phrases.indptr), shape=(len(texts), BUCKETS))
    vectors = load_embedder("sentence").embed(texts) if vectors is None else vectors
    dense = np.hstack([np.array([_shape(text) for text in texts]), np.asarray(vectors)])
    return hstack([folded, csr_array(dense)], format="csr", dtype=np.float32)
