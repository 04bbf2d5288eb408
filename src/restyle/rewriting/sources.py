"""Where a job's texts come from, and how its results are written in the same shape."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from restyle.documents import chunks
from restyle.errors import RestyleError
from restyle.rewriting.result import Rewrite
from restyle.tables import Table, check_extendable, check_writable, extend_table, read_lines, read_table, writing
from restyle.tables.paths import FORMATS

FLAGS_COLUMN = "flags"
_DOCUMENT_FORMATS = ("txt", "markdown")


class Source(ABC):
    path: Path | None = None
    rereadable = True
    markdown = False
    has_rows = False

    @abstractmethod
    def texts(self) -> Iterator[str]: ...

    def shown(self, text: str) -> str:
        """A result as it goes to a text file or to standard output."""
        return text

    def check_output(self, output: str) -> None:
        if _format(output) not in _DOCUMENT_FORMATS:
            raise RestyleError(
                f"{output} would be a table, but the input is not a file of rows. End it in .txt or .md."
            )
        check_writable(output, [self.path])

    def write(self, results: Iterable[Rewrite], output: str) -> None:
        with writing(output, [self.path]) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(self.shown(result.text) for result in results)


class Argument(Source):
    def __init__(self, text: str, markdown: bool) -> None:
        self._text, self.markdown = text, markdown

    def texts(self) -> Iterator[str]:
        yield self._text

    def shown(self, text: str) -> str:
        return text + "\n"


class TextFile(Source):
    """Plain text or Markdown, from a file or (with no path) standard input. With `by_line`, each line is a text."""

    def __init__(self, path: Path | None, markdown: bool, by_line: bool) -> None:
        self._stream = path or sys.stdin.buffer
        self.path = path or Path("/dev/stdin")  # which may be redirected from the very file named as the output
        self.rereadable, self.markdown, self.has_rows = path is not None and path.is_file(), markdown, by_line

    def texts(self) -> Iterator[str]:
        lines = read_lines(self._stream, keepends=True)
        yield from lines if self.has_rows else ["".join(lines)] if self.markdown else chunks(lines)


class Column(Source):
    """One column of a table. With `only_flagged`, the table is an earlier output, and its good rows are kept."""

    has_rows = True

    def __init__(self, table: Table, column: str | None, markdown: bool, only_flagged: bool) -> None:
        self._table, self._column, self._only_flagged = table, table.column(column), only_flagged
        self.path, self.markdown = table.path, markdown
        name = (column or self._column).strip()
        # The table's own `flags`, or those of another column's rewrites, are left alone.
        is_taken = table.find_column(f"{name}_{FLAGS_COLUMN}") if only_flagged else table.find_column(FLAGS_COLUMN)
        self._added = [f"{name}_restyled", f"{name}_{FLAGS_COLUMN}" if is_taken else FLAGS_COLUMN]
        if only_flagged:
            found = [table.find_column(name) for name in self._added]
            if None in found:
                raise RestyleError(
                    f"--only-flagged needs an earlier output as input, with {' and '.join(self._added)} columns."
                )
            self._added = list(map(str, found))

    def texts(self) -> Iterator[str]:
        texts = self._table.texts(self._column)
        if not self._only_flagged:
            return texts
        return (text if flags else "" for text, (_, flags) in zip(texts, self._earlier(), strict=True))

    def shown(self, text: str) -> str:
        return " ".join(text.splitlines()) + "\n"

    def check_output(self, output: str) -> None:
        if FORMATS.get(Path(output).suffix.lower()) in _DOCUMENT_FORMATS and not self._only_flagged:
            check_writable(output, [self.path])
        else:
            check_extendable(self._table, output, self._added, self._only_flagged)

    def write(self, results: Iterable[Rewrite], output: str) -> None:
        if _format(output) in _DOCUMENT_FORMATS:
            super().write(results, output)
            return
        cells = ((result.text, " ".join(result.flags)) for result in results)
        if self._only_flagged:
            cells = (new if old[1] else old for new, old in zip(cells, self._earlier(), strict=True))
        extend_table(self._table, output, self._added, cells, self._only_flagged)

    def _earlier(self) -> Iterator[tuple[str, str]]:
        text, flags = self._added
        return zip(self._table.texts(text), self._table.texts(flags), strict=True)


def file_source(
    path: str, output: str | None, column: str | None, markdown: bool, only_flagged: bool, by_line: bool
) -> Source:
    """A text file is a document, unless a column is named or the output is a table: then each line is a row."""
    wants_rows = column is not None or only_flagged or (output is not None and _format(output) not in _DOCUMENT_FORMATS)
    file = Path(os.path.expanduser(path))
    if not wants_rows and file.exists():
        if _format(path) == "markdown":
            return TextFile(file, True, by_line)
        if _format(path) == "txt" and (not file.is_file() or read_table(file).format == "txt"):
            return TextFile(file, markdown, by_line)
    return Column(read_table(path), column, markdown, only_flagged)


def _format(path: str) -> str:
    return FORMATS.get(Path(path).suffix.lower(), "txt")
