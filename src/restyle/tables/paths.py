"""What a path holds, and writing to it so that a failed run never costs the file that was there."""

import glob
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from restyle.errors import RestyleError

FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "txt",
}
_FIXES = {
    **dict.fromkeys([".xls", ".xlsb", ".xlsm", ".ods", ".numbers"], "Save it as .xlsx or CSV UTF-8."),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf", ".pdf", ".pages"], "Save it as plain text or Markdown."),
    **dict.fromkeys([".gz", ".bz2", ".xz", ".zst", ".zip", ".tar"], "Unpack it first."),
}
_BOOK_AND_SHEET = re.compile(r"(.+?\.xlsx)#(.+)", re.IGNORECASE)


def file_and_sheet(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The two parts of "book.xlsx#Sheet name", unless a file has that very name."""
    path = Path(source).expanduser()
    if not path.exists() and (match := _BOOK_AND_SHEET.fullmatch(os.fspath(source))):
        return Path(match[1]).expanduser(), match[2]
    return path, None


def check_readable(path: str | Path) -> Path:
    """The path, provided that something of a kind we read is there."""
    path = Path(path).expanduser()
    if not path.exists():
        raise RestyleError(f"There is no file {path}. Check the path.")
    if path.is_dir():
        raise RestyleError(f"{path} is a folder. Name a file in it.")
    if fix := _FIXES.get(path.suffix.lower()):
        raise RestyleError(f"{path} is a {path.suffix} file, which restyle does not read. {fix}")
    return path


def check_writable(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Path:
    """The absolute path, provided that a file can go there and it is none of `inputs`, under any name or link."""
    target = Path(path).expanduser().resolve()
    if target.exists():
        if not target.is_file():
            raise RestyleError(f"{path} is a folder or a device. Name a file to write.")
        sources = (file_and_sheet(source)[0] for source in inputs if source is not None)
        if any(source.exists() and target.samefile(source) for source in sources):
            raise RestyleError(f"{path} is the input, which is never overwritten. Choose another output name.")
        if not os.access(target, os.W_OK):
            raise RestyleError(f"{path} is read-only. Choose another output name.")
    folder = next(ancestor for ancestor in target.parents if ancestor.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise RestyleError(f"{path} cannot be written: {folder} is not a writable folder. Choose another place.")
    return target


@contextmanager
def writing(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Iterator[Path]:
    """Yield the path of a new, empty sibling of `path`, which takes its place if the block succeeds."""
    target = check_writable(path, inputs)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.draft")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    for left_by_killed_run in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.draft"):
        left_by_killed_run.unlink(missing_ok=True)
