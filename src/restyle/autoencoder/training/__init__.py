"""Training a `SyntaxGuidedStyleAE` on unpaired labelled texts."""

from restyle.autoencoder.training.corpus import Labelled
from restyle.autoencoder.training.run import train
from restyle.autoencoder.training.settings import PRESETS, TrainingSettings

__all__ = ["PRESETS", "Labelled", "TrainingSettings", "train"]
