"""Plain text and Markdown, read as tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.front_matter import body_start
from restyle.tables.cells import as_text
from restyle.tables.columns import listing
from restyle.tables.grid import GridTable, NumberedCells
from restyle.tables.lines import read_lines
from restyle.tables.table import Row, Table


class LinesTable(Table):
    """One row a line. Empty lines count, so that parallel files stay aligned, except at the end."""

    path: Path
    row_word = "line"

    def __init__(self, path: Path, format: str = "txt") -> None:
        super().__init__(path, format, ["text"])

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        last_filled = 0
        for number, line in enumerate(read_lines(self.path), 1):
            if line.strip():
                yield from ((empty, {"text": ""}) for empty in range(last_filled + 1, number))
                yield number, {"text": line}
                last_filled = number

    def _header_hint(self) -> str:
        return " It is read as plain text: a table's name ends in .csv, .tsv, .jsonl, .parquet or .xlsx."


class ParagraphsTable(LinesTable):
    def __init__(self, path: Path, paragraphs: list[tuple[int, str]]) -> None:
        super().__init__(path, "markdown")
        self._paragraphs = paragraphs

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        return ((number, {"text": paragraph}) for number, paragraph in self._paragraphs)


class PipeTable(GridTable):
    row_word = "line"

    def __init__(self, path: Path, rows: Sequence[NumberedCells]) -> None:
        super().__init__(path, "markdown", rows[0], len(rows[0][1]))
        self._rows = rows

    def _grid(self) -> Iterator[NumberedCells]:
        return iter(self._rows)


def read_markdown(path: Path) -> Table:
    """A document's paragraphs and list items, or its table if that has more rows than the document has paragraphs."""
    from markdown_it import MarkdownIt

    text = "\n".join(read_lines(path))
    start = body_start(text)
    text = "\n" * text.count("\n", 0, start) + text[start:]  # lines keep their numbers
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    paragraphs, rows, tables = [], list[tuple[int, list[str]]](), 0
    for index, token in enumerate(tokens):
        number = token.map[0] + 1 if token.map else 0
        if token.type == "paragraph_open":
            paragraphs.append((number, re.sub(r"\s*\n\s*", " ", tokens[index + 1].content)))
        elif token.type == "table_open":
            tables += 1
        elif token.type == "tr_open":
            rows.append((number, []))
        elif token.type in ("th_open", "td_open"):
            rows[-1][1].append(tokens[index + 1].content)
    if tables == 1 and len(rows) > len(paragraphs):
        return PipeTable(path, rows)
    return ParagraphsTable(path, paragraphs)


def check_one_column(path: str | Path, columns: Sequence[str]) -> None:
    if len(columns) != 1:
        raise RestyleError(
            f"{path} would be plain text, which cannot hold the columns {listing(columns)}. "
            "End its name in .csv, .tsv, .jsonl, .parquet or .xlsx."
        )


def write_lines(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """One line a row, so a line break inside a cell becomes a space."""
    with path.open("w", encoding="utf-8", newline="") as file:
        for (cell,) in rows:
            file.write(re.sub(r"[\r\n]+", " ", as_text(cell)) + "\n")
