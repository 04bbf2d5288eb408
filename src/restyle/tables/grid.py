"""Tables as people lay them out in CSV files and spreadsheets: a header somewhere near the top, gaps anywhere."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.tables.cells import as_text, is_empty
from restyle.tables.columns import is_familiar
from restyle.tables.table import Row, Table

_SAMPLE_ROWS = 100  # filled rows that decide the header and the delimiter
_MOST_TITLE_ROWS = 20
Cells = Sequence[Any]
NumberedCells = tuple[int, Cells]


def sample_rows(rows: Iterator[NumberedCells]) -> Iterator[NumberedCells]:
    filled = (row for row in rows if _filled(row[1]))
    return islice(filled, _SAMPLE_ROWS)


def used_width(cells: Cells) -> int:
    """How many cells there are up to the last filled one."""
    return next((width for width in range(len(cells), 0, -1) if not is_empty(cells[width - 1])), 0)


def find_header(sample: Sequence[NumberedCells]) -> int:
    """The index of the header among a file's first filled rows: the first, unless that is plainly a title."""
    rows = [_filled(cells) for _, cells in sample]
    widest = max(map(len, rows))
    header = 0
    for index in range(1, min(len(rows), _MOST_TITLE_ROWS + 1)):
        above, row = rows[header], rows[index]
        after_gap = sample[index][0] > sample[index - 1][0] + 1
        if any(map(is_familiar, above)) and index > header + 1 and (len(above) == 1 or not after_gap):
            continue
        if widest == 1:
            after_title = after_gap or index == 1 or str(rows[index - 1][0]).startswith("#")
            if is_familiar(row[0]) and after_title and not is_familiar(above[0]):
                return index
        elif len(row) > len(above) and _is_header_below(sample, header, index, after_gap):
            header = index
        elif len(row) == widest > 2:  # the data has begun
            break
    return header


def _is_header_below(sample: Sequence[NumberedCells], title: int, index: int, after_gap: bool) -> bool:
    """Whether the row at `index` is the header, and the narrower row at `title` is not."""
    above, row = sample[title][1], sample[index][1]
    titles, names = _filled(above), _filled(row)
    if is_empty(above[0]) and used_width(above) >= used_width(row) and not after_gap:
        return False  # a header over an unnamed index, as pandas writes it
    is_prose = any(name[0] == " " for name in names if isinstance(name, str))  # a sentence cut at its commas
    if any(map(is_familiar, titles)) and (is_prose or (len(titles) > 1 and not after_gap)):
        return False
    if any(map(is_familiar, names)):
        return True
    is_data = any(not isinstance(name, str) or not any(map(str.isalpha, name)) for name in names)
    is_title = len(titles) == 1 or (not any(map(is_familiar, titles)) and (after_gap or 2 * len(titles) <= len(names)))
    below = [len(_filled(cells)) > 1 for _, cells in sample[index + 1 :]]
    return is_title and not is_prose and not is_data and 2 * sum(below) > len(below)


def _filled(cells: Cells) -> list[Any]:
    return [cell for cell in cells if not is_empty(cell)]


class GridTable(Table):
    def __init__(self, path: Path, format: str, header: NumberedCells, width: int) -> None:
        self._header_number, cells = header
        super().__init__(path, format, [as_text(cell).strip() for cell in padded(cells, width, "")])

    @abstractmethod
    def _grid(self) -> Iterator[NumberedCells]:
        """Every row of the file, titles and empty rows too."""

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        for number, cells in self._grid():
            if self._is_data(number, cells):
                yield number, dict(zip(self.columns, self._fitted(number, cells), strict=True))

    def _is_data(self, number: int, cells: Cells) -> bool:
        if number <= self._header_number:
            return False
        if all(map(is_empty, cells)):
            return len(self.columns) == 1 and list(cells) == [""]  # how CSV writers spell a lone empty cell
        return len(self.columns) == 1 or not self._repeats_header(cells)

    def _repeats_header(self, cells: Cells) -> bool:
        """As in files joined end to end."""
        return len(cells) >= used_width(self._headings) and all(
            as_text(cell).strip().lstrip("\ufeff") == heading
            for cell, heading in zip(cells, self._headings, strict=False)
        )

    def _fitted(self, number: int, cells: Cells) -> Cells:
        if used_width(cells) > len(self.columns):
            raise RestyleError(f"{self.name}, row {number} has a cell to the right of the header. Name that column.")
        return padded(cells, len(self.columns), None)

    def _positions(self, names: Sequence[str]) -> list[int]:
        """Where each of `names` goes: over the column of that name, or after the last one."""
        columns = list(dict.fromkeys([*self.columns, *names]))
        return [columns.index(name) for name in names]

    def _only_column(self) -> None:
        """Never assumed here: the "name" of a lone column may be the first text of a file without a header."""

    def _header_hint(self) -> str:
        return (
            f" If {self.row_word} {self._header_number} is not the header, "
            "make the first row one that names the columns."
        )


def padded(cells: Cells, width: int, filler: Any) -> list[Any]:
    return [*cells[:width], *[filler] * (width - len(cells))]
