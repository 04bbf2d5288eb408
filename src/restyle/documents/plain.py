"""Plain text: which lines belong together, and where a stream of them can be cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from restyle.documents.document import Span
from restyle.documents.passage import Passage

CHUNK_LENGTH = 64_000  # characters
_MAX_BLOCK_LINES = 250
_WRAP_WIDTHS = range(36, 133)
_FULL = 0.85  # of the widest line; people and some editors wrap unevenly

_MARGIN = re.compile(
    r"[\s\ufeff]*(?P<quotes>(?:>+\s+|>+(?=\w))*)"
    r"(?P<bullet>(?:(?:[-*+•◦▪‣·–—]|#{1,6}|\d{1,3}(?:\.\d{1,3})*[.)]|\(?(?:[a-zA-Z]|[ivx]{2,4}|\d{1,3})\)|[a-h]\."
    r"|\[[ xX]\])\s+|[•・]){0,3})"
)
_ENDS_SENTENCE = re.compile(r"[.!?…:][\"'”’)\]*_]*\s*\Z")
_LEADS_ON = re.compile(r"(?:,|\b(?:the|an?|of|to|in|on|at|by|for|from|with|and|or|that|as|Mrs?\.|Dr\.))\Z")


class _Line(NamedTuple):
    span: Span
    text: str
    width: int
    quote_depth: int
    has_bullet: bool


def chunks(lines: Iterable[str]) -> Iterator[str]:
    """Group plain-text lines, with their ends, into texts that split into the same pieces as their concatenation.

    A chunk is shorter than twice `CHUNK_LENGTH` plus its longest line.
    """
    chunk: list[str] = []
    length = 0
    for block in _blocks(part for line in lines for part in line.splitlines(keepends=True)):
        chunk += block
        length += sum(map(len, block))
        # Only a blank line, or the end of a chunk, makes `_blocks` end this block at the same place again.
        if length >= CHUNK_LENGTH or not block[-1].isspace():
            yield "".join(chunk)
            chunk, length = [], 0
    if chunk:
        yield "".join(chunk)


def plain_passages(text: str) -> Iterator[Passage]:
    position = 0
    for block in _blocks(text.splitlines(keepends=True)):
        lines: list[_Line] = []
        for raw in block:
            if (line := _read_line(raw, position, lines[-1] if lines else None)).text:
                lines.append(line)
            elif lines:  # blank, or a quoted e-mail's blank line
                yield from _passages(text, lines)
                lines = []
            position += len(raw)
        yield from _passages(text, lines)


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Lines up to and including a blank one. Where there is none, a bounded number that ends with a sentence."""
    block: list[str] = []
    length = 0
    for line in lines:
        block.append(line)
        length += len(line)
        if line.isspace() or length >= CHUNK_LENGTH:
            yield block
            block, length = [], 0
        elif len(block) == _MAX_BLOCK_LINES:
            # Both parts stay long enough to show whether they are wrapped.
            cuts = range(_MAX_BLOCK_LINES * 4 // 5, _MAX_BLOCK_LINES // 5, -1)
            cut = next((cut for cut in cuts if _ends_sentence(block[cut - 1])), cuts[0])
            yield block[:cut]
            block = block[cut:]
            length = sum(map(len, block))
    if block:
        yield block


def _read_line(raw: str, position: int, previous: _Line | None) -> _Line:
    margin = _MARGIN.match(raw)
    assert margin  # every part of it is optional
    has_bullet = bool(margin["bullet"])
    if previous and margin["bullet"].rstrip() in ("–", "—"):  # a bullet, or a dash that wrapping put first
        has_bullet = previous.has_bullet or previous.width not in _WRAP_WIDTHS or _ends_sentence(previous.text)
    indent = margin.end() if has_bullet else margin.start("bullet")
    start, text = position + indent, raw[indent:].rstrip()
    return _Line((start, start + len(text)), text, indent + len(text), margin["quotes"].count(">"), has_bullet)


def _passages(text: str, lines: list[_Line]) -> Iterator[Passage]:
    spans: list[Span] = []
    for line, wraps in zip(lines, _wraps(lines), strict=True):
        spans.append(line.span)
        if not wraps:
            yield Passage(text, spans)
            spans = []


def _wraps(lines: list[_Line]) -> list[bool]:
    """For each line of a paragraph, whether it ends only because it was full."""
    unwrapped = [False] * len(lines)
    width = max((line.width for line in lines if " " in line.text), default=0)  # a long URL cannot be wrapped
    if len(lines) < 2 or width not in _WRAP_WIDTHS:
        return unwrapped
    wraps, evidence = [], 0.0
    for line, following in pairwise(lines):
        same_item = not following.has_bullet and following.quote_depth == line.quote_depth
        full = line.width + 1 + len(following.text.split(maxsplit=1)[0]) > _FULL * width
        wraps.append(same_item and full)
        if same_item:
            evidence += _evidence(line.text, following.text, full)
    wraps.append(False)
    # Lines of chat run on in lower case too, but they rarely open with a capital and close with a full stop.
    closed = any(_ends_sentence(line.text) for line, wrap in zip(lines, wraps, strict=True) if not wrap)
    has_stops = closed or sum(". " in line.text for line in lines) >= len(lines) / 3
    needed = 2 if lines[0].text[0].islower() and not lines[0].has_bullet else 0
    return wraps if has_stops and evidence > needed else unwrapped


def _evidence(line: str, following: str, full: bool) -> float:
    """How much one line break speaks for wrapped prose, or against it."""
    runs_on = (following[0].islower() or following[0] in "–—") and not _ends_sentence(line)
    if not full:
        return -3 if runs_on else -0.5
    return 1 if runs_on or _LEADS_ON.search(line[-8:]) else -0.25


def _ends_sentence(line: str) -> bool:
    return bool(_ENDS_SENTENCE.search(line.rstrip()[-8:]))
