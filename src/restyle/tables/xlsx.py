"""Excel workbooks."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL

from restyle.errors import RestyleError
from restyle.tables.columns import is_familiar, listing, name_key
from restyle.tables.grid import GridTable, NumberedCells, find_header, sample_rows, used_width
from restyle.tables.xlsx_editing import copy_workbook, is_exact_number, stored_text, unescaped

MAX_SHEET_ROWS = 1_048_576
_NOTES_TITLE = re.compile("read_?me|notes?|about|info|cover|instructions?|legend|help|metadata|contents")


class SheetTable(GridTable):
    path: Path

    def __init__(self, path: Path, sheet: str | None) -> None:
        self._sheet = _choose_sheet(path, sheet)
        with _opened(path) as workbook:
            worksheet = workbook[self._sheet]
            self._part, declared_width = worksheet._worksheet_path, worksheet.max_column
        sample = list(sample_rows(_sheet_rows(path, self._sheet)))
        if not sample:
            raise RestyleError(f"{path} is empty. It needs a header row and the texts below it.")
        width = max(used_width(cells) for _, cells in sample)
        if declared_width != width:  # there may be notes beside the table, further down
            width = max(used_width(cells) for _, cells in _sheet_rows(path, self._sheet))
        super().__init__(path, "xlsx", sample[find_header(sample)], width)

    def _grid(self) -> Iterator[NumberedCells]:
        return _sheet_rows(self.path, self._sheet)

    def copy_with(self, path: Path, names: Sequence[str], values: Iterator[Sequence[Any]]) -> bool:
        rows = ((number, next(values)) for number, _ in self.numbered_rows())
        columns = [position + 1 for position in self._positions(names)]
        copy_workbook(self.path, path, self._part, columns, chain([(self._header_number, names)], rows))
        return True


def write_xlsx(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    try:
        for number, row in enumerate(chain([columns], rows), 1):
            if number > MAX_SHEET_ROWS:
                raise RestyleError(f"An Excel sheet holds {MAX_SHEET_ROWS:,} rows at most. Write .csv or .parquet.")
            sheet.append([_new_cell(sheet, value, number) for value in row])
    except BaseException:
        with suppress(OSError):
            workbook.save(path)  # the only public way to have openpyxl remove its temporary file
        raise
    workbook.save(path)


def _new_cell(sheet: Any, value: Any, row: int) -> Any:
    is_naive_time = isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
    if isinstance(value, bool) or is_exact_number(value) or is_naive_time:
        return value
    if not (text := stored_text(value, row)):
        return None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes "=..." for a formula
    return cell


@contextmanager
def _opened(path: Path, formulas: bool = False) -> Iterator[openpyxl.Workbook]:
    with path.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which copying keeps
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=not formulas, keep_links=False)
            yield workbook
        except RestyleError:
            raise
        except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, TypeError, OSError) as error:
            raise RestyleError(
                f"{path} is not a readable workbook ({error}). It may be damaged, locked with a password, "
                "or of another format: save it again as .xlsx."
            ) from None


def _choose_sheet(path: Path, requested: str | None) -> str:
    with _opened(path) as workbook:
        titles = [sheet.title for sheet in workbook.worksheets]
        if requested is None:
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            found = _sheets_with_data({sheet.title: _sample(sheet) for sheet in visible})
        else:
            found = [title for title in titles if title.strip().casefold() == requested.strip().casefold()]
    if len(found) == 1:
        return found[0]
    if requested is not None:
        raise RestyleError(f"{path} has no sheet {requested!r}. Its sheets are {listing(titles)}.")
    if not found:
        raise RestyleError(f"{path} is empty. It needs a header row and the texts below it.")
    raise RestyleError(f"{path} has data on the sheets {listing(found)}. Name one, as in '{path}#{found[0]}'.")


def _sheets_with_data(samples: dict[str, list[NumberedCells]]) -> list[str]:
    """The filled sheets, less the pages of notes where another sheet has a familiar header."""
    headers = {title: sample[find_header(sample)][1] for title, sample in samples.items() if sample}
    familiar = {title for title, header in headers.items() if any(map(is_familiar, header))}
    notes = {title for title in headers.keys() - familiar if _NOTES_TITLE.fullmatch(name_key(title))}
    return [title for title in headers if not (familiar and title in notes)]


def _sample(sheet: Any) -> list[NumberedCells]:
    return list(sample_rows(enumerate(([cell.value for cell in row] for row in _rows(sheet)), 1)))


def _rows(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs declare a smaller range than they fill
    return sheet.iter_rows()


def _sheet_rows(path: Path, title: str) -> Iterator[NumberedCells]:
    formulas = _Formulas(path, title)
    with _opened(path) as workbook:
        for number, row in enumerate(_rows(workbook[title]), 1):
            yield number, [_value(cell, formulas) for cell in row]


class _Formulas:
    """A second pass over a sheet, in step with the first, that starts only if a cell turns out to have no value."""

    def __init__(self, path: Path, title: str) -> None:
        self._rows = self._read(path, title)
        self._number = 0
        self._row: Sequence[Any] = ()

    @staticmethod
    def _read(path: Path, title: str) -> Iterator[tuple[int, Sequence[Any]]]:
        with _opened(path, formulas=True) as workbook:
            yield from enumerate(_rows(workbook[title]), 1)

    def at(self, row: int, column: int) -> str | None:
        while self._number < row:
            self._number, self._row = next(self._rows)
        formula = self._row[column - 1].value
        return getattr(formula, "text", formula)


def _value(cell: Any, formulas: _Formulas) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescaped(value) or None
    if value is None and cell is not EMPTY_CELL and cell.data_type == "n":
        return formulas.at(cell.row, cell.column)  # never calculated, as when pandas saves a text that starts with "="
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return value
