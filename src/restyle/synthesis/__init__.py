"""From examples to a `Style`: SynDec's synthesis stage, pairs made from unpaired text, and tuning."""

from restyle.synthesis.learning import Learned, learn_from_description, learn_from_pairs, learn_from_texts
from restyle.synthesis.plots import plot_clusters, plot_landscape
from restyle.synthesis.settings import Settings
from restyle.synthesis.tuning import Trial, Tuned, tune

__all__ = [
    "Learned",
    "Settings",
    "Trial",
    "Tuned",
    "learn_from_description",
    "learn_from_pairs",
    "learn_from_texts",
    "plot_clusters",
    "plot_landscape",
    "tune",
]
