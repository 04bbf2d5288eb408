"""A Kneser-Ney trigram model over token ids, quick enough to judge every draft."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from restyle.autoencoder.processing import START_ID

_ORDER = 3
_DISCOUNT = 0.8


class NgramModel:
    """An n-gram is one integer, whose digits in base `vocab_size` are its tokens."""

    def __init__(self, sentences: Sequence[Sequence[int]], vocab_size: int) -> None:
        self._base = vocab_size
        self._levels: list[tuple[np.ndarray, ...]] = []
        seen = self._ngrams(sentences)
        for order in range(_ORDER, 0, -1):
            # Below the top order this counts distinct predecessors, since `seen` holds each longer n-gram once.
            seen, counts = np.unique(seen % vocab_size**order, return_counts=True)
            contexts, starts, kinds = np.unique(seen // vocab_size, return_index=True, return_counts=True)
            self._levels.insert(0, (seen, counts, contexts, np.add.reduceat(counts, starts), kinds))

    def mean_log_probabilities(self, sentences: Sequence[Sequence[int]]) -> np.ndarray:
        """[sentences], per token."""
        ngrams = self._ngrams(sentences)
        probability = np.full(len(ngrams), 1 / self._base)
        for order, (seen, counts, contexts, totals, kinds) in enumerate(self._levels, 1):
            keys = ngrams % self._base**order
            count = _look_up(keys, seen, counts)
            total, kind = (_look_up(keys // self._base, contexts, values) for values in (totals, kinds))
            smoothed = (np.maximum(count - _DISCOUNT, 0) + _DISCOUNT * kind * probability) / np.maximum(total, 1)
            probability = np.where(total > 0, smoothed, probability)
        lengths = np.array([len(sentence) for sentence in sentences])
        return np.add.reduceat(np.log(probability), lengths.cumsum() - lengths) / lengths

    def _ngrams(self, sentences: Sequence[Sequence[int]]) -> np.ndarray:
        opening = [START_ID] * (_ORDER - 1)
        tokens = np.fromiter(chain.from_iterable(chain(opening, sentence) for sentence in sentences), np.int64)
        ends = np.flatnonzero(tokens != START_ID)
        return np.sum([tokens[ends - back] * self._base**back for back in range(_ORDER)], axis=0)


def _look_up(keys: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    at = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[at] == keys, values[at], 0)
