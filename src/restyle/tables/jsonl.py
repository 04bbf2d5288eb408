"""JSON Lines: one object a line."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from restyle.errors import RestyleError
from restyle.tables.cells import as_json
from restyle.tables.columns import name_key
from restyle.tables.lines import line_ending, read_lines
from restyle.tables.table import Row, Table

_FIX = 'Write one object a line, such as {"text": "..."} (in pandas: to_json(orient="records", lines=True)).'


class JsonLinesTable(Table):
    path: Path
    row_word = "line"

    def __init__(self, path: Path) -> None:
        self._spellings: dict[str, str] = {}  # key -> column: "Text" on one line is the "text" of another
        columns: dict[str, str] = {}
        for _, record, _ in _records(path):
            keys = list(record or ())
            for key in keys:
                if key not in self._spellings:
                    self._spellings[key] = columns.setdefault(name_key(key), key)
            if len({self._spellings[key] for key in keys}) < len(keys):  # both on one line, so they are two columns
                counts = Counter(self._spellings[key] for key in keys)
                self._spellings |= {key: key for key in keys if counts[self._spellings[key]] > 1}
        if not columns:
            raise RestyleError(f"{path} is empty. {_FIX}")
        self._keys = list(dict.fromkeys(self._spellings.values()))
        super().__init__(path, "jsonl", self._keys)

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        for number, record, _ in _records(self.path):
            if record is not None:
                cells = {self._spellings.get(key, key): value for key, value in record.items()}
                yield number, dict(zip(self.columns, map(cells.get, self._keys), strict=True))

    def copy_with(self, path: Path, names: Sequence[str], values: Iterator[Sequence[Any]]) -> bool:
        with _open(path) as file:
            for _, record, line in _records(self.path):
                if record is None:
                    file.write(line)
                    continue
                added = dict(zip(names, next(values), strict=True))
                if record and not record.keys() & added.keys():  # spliced in, so that 1.10 stays 1.10
                    file.write(f"{line.rstrip()[:-1]}, {as_json(added)[1:]}{line_ending(line)}")
                else:
                    file.write(as_json(record | added) + line_ending(line))
        return True


def write_jsonl(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with _open(path) as file:
        for row in rows:
            file.write(as_json(dict(zip(columns, row, strict=True))) + "\n")


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")  # half a character stays escaped


def _records(path: Path) -> Iterator[tuple[int, Row | None, str]]:
    """Each line's number, its object (None for an empty line), and the line."""
    for number, line in enumerate(read_lines(path, keepends=True), 1):
        if not line.strip():
            yield number, None, line
            continue
        if line.lstrip().startswith("["):
            raise RestyleError(f"{path}, line {number} starts a JSON array, not an object. {_FIX}")
        try:
            record = json.loads(line.lstrip("\ufeff"), strict=False)
        except (ValueError, RecursionError) as error:
            raise RestyleError(f"{path}, line {number} is not JSON ({getattr(error, 'msg', error)}). {_FIX}") from None
        if not isinstance(record, dict):
            raise RestyleError(f"{path}, line {number} is a JSON {type(record).__name__}, not an object. {_FIX}")
        yield number, record, line
