"""What every format offers: named columns, and rows that stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.tables.cells import as_text
from restyle.tables.columns import SOURCE_NAMES, TARGET_NAMES, TEXT_NAMES, distinct_names, listing, name_key

Row = dict[str, Any]


class Table(ABC):
    """Holds no rows and no open file: each pass reads the source again, so passes can run side by side."""

    row_word = "row"  # what `numbered_rows` counts

    def __init__(self, path: Path | None, format: str, headings: Sequence[str]) -> None:
        self.path = path
        self.name = str(path) if path else "The dataset"
        self.format = format
        self.columns = distinct_names(headings)
        self._headings = list(headings)

    @abstractmethod
    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        """Each row after its number as an editor or a spreadsheet shows it."""

    def rows(self) -> Iterator[Row]:
        """Each row as {column: value}. Titles and wholly empty rows are not rows; a text file's inner gaps are."""
        return (row for _, row in self.numbered_rows())

    def count(self) -> int:
        """The number of rows. A damaged row anywhere in a text file or a workbook is refused here."""
        return sum(1 for _ in self.numbered_rows())

    def texts(self, column: str | None = None) -> Iterator[str]:
        """One string for each row: "" for an empty cell, and numbers and dates spelled out."""
        name = self.column(column)
        return (self._text(value, name, number) for number, value in self._numbered_cells(name))

    def column(
        self, name: str | None = None, conventional: Sequence[str] | None = None, option: str = "--column"
    ) -> str:
        """The column called `name`; without a name, the one called any of `conventional` (default: the text column).

        `option` is the command-line option that a refusal tells the user to pass.
        """
        if name is not None:
            found, wanted = self.find_column(name, option=option), repr(name)
        elif conventional is not None:
            found, wanted = self.find_column(*conventional, option=option), f"called any of {listing(conventional)}"
        else:
            found = self.find_column("text", option=option) or self.find_column(*TEXT_NAMES, option=option)
            found, wanted = found or self._only_column(), "called 'text'"
        if found is None:
            raise RestyleError(
                f"{self.name} has no column {wanted}. Its columns are {listing(self.columns)}. "
                f"Choose one with {option}.{self._header_hint()}"
            )
        return found

    def find_column(self, *names: str, option: str = "--column") -> str | None:
        """The column called any of `names`, whatever its case and padding, or None. Two such columns are refused."""
        if len(names) == 1 and names[0] in self.columns:
            return names[0]
        keys = {name_key(name) for name in names}
        found = [
            column
            for column, heading in zip(self.columns, self._headings, strict=True)
            if keys & {name_key(column), name_key(heading)}
        ]
        if len(found) > 1:
            raise RestyleError(
                f"{self.name} has {len(found)} columns that could be meant: {listing(found)}. Choose one with {option}."
            )
        return found[0] if found else None

    def pair_columns(self, source: str | None = None, target: str | None = None) -> tuple[str, str]:
        """The source and target columns. They are never taken by position, which could reverse a style unnoticed."""
        target = self.column(target, TARGET_NAMES, "--target-column")
        if source is None:
            source = self.find_column(*SOURCE_NAMES, option="--source-column") or self.find_column("text")
        source = self.column(source, SOURCE_NAMES, "--source-column")
        if source == target:
            raise RestyleError(f"{source!r} is both the source and the target column. Choose two different columns.")
        return source, target

    def copy_with(self, path: Path, names: Sequence[str], values: Iterator[Sequence[Any]]) -> bool:
        """Copy the file to `path`, setting the columns `names` from one item of `values` a row, and nothing else.

        False, with nothing done, where the format has no more to keep than its rows.
        """
        return False

    def _numbered_cells(self, column: str) -> Iterator[tuple[int, Any]]:
        return ((number, row[column]) for number, row in self.numbered_rows())

    def _only_column(self) -> str | None:
        return self.columns[0] if len(self.columns) == 1 else None

    def _header_hint(self) -> str:
        return ""

    def _text(self, value: Any, column: str, number: int) -> str:
        if isinstance(value, list | dict | bytes):
            raise RestyleError(
                f"{self.name}, {self.row_word} {number}: {column!r} holds a {type(value).__name__}, not text. "
                "Choose a column of text."
            )
        text = as_text(value)
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise RestyleError(
                f"{self.name}, {self.row_word} {number}: {column!r} holds half a character, "
                f"{text[error.start]!a}, as when an emoji is cut off. Remove it."
            ) from None
        return text
