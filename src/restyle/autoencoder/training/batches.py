"""Training batches. Each depends only on its number, so a resumed or distributed run reads the same ones."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from restyle.autoencoder.modeling import IGNORED_LABEL
from restyle.autoencoder.processing import padded
from restyle.autoencoder.training.corpus import Sentence
from restyle.autoencoder.training.noise import Noise, drop_words
from restyle.autoencoder.training.settings import TrainingSettings

Batch = dict[str, Tensor]


@dataclass(frozen=True, slots=True)
class Lesson:
    """Given `source`, which is in `source_style`, write `target` when asked for `style` at `weight`."""

    source: list[int]
    source_style: int
    target: list[int]
    style: int
    weight: float = 0.0


class Buckets:
    """Endless batches of row numbers. Rows of a length go together, and every pass has a new order."""

    def __init__(self, sentences: Sequence[Sentence], batch_size: int, seed: int) -> None:
        # Parses are compared coarsely, or the same rows would meet in every pass.
        self._lengths = np.array([len(row.tokens) * 1000 + len(row.syntax) // 6 for row in sentences])
        self._seed = seed
        self.per_pass = -(-len(sentences) // batch_size)
        self._pass = -1
        self._batches: list[np.ndarray] = []

    def __getitem__(self, number: int) -> list[int]:
        wanted, at = divmod(number, self.per_pass)
        if wanted != self._pass:
            generator = np.random.default_rng([self._seed, wanted])
            batches = np.array_split(np.argsort(self._lengths + generator.random(len(self._lengths))), self.per_pass)
            self._pass, self._batches = wanted, [batches[index] for index in generator.permutation(self.per_pass)]
        return self._batches[at].tolist()


class Reconstruction:
    """Batches that ask for each text back from a damaged copy (section 3.2)."""

    def __init__(self, sentences: Sequence[Sentence], noise: Noise, settings: TrainingSettings) -> None:
        self.sentences = sentences
        self.noise = noise
        self.settings = settings
        self.buckets = Buckets(sentences, settings.batch_size, settings.seed)

    def __len__(self) -> int:
        epochs = self.settings.epochs
        return self.settings.steps if epochs is None else max(1, round(epochs * self.buckets.per_pass))

    def __getitem__(self, number: int) -> Batch:
        chooser = random.Random(f"reconstruction {self.settings.seed} {number}")
        rows = [self.sentences[index] for index in self.buckets[number]]
        lessons = [Lesson(self._damaged(row, chooser), row.style, row.tokens, row.style) for row in rows]
        has_syntax = chooser.random() >= self.settings.syntax_dropout
        return self.collate(lessons, [row.syntax for row in rows] if has_syntax else [], chooser)

    def _damaged(self, row: Sentence, chooser: random.Random) -> list[int]:
        tokens = row.tokens
        if chooser.random() < self.settings.style_hiding:
            tokens = self.noise.hide_style(tokens, row.style, chooser)
        return drop_words(tokens, self.settings.word_dropout, chooser)

    def collate(self, lessons: Sequence[Lesson], parses: Sequence[list[int]], chooser: random.Random) -> Batch:
        # Made-up words are long. Keeping them to some batches spares the others the padding.
        chance = 0.5 if chooser.random() < 2 * self.settings.foreign_words else 0
        pairs = [
            self.noise.with_made_up_word(lesson.source, lesson.target, chooser)
            if chooser.random() < chance
            else (lesson.source, lesson.target)
            for lesson in lessons
        ]
        batch = {
            "input_ids": padded([source for source, _ in pairs]),
            "labels": padded([target for _, target in pairs], IGNORED_LABEL),
            "style_labels": torch.tensor([lesson.source_style for lesson in lessons]),
            "style_ids": torch.tensor([lesson.style for lesson in lessons]),
            "style_weight": torch.tensor([lesson.weight for lesson in lessons]),
        }
        return batch | {"syntax_ids": padded(parses)} if any(parses) else batch
