"""SARI (Xu et al. 2016): how well a rewrite adds, keeps and deletes n-grams, judged by what the references did.

This is the corpus form that simplification papers report: counts are pooled over sentences, all three operations
are scored by F1, and the text is lower-cased and split by the 13a tokenizer.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from restyle.metrics.scores import Measure

_ORDERS = (1, 2, 3, 4)
_tokenize = Tokenizer13a()

Ngrams = Counter[tuple[str, ...]]


def ngrams(tokens: Sequence[str], order: int) -> Ngrams:
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))


def sari(predictions: Sequence[str], sources: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    statistics = np.array([_counts(*row) for row in zip(predictions, sources, references, strict=True)], dtype=float)
    return Measure(statistics.reshape(len(predictions), -1), _mean_f1)


def _counts(prediction: str, source: str, references: Sequence[str]) -> list[tuple[int, int]]:
    """For each order and operation: the edits that both sides made, and the edits of the two sides together."""
    output, original, *wanted = (_tokenize(text.lower()).split() for text in (prediction, source, *references))
    counts = []
    for order in _ORDERS:
        # Every reference has one vote, so the source and the output count once per reference.
        before, ours = (
            Counter({gram: count * len(wanted) for gram, count in ngrams(tokens, order).items()})
            for tokens in (original, output)
        )
        theirs: Ngrams = Counter()
        for tokens in wanted:
            theirs.update(ngrams(tokens, order))
        added = Counter(ours.keys() - before.keys()), Counter(theirs.keys() - before.keys())
        kept = before & ours, before & theirs
        deleted = before - ours, before - theirs
        for made, needed in (added, kept, deleted):
            agreed = (made & needed).total() if output else 0  # an empty output earns nothing for its deletions
            counts.append((agreed, made.total() + needed.total()))
    return counts


def _mean_f1(totals: np.ndarray) -> float:
    agreed, edits = totals.reshape(-1, 2).T
    return 100 * float(np.mean(2 * agreed / np.maximum(edits, 1)))
