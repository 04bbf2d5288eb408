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
from restyle.tables.paths import FORMATS, check_readable, file_and_sheet
from restyle.tables.table import Table

if TYPE_CHECKING:
    from datasets import Dataset

_JSON_OBJECT = re.compile(r'\{\s*"[^"]+"\s*:.*\}')
_JSON_KEY = re.compile(r'"([^"]{1,40})"\s*:')


def read_table(source: "str | Path | Dataset | Table") -> Table:
    """Open a file by its extension (an unknown one means lines of text), "book.xlsx#Sheet name", or a dataset."""
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        from restyle.tables.arrow import DatasetTable

        return DatasetTable(source)
    name, sheet = file_and_sheet(source)
    path = check_readable(name)
    if not path.is_file():
        raise RestyleError(f"{path} is a pipe or a device, and a table is read more than once. Save it to a file.")
    format = FORMATS.get(path.suffix.lower(), "txt")
    match format := _format_by_first_line(path) if format == "txt" else format:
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
    return LinesTable(path)


def _format_by_first_line(path: Path) -> str:
    """Excel's "Text (Tab delimited)" is TSV under the name .txt, and Notepad adds .txt to whatever it saves."""
    line = next(read_lines(path), "")
    if _JSON_OBJECT.fullmatch(line.strip()):
        return "jsonl" if any(map(is_familiar, _JSON_KEY.findall(line))) else "txt"
    if _is_header(line.split("\t")):
        return "tsv"
    is_prose = ", " in line or "; " in line
    return "csv" if not is_prose and _is_header(re.split("[,;]", line.replace('"', "").strip(",;"))) else "txt"


def _is_header(names: list[str]) -> bool:
    return len(names) > 1 and all(len(name.split()) <= 3 for name in names) and any(map(is_familiar, names))
