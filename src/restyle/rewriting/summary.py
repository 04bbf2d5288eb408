"""Tell the user what was flagged."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from textwrap import shorten

from restyle.rewriting.result import FALLBACK, Rewrite

LISTED = 20


class Summary:
    """Counts rows or sentences by flag, and lists the first few that kept their source."""

    def __init__(self, by_row: bool) -> None:
        self._by_row = by_row
        self._count = 0
        self._flags: Counter[str] = Counter()
        self._listed: list[str] = []

    def watch(self, results: Iterable[Rewrite]) -> Iterator[Rewrite]:
        for result in results:
            for item in (result,) if self._by_row else result.parts:
                self._count += 1
                self._flags.update(item.flags)
                if FALLBACK in item.flags and len(self._listed) < LISTED:
                    place = f"row {self._count}" if self._by_row else repr(shorten(item.source, 60) or item.source[:60])
                    faults = ", ".join(flag for flag in item.flags if flag != FALLBACK)
                    self._listed.append(f"Kept as it was ({faults}): {place}")
            yield result

    def report(self, say: Callable[[str], None], always: bool) -> None:
        for line in self._listed:
            say(line)
        if always or self._flags:
            noun = ("row" if self._by_row else "sentence") + "s" * (self._count != 1)
            counts = ", ".join(f"{flag} {count:,}" for flag, count in self._flags.most_common())
            say(f"{self._count:,} {noun}. Flags: {counts or 'none'}.")
