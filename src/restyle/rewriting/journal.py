"""Finished rewrites, kept on disk: repeats cost nothing, memory stays flat, and a stopped job can resume."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from restyle.documents import Piece
from restyle.errors import RestyleError
from restyle.rewriting.result import Rewrite


class Journal:
    """Without a path it is a temporary file, which SQLite removes."""

    def __init__(self, path: Path | None = None) -> None:
        self._name = path or "the temporary folder"
        with self._explained():
            if path:
                path.touch(mode=0o600)  # it holds the user's text
            self._database = sqlite3.connect(path or "", check_same_thread=False)
            self._database.execute("CREATE TABLE IF NOT EXISTS rewrites (piece TEXT PRIMARY KEY, text, flags)")

    def get(self, piece: Piece) -> Rewrite | None:
        with self._explained():
            row = self._database.execute("SELECT text, flags FROM rewrites WHERE piece = ?", [_key(piece)]).fetchone()
        return row and Rewrite(row[0], piece.text, tuple(row[1].split()))

    def add(self, results: Iterable[tuple[Piece, Rewrite]]) -> None:
        """All or none, so that a resumed job batches the rest as an unbroken one would."""
        rows = [(_key(piece), rewrite.text, " ".join(rewrite.flags)) for piece, rewrite in results]
        with self._explained(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO rewrites VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise RestyleError(f"Cannot keep progress in {self._name}: {error}. Fix that and run again.") from error
        except sqlite3.DatabaseError as error:
            raise RestyleError(f"The progress in {self._name} is damaged: {error}. Delete it to start over.") from error


def _key(piece: Piece) -> str:
    return json.dumps([piece.text, piece.protected])
