"""The lines of a UTF-8 file or stream."""

import io
from collections.abc import Generator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from restyle.errors import RestyleError
from restyle.tables.paths import check_readable

MAX_LINE_LENGTH = 1_000_000  # characters
_SAVE_AS_UTF8 = 'Save it with the encoding UTF-8 (in Excel: "CSV UTF-8").'


def read_lines(source: str | Path | BinaryIO, keepends: bool = False) -> Generator[str, None, None]:
    """Stream the lines of a file, or of a binary stream such as `sys.stdin.buffer`, which is left open.

    Lines end at LF, CRLF or CR and nowhere else. `keepends` keeps those endings as they are. A BOM is dropped.
    """
    if isinstance(source, str | Path):
        with check_readable(source).open("rb") as file:
            yield from read_lines(file, keepends)
        return
    name = getattr(source, "name", "The input")
    text = io.TextIOWrapper(source, encoding="utf-8-sig", newline="")
    try:
        for number in count(1):
            if not (line := text.readline(MAX_LINE_LENGTH + len("\r\n"))):
                return
            content = line.rstrip("\r\n")
            if "\0" in content:
                raise RestyleError(f"{name} is not UTF-8 text: line {number} holds NUL bytes. {_SAVE_AS_UTF8}")
            if len(content) > MAX_LINE_LENGTH:
                raise RestyleError(
                    f"{name}, line {number} is longer than the limit of {MAX_LINE_LENGTH:,} characters. Split it."
                )
            yield line if keepends else content
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 12, 0) : error.end + 12]
        raise RestyleError(f"{name} is not UTF-8 text (near {repr(near)[1:]}). {_SAVE_AS_UTF8}") from None
    finally:
        if not source.closed:
            text.detach()


def line_ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
