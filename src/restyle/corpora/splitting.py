"""Dividing rows into splits, and keeping the splits apart."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from restyle.corpora.cleaning import sentence_key
from restyle.corpora.rows import Row


def _lot(text: str, seed: int = 0) -> bytes:
    """A place in a random order that is the same on every machine and library version."""
    return hashlib.sha256(f"{seed} {text}".encode()).digest()


def shuffled(rows: Sequence[Row]) -> list[Row]:
    return [rows[index] for index in sorted(range(len(rows)), key=lambda index: _lot(str(index)))]


def without_held_out(rows: Iterable[Row], held_out: Iterable[Row]) -> list[Row]:
    """The rows that share no sentence, as text or as reference, with a held-out row."""
    keys = {key for row in held_out for key in row.sentence_keys()}
    return [row for row in rows if keys.isdisjoint(row.sentence_keys())]


def without_copies(rows: Iterable[Row]) -> list[Row]:
    """Drops rows whose every reference repeats the text: they would teach that one sentence has both styles."""
    return [row for row in rows if not row.references or len(set(row.sentence_keys())) > 1]


def distinct(rows: Iterable[Row]) -> list[Row]:
    """Each sentence once, and not at all if it appears under both styles."""
    by_sentence = defaultdict(list)
    for row in rows:
        by_sentence[sentence_key(row.text)].append(row)
    return [copies[0] for copies in by_sentence.values() if len({row.style for row in copies}) == 1]


def balanced(rows: Iterable[Row], styles: Sequence[str]) -> list[Row]:
    """As many rows of each style as the rarest has."""
    ordered = sorted(rows, key=lambda row: _lot(row.text))
    by_style = [[row for row in ordered if row.style == style] for style in styles]
    size = min(map(len, by_style))
    return [row for group in by_style for row in group[:size]]


def divide(rows: Sequence[Row], shares: dict[str, int], seed: int = 0) -> dict[str, list[Row]]:
    """Divide at random in the given proportions. Rows keep their order; those sharing a sentence stay together."""
    groups = sorted(_linked_groups(rows), key=lambda group: _lot(sentence_key(rows[group[0]].text), seed))
    room = {name: len(rows) * share / sum(shares.values()) for name, share in shares.items()}
    smallest_first = sorted(shares, key=shares.__getitem__)
    chosen: dict[str, list[int]] = {name: [] for name in shares}
    for group in groups:
        name = next((name for name in smallest_first if room[name] >= len(group)), smallest_first[-1])
        room[name] -= len(group)
        chosen[name] += group
    return {name: [rows[index] for index in sorted(indices)] for name, indices in chosen.items()}


def _linked_groups(rows: Sequence[Row]) -> list[list[int]]:
    """Indices of rows, grouped by the connected components of "shares a sentence with"."""
    from scipy.cluster.hierarchy import DisjointSet

    links = DisjointSet(range(len(rows)))
    first_row: dict[str, int] = {}
    for index, row in enumerate(rows):
        for key in row.sentence_keys():
            links.merge(first_row.setdefault(key, index), index)
    return [sorted(group) for group in links.subsets()]
