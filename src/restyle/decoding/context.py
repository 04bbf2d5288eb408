"""What a model is asked to continue."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

Ids = tuple[int, ...]
Segments = tuple[Ids, ...]


@dataclass(frozen=True, slots=True)
class Context:
    """Token ids: `shared` segments, which other contexts start with too and are read once, then its `own`."""

    shared: Segments
    own: Ids

    def __len__(self) -> int:
        return sum(map(len, self.shared)) + len(self.own)

    @property
    def ids(self) -> list[int]:
        return list(chain(*self.shared, self.own))


def common_length(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading items are equal."""
    shortest = min(len(first), len(second))
    if first[:shortest] == second[:shortest]:
        return shortest
    return next((place for place in range(shortest) if first[place] != second[place]), shortest)


def share_prefix(rows: Sequence[Ids]) -> list[Context]:
    """Contexts that share whatever all `rows` start with."""
    length = min(common_length(rows[0], row[:-1]) for row in rows) if len(rows) > 1 else 0
    shared = (rows[0][:length],) if length else ()
    return [Context(shared, row[length:]) for row in rows]
