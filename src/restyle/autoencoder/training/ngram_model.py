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
        seen = self.ngrams(sentences)
        self._log_frequencies = np.log((np.bincount(seen % vocab_size, minlength=vocab_size) + 1) / len(seen))
        for order in range(_ORDER, 0, -1):
            # Below the top order this counts distinct predecessors, since `seen` holds each longer n-gram once.
            seen, counts = np.unique(seen % vocab_size**order, return_counts=True)
            contexts, starts, kinds = np.unique(seen // vocab_size, return_index=True, return_counts=True)
            self._levels.insert(0, (seen, counts, contexts, np.add.reduceat(counts, starts), kinds))

    def log_probabilities(self, ngrams: np.ndarray) -> np.ndarray:
        """Of each n-gram's last token, given the others."""
        probability = np.full(len(ngrams), 1 / self._base)
        for order, (seen, counts, contexts, totals, kinds) in enumerate(self._levels, 1):
            keys = ngrams % self._base**order
            count = _look_up(keys, seen, counts)
            total, kind = (_look_up(keys // self._base, contexts, values) for values in (totals, kinds))
            smoothed = (np.maximum(count - _DISCOUNT, 0) + _DISCOUNT * kind * probability) / np.maximum(total, 1)
            probability = np.where(total > 0, smoothed, probability)
        return np.log(probability)

    def fit_to_context(self, ngrams: np.ndarray) -> np.ndarray:
        """How much likelier each last token is there than anywhere, in nats. A rare word can fit as well as any."""
        return self.log_probabilities(ngrams) - self._log_frequencies[ngrams % self._base]

    def ngrams(self, sentences: Sequence[Sequence[int]]) -> np.ndarray:
        """One for each token of each sentence, which ends at that token."""
        opening = [START_ID] * (_ORDER - 1)
        tokens = np.fromiter(chain.from_iterable(chain(opening, sentence) for sentence in sentences), np.int64)
        ends = np.flatnonzero(tokens != START_ID)
        return np.sum([tokens[ends - back] * self._base**back for back in range(_ORDER)], axis=0)


def _look_up(keys: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    at = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[at] == keys, values[at], 0)
