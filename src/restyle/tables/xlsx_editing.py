"""Setting cells in a copy of a workbook.

openpyxl can edit a workbook only by loading all of it, and then loses charts and the values of formulas. Here one
sheet's XML streams through a filter, and every other part of the file is copied byte for byte.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml import sax
from xml.sax.saxutils import XMLGenerator, escape

from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries

from restyle.errors import RestyleError
from restyle.tables.cells import as_text

MAX_CELL_LENGTH = 32_767
# The format spells characters that XML cannot hold as _x000D_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
NumberedValues = Iterator[tuple[int, Sequence[Any]]]


def stored_text(value: Any, row: int) -> str:
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    if len(text) > MAX_CELL_LENGTH:
        raise RestyleError(
            f"Row {row} has a cell of {len(text):,} characters, and Excel holds {MAX_CELL_LENGTH:,} at most. "
            "Write .csv, .jsonl or .parquet."
        )
    return text


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)  # of UTF-16, so an emoji is two of them
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def is_exact_number(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer number, such as a tweet's id, is stored as text."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


def copy_workbook(source: Path, target: Path, part: str, columns: Sequence[int], rows: NumberedValues) -> None:
    """Copy `source`, setting `columns` (from 1) of the sheet stored in `part` for each of `rows`, in rising order."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.infolist():
            entry = zipfile.ZipInfo(member.filename, member.date_time)
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.file_size = 4 * member.file_size  # a forecast, by which zipfile decides on ZIP64
            with old.open(member) as reader, new.open(entry, "w") as writer:
                if member.filename != part:
                    shutil.copyfileobj(reader, writer)
                    continue
                with io.TextIOWrapper(writer, encoding="utf-8", newline="") as text:
                    sax.parse(reader, _CellSetter(text, columns, rows))


class _CellSetter(XMLGenerator):
    def __init__(self, out: io.TextIOBase, columns: Sequence[int], rows: NumberedValues) -> None:
        super().__init__(out, "utf-8", short_empty_elements=False)
        self._out, self._columns, self._rows = out, columns, rows
        self._next_row = next(rows, None)
        self._row = self._column = 0
        self._prefix = ""  # of the sheet's XML namespace
        self._style = None  # of the row's last cell, which new cells in the header take on
        self._is_header = True
        self._unwritten: dict[int, Any] = {}
        self._replacing = False

    def startElement(self, name: str, attrs: Any) -> None:
        if self._replacing:
            return
        tag = name.rpartition(":")[2]
        if tag == "dimension":
            _, _, width, height = range_boundaries(attrs["ref"])
            attrs = {"ref": f"A1:{get_column_letter(max(width or 1, *self._columns))}{height or 1}"}
        elif tag == "sheetData":
            self._prefix = name.removesuffix(tag)
        elif name == f"{self._prefix}row":
            self._start_row(attrs)
            attrs = {key: value for key, value in attrs.items() if key != "spans"}
        elif name == f"{self._prefix}c":
            self._column = coordinate_to_tuple(attrs["r"])[1] if "r" in attrs else self._column + 1
            self._replacing = self._column in self._unwritten
            self._write_cells(up_to=self._column)
            if self._replacing:
                return
            self._style = attrs.get("s")
        super().startElement(name, attrs)

    def endElement(self, name: str) -> None:
        if self._replacing:
            self._replacing = name != f"{self._prefix}c"
            return
        if name == f"{self._prefix}row":
            self._write_cells(up_to=max(self._columns))
        super().endElement(name)

    def characters(self, content: str) -> None:
        if not self._replacing:
            self._out.write(escape(content, {"\r": "&#13;"}))

    def _start_row(self, attrs: Any) -> None:
        self._row, self._column = int(attrs.get("r", self._row + 1)), 0
        if self._next_row and self._next_row[0] == self._row:
            self._unwritten = dict(sorted(zip(self._columns, self._next_row[1], strict=True)))
            self._next_row = next(self._rows, None)

    def _write_cells(self, up_to: int) -> None:
        p = self._prefix
        for column in [column for column in self._unwritten if column <= up_to]:
            value = self._unwritten.pop(column)
            style = f' s="{int(self._style)}"' if self._is_header and self._style else ""
            start = f'<{p}c r="{get_column_letter(column)}{self._row}"{style}'
            if is_exact_number(value):
                self._out.write(f"{start}><{p}v>{value}</{p}v></{p}c>")
            elif text := escape(stored_text(value, self._row)):
                self._out.write(f'{start} t="inlineStr"><{p}is><{p}t xml:space="preserve">{text}</{p}t></{p}is></{p}c>')
            self._is_header = self._is_header and bool(self._unwritten)
