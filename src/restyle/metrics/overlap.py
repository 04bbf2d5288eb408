"""BLEU and chrF, by sacreBLEU. Its methods for per-sentence statistics are private, so only this file calls them."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from restyle.metrics.scores import Measure


def bleu(predictions: Sequence[str], references: Sequence[Sequence[str]], tokenize: str, order: int = 4) -> Measure:
    metric = partial(BLEU, tokenize=tokenize, max_ngram_order=order, force=True)
    corpus, sentence = metric(), metric(effective_order=True)
    return Measure(_statistics(corpus, predictions, references), partial(_score, corpus), partial(_score, sentence))


def chrf(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    metric = CHRF()
    return Measure(_statistics(metric, predictions, references), partial(_score, metric))


def _statistics(metric: Any, predictions: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
    by_annotator = list(zip_longest(*references))
    return np.array(metric._extract_corpus_statistics(predictions, by_annotator), dtype=float)


def _score(metric: Any, totals: np.ndarray) -> float:
    return metric._compute_score_from_stats(totals.astype(int).tolist()).score
