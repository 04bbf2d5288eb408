"""A text, the pieces of it that get rewritten, and how rewrites are put back."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from restyle.errors import RestyleError

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Piece:
    """One stripped line of prose.

    `protected` lists, in order and once per occurrence, the parts of `text` that must come back byte for byte.
    """

    text: str
    protected: tuple[str, ...] = ()

    def partition(self, rewrite: str) -> list[str]:
        """`rewrite` as free text (even indices) between protected parts (odd indices). Surplus copies are free."""
        if not self.protected:
            return [rewrite]
        wanted = Counter(self.protected)
        parts, position = [], 0
        for match in re.finditer("|".join(map(re.escape, sorted(wanted, key=len, reverse=True))), rewrite):
            if wanted[match[0]]:
                wanted[match[0]] -= 1
                parts += [rewrite[position : match.start()], match[0]]
                position = match.end()
        return [*parts, rewrite[position:]]


@dataclass(frozen=True, slots=True)
class Slot:
    """Where a piece lies in the source. Each break is an offset in the piece and the line break that was there."""

    piece: Piece
    start: int
    end: int
    breaks: tuple[tuple[int, str], ...] = ()


class Document:
    """The result of `split`."""

    def __init__(self, source: str, slots: list[Slot]) -> None:
        self.source = source
        self.pieces = [slot.piece for slot in slots]
        self._slots = slots

    def join(self, rewrites: Sequence[str]) -> str:
        """The source with each piece replaced by its rewrite. Unchanged and `rejected` pieces keep their bytes."""
        return self._render((0, len(self.source)), self._replacements(self._changes(rewrites)).items())

    def rejected(self, rewrites: Sequence[str]) -> list[int]:
        """The indices of the rewrites that `join` leaves out: blank ones, and those that would damage markup."""
        changes = self._changes(rewrites)
        return sorted(changes.keys() - self._replacements(changes).keys())

    def _changes(self, rewrites: Sequence[str]) -> dict[int, str]:
        if isinstance(rewrites, str) or len(rewrites) != len(self.pieces):
            given = "one string" if isinstance(rewrites, str) else len(rewrites)
            raise RestyleError(f"The document needs a list of {len(self.pieces)} rewrites, one a piece, not {given}.")
        lines = (" ".join(filter(None, map(str.strip, rewrite.splitlines()))) for rewrite in rewrites)
        return {index: line for index, line in enumerate(lines) if line != self.pieces[index].text}

    def _replacements(self, changes: dict[int, str]) -> dict[int, str]:
        return {index: rewrap(rewrite, self._slots[index]) for index, rewrite in changes.items() if rewrite}

    def _render(self, span: Span, replacements: Iterable[tuple[int, str]]) -> str:
        parts, position = [], span[0]
        for index, replacement in replacements:
            parts += [self.source[position : self._slots[index].start], replacement]
            position = self._slots[index].end
        return "".join([*parts, self.source[position : span[1]]])


def rewrap(rewrite: str, slot: Slot) -> str:
    """Give a hard-wrapped piece's line breaks to its rewrite, at about the same places."""
    if not slot.breaks:
        return rewrite
    hidden = "".join("\0" * len(part) if i % 2 else part for i, part in enumerate(slot.piece.partition(rewrite)))
    # A line that starts with a letter cannot be taken for a bullet or for other markup.
    spaces = [match.start() for match in re.finditer(r"(?<=[^\s\\]) (?=[^\W\d_])", hidden)]
    parts, position, used = [], 0, 0
    for offset, line_break in slot.breaks[: len(spaces)]:
        target = offset * len(rewrite) / len(slot.piece.text)
        after = bisect_left(spaces, target, used)
        nearest = range(max(after - 1, used), min(after + 1, len(spaces)))
        if not nearest:
            break
        chosen = min((abs(spaces[index] - target), index) for index in nearest)[1]
        parts += [rewrite[position : spaces[chosen]], line_break]
        position, used = spaces[chosen] + 1, chosen + 1
    return "".join([*parts, rewrite[position:]])
