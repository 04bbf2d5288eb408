"""Similarity of meaning, by sentence embeddings, and of syntax, by ROUGE over parses without their words."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from restyle.metrics.sari import ngrams
from restyle.metrics.scores import Measure

if TYPE_CHECKING:
    from restyle.embedding.sentence import SentenceEmbedder


@cache
def embedder() -> "SentenceEmbedder":
    """In float32, unlike the shared one: in bfloat16 a vector depends on its batch."""
    import torch

    from restyle.embedding.sentence import SentenceEmbedder

    return SentenceEmbedder(dtype=torch.float32)


def embedding_similarity(predictions: Sequence[str], sources: Sequence[str]) -> Measure:
    vectors = embedder().embed([*predictions, *sources])
    cosines = (vectors[: len(predictions)] * vectors[len(predictions) :]).sum(1).tolist()
    return Measure.mean([cosine if text else 0.0 for cosine, text in zip(cosines, predictions, strict=True)])


def syntax_similarity(ours: Sequence[Sequence[str]], theirs: Sequence[Sequence[Sequence[str]]]) -> Measure:
    """Each linearised parse against those of its row, averaged, from 0 to 100."""
    return Measure.mean(
        [sum(weighted_rouge(parse, other) for other in row) / len(row) for parse, row in zip(ours, theirs, strict=True)]
    )


def weighted_rouge(first: Sequence[str], second: Sequence[str]) -> float:
    """0.2 ROUGE-1 + 0.3 ROUGE-2 + 0.5 ROUGE-L, each an F1, as Han & Sohn 2023 weight them."""
    if not first or not second:
        return 0.0
    rouge_l = 2 * _common_subsequence(first, second) / (len(first) + len(second))
    return 20 * _rouge_n(first, second, 1) + 30 * _rouge_n(first, second, 2) + 50 * rouge_l


def _rouge_n(first: Sequence[str], second: Sequence[str], order: int) -> float:
    ours, theirs = ngrams(first, order), ngrams(second, order)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def _common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    """The longest one's length. A row of the usual table is one integer, whose zero bits mark the row's steps."""
    places: dict[str, int] = {}
    for place, token in enumerate(first):
        places[token] = places.get(token, 0) | 1 << place
    row = everywhere = (1 << len(first)) - 1
    for token in second:
        matches = row & places.get(token, 0)
        row = ((row + matches) | (row - matches)) & everywhere
    return len(first) - row.bit_count()
