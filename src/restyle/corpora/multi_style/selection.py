"""Step 1, style filtering (A.1): label lines with a polarity and an intensity, and keep those that carry feeling."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from restyle.corpora.cleaning import wording
from restyle.corpora.multi_style.drafts import INTENSITIES, MAX_CHARACTERS, SPLITS, Draft
from restyle.corpora.multi_style.originals import FILES, Originals
from restyle.errors import RestyleError
from restyle.metrics.transformer_classifier import TransformerClassifier

POLARITIES = ("negative", "positive")
CONFIDENCE_STEPS = (0.7, 0.85, 0.95, 0.99)
"""The probability of a polarity from which the intensity is 2, 3, 4 and 5."""
_BLOCK = 256  # lines rated at a time, so that a small selection does not pay for the whole corpus


@dataclass(frozen=True)
class SelectionSettings:
    test: int = 600
    train: int = 200
    min_intensity: int = 3
    min_words: int = 5
    max_words: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.test, self.train) < 0 or not self.test + self.train:
            raise RestyleError(f"Cannot select {self.test} test and {self.train} train lines. Ask for 1 or more.")
        if self.min_intensity not in INTENSITIES:
            raise RestyleError(f"min_intensity is {self.min_intensity}. Choose 1 to 5.")
        if not 1 <= self.min_words <= self.max_words:
            raise RestyleError(f"min_words is {self.min_words}. Choose 1 to max_words, which is {self.max_words}.")


class SentimentRater:
    """Classifiers are names, folders or (model, tokenizer) pairs. `labels` are their words for negative and positive.

    The paper does not say where its intensity comes from. Without an `intensity_classifier`, whose labels are
    1 to 5, it is the polarity classifier's confidence.
    """

    def __init__(self, classifier: Any, labels: Sequence[str] = POLARITIES, intensity_classifier: Any = None) -> None:
        self._polarity = TransformerClassifier(classifier)
        known = [label.casefold() for label in self._polarity.labels]
        self._columns = [known.index(label.casefold()) for label in labels if label.casefold() in known]
        if len(labels) != 2 or len(set(self._columns)) != 2:
            raise RestyleError(
                f"The classifier's labels are {', '.join(self._polarity.labels)}, not {' and '.join(labels)}. "
                "Name its negative and its positive label with --labels."
            )
        self._intensity = None if intensity_classifier is None else TransformerClassifier(intensity_classifier)
        if self._intensity and set(self._intensity.labels) != set(map(str, INTENSITIES)):
            raise RestyleError(
                f"The intensity classifier's labels are {', '.join(self._intensity.labels)}. Use one with 1 to 5."
            )

    def rate(self, texts: Sequence[str]) -> list[tuple[str, int]]:
        """Each text's polarity and intensity. The polarity is "" where another label, such as neutral, wins."""
        probabilities = self._polarity.probabilities(texts)
        names = dict(zip(self._columns, POLARITIES, strict=True))
        polarities = [names.get(int(best), "") for best in probabilities.argmax(axis=1)]
        if self._intensity:
            intensities = [int(label) for label in self._intensity.predict(texts)]
        else:
            intensities = [1 + bisect_right(CONFIDENCE_STEPS, row[self._columns].max()) for row in probabilities]
        return list(zip(polarities, intensities, strict=True))


def select_lines(originals: Originals, rater: SentimentRater, settings: SelectionSettings | None = None) -> list[Draft]:
    """A seeded sample of the lines that pass. No line comes twice, and no held-out line goes to train."""
    settings = settings or SelectionSettings()
    seen: set[str] = set()
    selected = []
    for split in SPLITS:
        candidates = [line for path in FILES[split] for line in _candidates(path, originals[path], seen, settings)]
        wanted = getattr(settings, split)
        passed = list(islice(_passing(split, candidates, rater, settings.min_intensity), wanted))
        if len(passed) < wanted:
            raise RestyleError(
                f"Only {len(passed)} lines pass the filter for {split}, and {wanted} are wanted. "
                f"Lower --{split} or --min-intensity, or allow more lengths."
            )
        selected += sorted(passed, key=lambda draft: (draft.upstream_file, draft.upstream_line))
    return selected


def _candidates(
    path: str, lines: Sequence[str], seen: set[str], settings: SelectionSettings
) -> list[tuple[str, int, str]]:
    """The file's new, whole sentences of a fit length, shuffled. Every line joins `seen`."""
    found = []
    for number, line in enumerate(lines, 1):
        fits = settings.min_words <= len(line.split()) <= settings.max_words and len(line) <= MAX_CHARACTERS
        whole = line.lstrip("'")[:1].isupper() and line.endswith((".", "!", "?")) and '"' not in line
        if fits and whole and wording(line) not in seen:
            found.append((path, number, line))
        seen.add(wording(line))
    random.Random(settings.seed).shuffle(found)
    return found


def _passing(
    split: str, candidates: Sequence[tuple[str, int, str]], rater: SentimentRater, min_intensity: int
) -> Iterator[Draft]:
    for start in range(0, len(candidates), _BLOCK):
        block = candidates[start : start + _BLOCK]
        ratings = rater.rate([line for _, _, line in block])
        for (path, number, line), (polarity, intensity) in zip(block, ratings, strict=True):
            if polarity and intensity >= min_intensity:
                yield Draft(split, path, number, line, polarity, intensity)
