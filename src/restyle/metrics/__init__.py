"""Scores for style transfer. Models, and torch, load only when a metric needs them."""

from restyle.metrics.classifiers import Classifier, load_classifier
from restyle.metrics.ngram_classifier import NgramClassifier
from restyle.metrics.scores import Scores
from restyle.metrics.scoring import score
from restyle.metrics.settings import METRICS
from restyle.metrics.significance import Comparison, intervals, paired_test

__all__ = [
    "METRICS",
    "Classifier",
    "Comparison",
    "NgramClassifier",
    "Scores",
    "intervals",
    "load_classifier",
    "paired_test",
    "score",
]
