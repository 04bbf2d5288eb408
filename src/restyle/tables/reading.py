"""Choosing the reader for a source."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from restyle.errors import RestyleError
from restyle.tables.columns import is_familiar
from restyle.tables.delimited import DelimitedTable
from restyle.tables.documents import LinesTable, read_markdown
from restyle.tables.jsonl import JsonLinesTable
from restyle.tables.lines import read_lines
from restyle.tables.paths import FORMATS, check_readable
from restyle.tables.table import Table

if TYPE_CHECKING:
    from datasets import Dataset

_BOOK_AND_SHEET = re.compile(r"(.+?\.xlsx)#(.+)", re.IGNORECASE)


def read_table(source: "str | Path | Dataset | Table") -> Table:
    """Open a file by its extension (an unknown one means lines of text), "book.xlsx#Sheet name", or a dataset."""
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        from restyle.tables.arrow import DatasetTable

        return DatasetTable(source)
    name, sheet = os.fspath(source), None
    if not os.path.exists(name) and (match := _BOOK_AND_SHEET.fullmatch(name)):
        name, sheet = match.groups()
    path = check_readable(name)
    if not path.is_file():
        raise RestyleError(f"{path} is a pipe or a device, and a table is read more than once. Save it to a file.")
    match format := FORMATS.get(path.suffix.lower(), "txt"):
        case "csv" | "tsv":
            return DelimitedTable(path, format)
        case "jsonl":
            return JsonLinesTable(path)
        case "markdown":
            return read_markdown(path)
        case "parquet":
            from restyle.tables.arrow import ParquetTable

            return ParquetTable(path)
        case "xlsx":
            from restyle.tables.xlsx import SheetTable

            return SheetTable(path, sheet)
    return DelimitedTable(path, "tsv") if _has_tabbed_header(path) else LinesTable(path)


def _has_tabbed_header(path: Path) -> bool:
    """Excel's "Text (Tab delimited)" is TSV under the name .txt."""
    names = next(read_lines(path), "").split("\t")
    return len(names) > 1 and all(len(name.split()) <= 3 for name in names) and any(map(is_familiar, names))
