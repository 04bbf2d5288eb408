"""Users' examples made fit to learn from, with a count of everything that was left out."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Generic, TypeVar

from restyle.documents.sentences import sentence_spans
from restyle.errors import RestyleError
from restyle.style import Example
from restyle.texts import check_text

Pair = tuple[str, str]
Item = TypeVar("Item", str, Pair)

MIN_USABLE = 5
MAX_USABLE = 50_000
SPLIT_ABOVE = 300  # characters; longer examples are split into sentences where that is possible
MAX_CHARACTERS = 1_000  # of a text, or of one side of a pair, after splitting
MAX_SPLITTABLE = 100_000
_TOO_LONG = f"over {MAX_CHARACTERS:,} characters long"


@dataclass
class Cleaned(Generic[Item]):
    noun: str
    items: list[Item] = field(default_factory=list)
    read: int = 0
    split: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        parts = [f"Read {self.read:,} {self.noun}"]
        if self.split:
            parts.append(f"split {self.split:,} into sentences")
        if self.left_out:
            parts.append("left out " + ", ".join(f"{count:,} {why}" for why, count in self.left_out.items()))
        return "; ".join(parts) + f"; {len(self.items):,} usable."

    def require(self, fewest: int) -> "Cleaned[Item]":
        if len(self.items) < fewest:
            raise RestyleError(f"Too few examples. {self} At least {fewest} are needed, and 20 or more work better.")
        return self

    def _keep(self, items: Iterable[Item], seed: int) -> "Cleaned[Item]":
        counts = Counter(items)
        self.items = list(counts)
        surplus = len(counts) - MAX_USABLE
        if surplus > 0:
            self.items = random.Random(seed).sample(self.items, MAX_USABLE)
        repeats = counts.total() - len(counts)
        self.left_out += Counter({"repeated": repeats, f"at random, beyond {MAX_USABLE:,}": surplus})
        return self


def clean_pairs(pairs: Iterable[Any], seed: int = 0) -> Cleaned[Pair]:
    cleaned: Cleaned[Pair] = Cleaned("pairs")

    def usable() -> Iterator[Pair]:
        for cleaned.read, pair in enumerate(_collection(pairs, "pairs"), 1):
            parts = _sentence_pairs(*_sides(pair, cleaned.read))
            cleaned.split += len(parts) > 1
            for source, target in parts:
                if not (source and target):
                    cleaned.left_out["with an empty side"] += 1
                elif source == target:
                    cleaned.left_out["with identical sides"] += 1
                elif max(len(source), len(target)) > MAX_CHARACTERS:
                    cleaned.left_out[_TOO_LONG] += 1
                else:
                    yield source, target

    return cleaned._keep(usable(), seed)


def clean_texts(texts: Iterable[Any], noun: str = "texts", seed: int = 0) -> Cleaned[str]:
    cleaned: Cleaned[str] = Cleaned(noun)

    def usable() -> Iterator[str]:
        for cleaned.read, cell in enumerate(_collection(texts, noun), 1):
            parts = _sentences(text) if len(text := _text(cell, cleaned.read)) > SPLIT_ABOVE else [text]
            cleaned.split += len(parts) > 1
            for part in parts:
                if not any(map(str.isalpha, part)):
                    cleaned.left_out["without words"] += 1
                elif len(part) > MAX_CHARACTERS:
                    cleaned.left_out[_TOO_LONG] += 1
                else:
                    yield part

    return cleaned._keep(usable(), seed)


def held_out_order(sources: Sequence[str]) -> list[int]:
    """The first row of each distinct source, in an order that only the texts decide.

    `learn` holds back the first few, and `tune` starts with the same ones when it is given the same file.
    """
    first_rows = {source: row for row, source in reversed(list(enumerate(sources)))}
    return [first_rows[source] for source in sorted(first_rows, key=lambda s: hashlib.sha256(s.encode()).digest())]


def _collection(items: Any, noun: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | PathLike | Mapping) or not isinstance(items, Iterable):
        raise RestyleError(f"The {noun} must be a list, not a {type(items).__name__}. Read a file with restyle.tables.")
    return items


def _sides(pair: Any, number: int) -> Pair:
    if isinstance(pair, Example):
        pair = pair.source, pair.target
    elif isinstance(pair, Mapping) and {"source", "target"} <= pair.keys():
        pair = pair["source"], pair["target"]
    if isinstance(pair, str | bytes | Mapping | set) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise RestyleError(f"Example {number} is {pair!r:.60}. Give each as a (source, target) pair.")
    source, target = pair
    return _text(source, number), _text(target, number)


def _text(cell: Any, number: int) -> str:
    if cell is None or (isinstance(cell, float) and cell != cell):  # NaN is pandas' empty cell
        return ""
    check_text(cell, number)
    return " ".join(cell.split())


def _sentences(text: str) -> list[str]:
    if len(text) > MAX_SPLITTABLE:
        return [text]
    return [text[start:end].strip() for start, end in sentence_spans(text, (0, len(text)))]


def _sentence_pairs(source: str, target: str) -> list[Pair]:
    """A long pair sentence by sentence, if both sides have equally many."""
    if source != target and max(len(source), len(target)) > SPLIT_ABOVE:
        sources, targets = _sentences(source), _sentences(target)
        if len(sources) == len(targets):
            return list(zip(sources, targets, strict=True))
    return [(source, target)]
