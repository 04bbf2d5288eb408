"""Markdown: the prose between its structure, and a join that leaves the structure as it was."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import unquote

from markdown_it.token import Token

from restyle.documents.document import Document, Slot, Span, rewrap
from restyle.documents.markdown_escaping import escape
from restyle.documents.markdown_parser import inline_marks, parse_blocks, structure
from restyle.documents.marks import fill
from restyle.documents.passage import Passage
from restyle.front_matter import body_start

_MAX_TRIALS = 40  # parses of one block spent on finding the rewrites that damage it
_SHORT_LINE = 40  # characters; wrapping leaves no line this short

_LINE_END = re.compile(r"\r\n?|\n")
_FRAGMENT = re.compile(r"(?:\]\(|\]: ?|href=\")#([\w%-]+)")
# Markup of GitHub, Obsidian and site generators that CommonMark takes for text.
_EXTENSION = re.compile(
    r"\A\[[ xX]\](?=\s)|\A\[![\w-]+\][+-]?|^(?::::|!!! |\?\?\?\+? ).*|^\[TOC\]$|\{[#.:][^{}\n]{1,200}\}$|\A: ",
    re.MULTILINE,
)
_WIKI_LINK = re.compile(r"!?\[\[[^\[\]\n]{1,200}\]\]")


class MarkdownDocument(Document):
    def __init__(self, source: str, by_sentence: bool) -> None:
        body = body_start(source)
        tokens, self._references = parse_blocks(source[body:])
        line_starts = [body, *(end.end() for end in _LINE_END.finditer(source, body)), len(source)]
        self._sections = _section_starts(source, tokens, line_starts)
        self._places: list[tuple[bool, str]] = []  # for each piece: whether it starts a line, and how to write `|`
        linked = {unquote(fragment).lower() for fragment in _FRAGMENT.findall(source)}
        slots: list[Slot] = []
        for parent, passage in _passages(source, tokens, line_starts):
            if parent.type == "heading_open" and _anchor(passage.text) in linked:
                continue
            self._mark(passage)
            starts = {start for start, _ in passage.lines}
            # Above an underline even an escaped pipe would start a table.
            pipe = "\\|" if parent.tag in ("th", "td") else "&#124;" if parent.markup in ("-", "=") else "|"
            for slot in passage.slots(by_sentence):
                slots.append(slot)
                self._places.append((slot.start in starts, pipe))
        super().__init__(source, slots)

    def _mark(self, passage: Passage) -> None:
        breaks = [start - 1 for start in passage.line_starts[1:]]
        text = fill(passage.text, [(at, at + 1) for at in breaks], "\n")
        marks = passage.marks = inline_marks(text, self._references)
        prose = fill(text, marks.words + marks.silent + marks.markers(), "x")
        marks.barriers += [match.span() for match in _EXTENSION.finditer(prose)]
        marks.words += [match.span() for match in _WIKI_LINK.finditer(prose)]
        for at, (start, end) in zip(breaks, passage.lines, strict=False):
            if prose[at] != "\n":
                continue
            if _LINE_END.split(passage.source[end : end + 80], 1)[0].endswith("  "):
                marks.barriers.append((at, at + 1))
            elif end - start < _SHORT_LINE and text[at + 1 : at + 4].lstrip("*_")[:1].isupper():
                marks.stops.append(at)

    def _replacements(self, changes: dict[int, str]) -> dict[int, str]:
        written = []
        for index, rewrite in changes.items():
            starts_line, pipe = self._places[index]
            if text := escape(rewrite, self.pieces[index], starts_line=starts_line, pipe=pipe):
                written.append((index, rewrap(text, self._slots[index])))
        safe: dict[int, str] = {}
        for after, group in groupby(written, lambda item: bisect_right(self._sections, self._slots[item[0]].start)):
            safe.update(self._harmless((self._sections[after - 1], self._sections[after]), list(group)))
        return safe

    def _harmless(self, section: Span, replacements: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Those replacements with which the section parses as before, found by halving."""
        expected = structure(self._render(section, ()), self._references)
        accepted: list[tuple[int, str]] = []
        waiting = [replacements]
        for _ in range(_MAX_TRIALS):
            if not waiting:
                break
            trial = waiting.pop()
            if structure(self._render(section, accepted + trial), self._references) == expected:
                accepted += trial
            elif half := len(trial) // 2:
                waiting += [trial[half:], trial[:half]]
        return accepted


def _section_starts(source: str, tokens: list[Token], line_starts: list[int]) -> list[int]:
    """Offsets between which the text parses alone: top-level blocks that follow a blank line."""
    lines = (token.map[0] for token in tokens if token.level == 0 and token.map and token.map[0])
    inner = (
        line_starts[line] for line in lines if not source[line_starts[line - 1] : line_starts[line]].strip(" \t\r\n")
    )
    return [line_starts[0], *inner, len(source)]


def _passages(source: str, tokens: list[Token], line_starts: list[int]) -> Iterator[tuple[Token, Passage]]:
    """Each inline token's place in the source, with the token that opens it."""
    parsed = source.replace("\0", "\ufffd")
    position = 0
    for parent, token in pairwise(tokens):
        if token.type != "inline" or not token.map:
            continue
        lines = []
        for number, content in enumerate(token.content.split("\n"), token.map[0]):
            if not (content := content.strip()):
                continue
            if parent.tag in ("th", "td"):
                content = content.replace("|", "\\|")
                start = parsed.find(content, max(position, line_starts[number]), line_starts[number + 1])
            else:
                start = parsed.rfind(content, line_starts[number], line_starts[number + 1])
            if start >= 0:
                position = start + len(content)
                lines.append((start, position))
        if lines:
            yield parent, Passage(source, lines)


def _anchor(heading: str) -> str:
    """The fragment that GitHub gives a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
