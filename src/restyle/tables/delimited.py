"""CSV and TSV."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.tables.cells import as_inert_text
from restyle.tables.columns import is_familiar
from restyle.tables.grid import Cells, GridTable, NumberedCells, find_header, padded, sample_rows, used_width
from restyle.tables.lines import MAX_LINE_LENGTH, line_ending, read_lines

DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;|"}  # the first is the format's own, and wins ties
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"([^"]|"")*"')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True  # False where a quotation mark is a character like any other
    spaced: bool = False  # a space follows each delimiter

    def joined(self, cells: Iterable[str]) -> str:
        return self.delimiter.join(map(self._spelled, cells))

    def _spelled(self, cell: str) -> str:
        if not self.quoted:
            return re.sub(r"[\t\r\n]+", " ", cell)
        # Many readers of TSV know no quoting, so there a quotation mark inside a cell is left as it is.
        has_quote = cell.startswith('"') if self.delimiter == "\t" else '"' in cell
        if has_quote or self.delimiter in cell or "\n" in cell or "\r" in cell or (self.spaced and cell[:1] == " "):
            return '"' + cell.replace('"', '""') + '"'
        return cell


class DelimitedTable(GridTable):
    path: Path
    row_word = "line"

    def __init__(self, path: Path, format: str) -> None:
        dialect = _find_dialect(path, format)
        sample = list(sample_rows(_cells(path, dialect)))
        if not sample:
            raise RestyleError(f"{path} is empty. It needs a header row and the texts below it.")
        header, *body = sample[find_header(sample) :]
        if len(header[1]) > 1 and all(name.startswith(" ") for name in header[1][1:]):
            dialect = replace(dialect, spaced=True)
            header = next(row for row in _cells(path, dialect) if row[0] == header[0])
        super().__init__(path, format, header, len(header[1]))
        self._dialect = dialect
        # Some exports end every row but the header with a delimiter.
        self._most_cells = max(len(self.columns), min((len(cells) for _, cells in body), default=0))

    def _grid(self) -> Iterator[NumberedCells]:
        return _cells(self.path, self._dialect)

    def _fitted(self, number: int, cells: Cells) -> Cells:
        width = len(self.columns)
        if len(cells) == width:
            return cells
        if len(cells) > self._most_cells or used_width(cells) > width:
            raise RestyleError(
                f"{self.name}, line {number} has {len(cells)} cells, but the header (line {self._header_number}) has "
                f'{width}. Put "double quotes" around text that holds {self._dialect.delimiter!r}, '
                "or name every column."
            )
        if len(cells) == 1 < used_width(self._headings):
            raise RestyleError(
                f"{self.name}, line {number} has 1 cell, but the header (line {self._header_number}) has {width}. "
                'Put "double quotes" around text that holds a line break, or delete the line if it is a note.'
            )
        return padded(cells, width, "")

    def copy_with(self, path: Path, names: Sequence[str], values: Iterator[Sequence[Any]]) -> bool:
        with self.path.open("rb") as original:
            encoding = "utf-8-sig" if original.read(3) == codecs.BOM_UTF8 else "utf-8"
        positions = self._positions(names)
        with path.open("w", encoding=encoding, newline="") as file:
            for number, cells, raw in _records(self.path, self._dialect):
                if number == self._header_number:
                    raw = self._edited(raw, cells, positions, names)
                elif self._is_data(number, cells):
                    self._fitted(number, cells)
                    raw = self._edited(raw, cells, positions, next(values))
                file.write(raw)
        return True

    def _edited(self, raw: str, cells: Cells, positions: Sequence[int], values: Sequence[Any]) -> str:
        """A record with `values` set. Where they only follow it, its own characters stay, quoting and all."""
        row = padded(cells, max(len(self.columns), max(positions) + 1), "")
        for position, value in zip(positions, values, strict=True):
            row[position] = as_inert_text(value)
        if min(positions) < len(cells):
            return self._dialect.joined(row) + line_ending(raw)
        return raw.rstrip("\r\n") + self._dialect.joined(["", *row[len(cells) :]]) + line_ending(raw)


def write_delimited(
    path: Path, format: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], for_excel: bool = False
) -> None:
    """Excel reads a file as UTF-8 only if it starts with a BOM, which most programs would rather not see."""
    dialect = Dialect(DELIMITERS[format][0])
    with path.open("w", encoding="utf-8-sig" if for_excel else "utf-8", newline="") as file:
        file.write(dialect.joined(map(as_inert_text, columns)) + "\n")
        for row in rows:
            file.write((dialect.joined(map(as_inert_text, row)) or '""') + "\n")


def _records(path: Path, dialect: Dialect) -> Iterator[tuple[int, list[str], str]]:
    """Each record's first line number, its cells, and its own characters."""
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_lines(path, keepends=True):
            raw.append(line)
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(
        lines(),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.spaced,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            is_directive = number == 1 and _EXCEL_SEPARATOR_LINE.fullmatch(raw[0])
            yield number, [] if is_directive else cells, "".join(raw)
            number += len(raw)
            raw.clear()
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell runs past the limit of {MAX_LINE_LENGTH:,} characters. Close its quotes, or split it"
        else:
            cause = 'a quoted cell is not closed properly. Close it, and write each " inside it as ""'
        raise _QuotingError(f"{path}, line {number}: {cause}.") from None


class _QuotingError(RestyleError):
    """Rules out a delimiter, where other errors rule out the file."""


def _cells(path: Path, dialect: Dialect) -> Iterator[NumberedCells]:
    return ((number, cells) for number, cells, _ in _records(path, dialect))


def _find_dialect(path: Path, format: str) -> Dialect:
    if declared := _EXCEL_SEPARATOR_LINE.fullmatch(next(read_lines(path), "")):
        return Dialect(declared[1])
    may_be_tsv = format == "tsv" or any("\t" in line for line in islice(read_lines(path), 100))
    literal = may_be_tsv and _has_literal_quotes(path)
    dialects = [Dialect(mark, quoted=not (literal and mark == "\t")) for mark in DELIMITERS[format]]
    fits = [_fit(path, dialect) for dialect in dialects]
    if not any(splits_header for _, splits_header, _, _ in fits):
        # One column. Where the list separator is ";", Excel leaves the commas in it unquoted.
        return dialects[1] if format == "csv" and fits[0] < fits[1] and fits[1][2] == 1 else dialects[0]
    return dialects[fits.index(max(fits))]


def _fit(path: Path, dialect: Dialect) -> tuple[bool, bool, float, int]:
    """How well a dialect reads the first rows, most telling sign first."""
    sample = []
    with suppress(_QuotingError):
        for row in sample_rows(_cells(path, dialect)):
            sample.append(row)
    if not sample:
        return False, False, 0, 0
    rows = [cells for _, cells in sample[find_header(sample) :]]
    width = len(rows[0])
    regular = sum(len(cells) == width for cells in rows) / len(rows)
    return width > 1 and any(map(is_familiar, rows[0])), width > 1, regular, width


def _has_literal_quotes(path: Path) -> bool:
    """Whether this is TSV without quoting: one row a line throughout, and a leading quote that encloses no cell."""
    widths, stray_quote = set[int](), False
    for line in read_lines(path):
        cells = line.split("\t")
        if line.strip() and (widths or len(cells) > 1):  # from the header on
            widths.add(len(cells))
            if len(widths) > 1:
                return False
        stray_quote = stray_quote or any(cell[:1] == '"' and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
    if widths or not stray_quote:
        return stray_quote
    try:  # with one column, the quote may open a cell of several lines
        deque(_cells(path, Dialect("\t")), maxlen=0)
    except _QuotingError:
        return True
    return False
