"""Reading upstream files as lines, while keeping a record of which were read."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from restyle.corpora.fetching import Source
from restyle.corpora.upstream import UpstreamFile
from restyle.errors import RestyleError

_SPREADSHEET_QUOTING = re.compile(r'"[^"]*(""[^"]*)+"')


class Reader:
    """Reads the files of one split."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.files: list[UpstreamFile] = []
        self.modified: list[UpstreamFile] = []
        self.qualifiers: list[str] = []
        """How the split departs from the usual one: a few words for its name in results, and a note for the user."""
        self.notes: list[str] = []
        self._locations: dict[UpstreamFile, str] = {}

    def lines(self, file: UpstreamFile, expected: int = 0) -> list[str]:
        """Blank lines keep their places, so that aligned files stay aligned; those at the end go, beyond `expected`."""
        fetched = self.source.fetch(file)
        pinned = file.is_pinned(fetched.content)
        self.files.append(file)
        self._locations[file] = fetched.location
        if file.checksum and not pinned:
            self.modified.append(file)
        encoding = file.legacy_encoding if pinned and file.legacy_encoding else "utf-8-sig"
        try:
            # An edited copy of a file that upstream left in a legacy encoding may still have its stray bytes.
            text = fetched.content.decode(encoding, "replace" if file.legacy_encoding else "strict")
        except UnicodeDecodeError as error:
            line = fetched.content.count(b"\n", 0, error.start) + 1
            raise RestyleError(f"{fetched.location}, line {line}, is not UTF-8. Save the file as UTF-8.") from error
        if "\0" in text:
            raise RestyleError(f"{fetched.location} is not UTF-8 text (it has NUL bytes). Save the file as UTF-8.")
        if not text.strip():
            raise RestyleError(f"{fetched.location} is empty. Copy it from upstream again.")
        # str.splitlines would also break at form feeds and Unicode separators inside a sentence.
        lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
        while len(lines) > expected and not lines[-1].strip():
            lines.pop()
        return lines

    def aligned(self, files: Iterable[UpstreamFile]) -> list[tuple[str, ...]]:
        """Line i of every file, for each i."""
        first, *others = files
        columns = {first: self.lines(first)}
        for other in others:
            columns[other] = self.lines(other, expected=len(columns[first]))
            if len(columns[other]) != len(columns[first]):
                raise RestyleError(
                    f"{self._locations[first]} has {len(columns[first])} lines but {self._locations[other]} has "
                    f"{len(columns[other])}, and they must match line by line. Copy both from upstream again."
                )
        return list(zip(*columns.values(), strict=True))

    def table(self, file: UpstreamFile, width: int) -> list[list[str]]:
        """The rows of a tab-separated file with no header and no quoting."""
        rows = {number: line.split("\t") for number, line in enumerate(self.lines(file), 1) if line.strip()}
        for number, row in rows.items():
            if len(row) != width:
                raise self.fault(file, f"line {number} has {len(row)} tab-separated columns, not {width}")
            if file in self.modified and any(map(_SPREADSHEET_QUOTING.fullmatch, row)):
                raise self.fault(file, f"line {number} has the doubled quotation marks that a spreadsheet adds")
        return list(rows.values())

    def fault(self, file: UpstreamFile, cause: str) -> RestyleError:
        return RestyleError(f"{self._locations[file]}: {cause}. Copy the file from upstream again.")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block fails, the files that it read do not count as read."""
        files, modified = list(self.files), list(self.modified)
        try:
            yield
        except RestyleError:
            self.files, self.modified = files, modified
            raise
