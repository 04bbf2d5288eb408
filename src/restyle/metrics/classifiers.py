"""Any classifier, by name or as an object, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from restyle.errors import RestyleError
from restyle.metrics.ngram_classifier import MARKER, NgramClassifier
from restyle.metrics.reuse import load_once


@runtime_checkable
class Classifier(Protocol):
    @property
    def name(self) -> str:
        """What the signature calls it."""

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label that it can give; empty if unknown."""

    def predict(self, texts: Sequence[str]) -> list[str]: ...


@dataclass(frozen=True)
class _Function:
    name: str
    labels: tuple[str, ...]
    function: Callable[[list[str]], Any]

    def predict(self, texts: Sequence[str]) -> list[str]:
        found = list(self.function(list(texts)))
        if len(found) != len(texts) or not (self.labels or all(isinstance(label, str) for label in found)):
            raise RestyleError(f"The classifier '{self.name}' must return one label, a string, for each text.")
        return [str(label) for label in found]


def load_classifier(classifier: Any) -> Classifier:
    """From a Hub id, a folder, a transformers pipeline or model, a (model, tokenizer) pair, a fitted scikit-learn
    pipeline, a function from texts to labels, or a `Classifier`.
    """
    return load_once(_adapt, classifier)


def _adapt(classifier: Any) -> Classifier:
    if isinstance(classifier, Classifier):
        return classifier
    if isinstance(classifier, str) and Path(classifier, MARKER).is_file():
        return NgramClassifier.from_pretrained(classifier)
    if hasattr(classifier, "classes_"):
        return _Function(type(classifier).__name__, tuple(map(str, classifier.classes_)), classifier.predict)
    if callable(classifier) and not hasattr(classifier, "save_pretrained"):
        return _Function(getattr(classifier, "__name__", type(classifier).__name__), (), classifier)

    from restyle.metrics.transformer_classifier import TransformerClassifier

    return TransformerClassifier(classifier)
