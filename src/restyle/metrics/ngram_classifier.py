"""A fastText-style classifier (Joulin et al. 2016): a linear model over a bag of hashed words and word pairs.

fastText's embedding and output matrices multiply out to one weight per n-gram and label. That product is fitted
here directly, which is a convex problem, so the same texts always give the same classifier.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from restyle.errors import RestyleError
from restyle.folders import replacing
from restyle.metrics.labelled import group_by_style, sample_evenly

MARKER = "ngram_classifier.json"
_WEIGHTS = "ngram_classifier.safetensors"
_FORMAT_VERSION = 1
_BUCKETS = 2**21
_INVERSE_PENALTY = 10.0
# Tokenised and plain spellings give the same tokens: "do n't" and "don't", "it 's" and "it's".
_TOKEN = re.compile(r"\w+(?=n't)|n't|'(?:s|m|d|ve|ll|re)\b|\w+|[^\w\s]")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def _features(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(
        tokenizer=_tokens, token_pattern=None, ngram_range=(1, 2), n_features=_BUCKETS, alternate_sign=False
    ).transform(texts)


@dataclass(frozen=True, eq=False)
class NgramClassifier:
    """`weights` [n-grams, labels] has a row for each of `buckets`, the hashes that training met. Case is ignored."""

    labels: tuple[str, ...]
    buckets: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def __post_init__(self) -> None:
        if self.weights.shape != (len(self.buckets), len(self.labels)) or self.bias.shape != (len(self.labels),):
            raise RestyleError(f"Weights of shape {self.weights.shape} do not fit {len(self.labels)} labels.")

    @classmethod
    def train(
        cls, texts: Sequence[str], styles: Sequence[str], *, max_rows: int | None = None, seed: int = 0
    ) -> "NgramClassifier":
        """Every style weighs the same, however many texts it has. `seed` picks the rows under `max_rows`."""
        from sklearn.linear_model import LogisticRegression

        groups = group_by_style(texts, styles)
        chosen, numbers = sample_evenly(groups, max_rows, seed)
        features = _features(chosen)
        buckets = np.unique(features.indices)
        model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", solver="newton-cg", tol=1e-6)
        model.fit(features[:, buckets], numbers)
        weights, bias = model.coef_.T, model.intercept_
        if len(groups) == 2:  # scikit-learn keeps only the second label's score
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        return cls(tuple(groups), buckets, np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))

    @property
    def name(self) -> str:
        return f"fasttext@{hashlib.sha256(self.weights.tobytes()).hexdigest()[:8]}"

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, labels]"""
        from scipy.special import softmax

        if not len(texts):
            return np.empty((0, len(self.labels)))
        return softmax(_features(texts)[:, self.buckets] @ self.weights + self.bias, axis=1)

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self.labels[best] for best in self.probabilities(texts).argmax(axis=1)]

    def save_pretrained(self, folder: str | Path) -> None:
        with replacing(folder, MARKER) as staging:
            save_file({"buckets": self.buckets, "weights": self.weights, "bias": self.bias}, staging / _WEIGHTS)
            card = {"format_version": _FORMAT_VERSION, "labels": self.labels}
            (staging / MARKER).write_text(json.dumps(card, indent=2) + "\n", "utf-8")

    @classmethod
    def from_pretrained(cls, folder: str | Path) -> "NgramClassifier":
        try:
            card = json.loads(Path(folder, MARKER).read_bytes())
            if card["format_version"] != _FORMAT_VERSION:
                raise ValueError(f"its format is version {card['format_version']}, not {_FORMAT_VERSION}")
            return cls(tuple(card["labels"]), **load_file(Path(folder, _WEIGHTS)))
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise RestyleError(
                f"Cannot read the classifier in {folder} ({error}). Train it again with 'restyle classifier'."
            ) from error
