"""The row that every benchmark is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from restyle.corpora.cleaning import sentence_key

SPLITS = ("train", "validation", "test")

Cleaner = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    style: str
    target_style: str
    references: tuple[str, ...]
    raw_text: str
    raw_references: tuple[str, ...]

    def sentence_keys(self) -> list[str]:
        """The key of the text, then of each reference."""
        return [sentence_key(sentence) for sentence in (self.text, *self.references)]


def make_rows(lines: Iterable[Sequence[str]], style: str, target_style: str, clean: Cleaner) -> list[Row]:
    """A row from each (text, reference, reference, ...). Blank texts and blank references are passed over."""
    rows = []
    for raw_text, *candidates in lines:
        if text := clean(raw_text):
            raw_references = tuple(reference for reference in candidates if reference.strip())
            rows.append(Row(text, style, target_style, tuple(map(clean, raw_references)), raw_text, raw_references))
    return rows


def both_ways(pairs: Sequence[Sequence[str]], styles: tuple[str, str], clean: Cleaner) -> list[Row]:
    """Every pair from the first style to the second, then every pair from the second to the first."""
    pairs = [pair for pair in pairs if all(side.strip() for side in pair)]
    first, second = styles
    return make_rows(pairs, first, second, clean) + make_rows((pair[::-1] for pair in pairs), second, first, clean)
