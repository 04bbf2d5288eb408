"""The parts of a passage that are not prose."""

import re
from dataclasses import dataclass, field

from restyle.documents.document import Span
from restyle.documents.lengths import MAX_TOKEN_LENGTH, UNSPACED

_LITERAL = re.compile(
    rf"\b(?:(?:https?|ftp)://|www\.)(?:[^\s<>\"()`{UNSPACED}]|\([^\s()]*\))+(?<![.,;:!?'”’*_~\]])"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|(?<!`)`[^`]{1,500}(?<! )`(?!`)"
    r"|\{\{[^{}]{1,200}\}\}|\{%[^{}]{1,200}%\}",
    re.ASCII,
)
_MAY_HOLD_LITERAL = re.compile(r"[@`{]|://|www\.")
_LONG_TOKEN = re.compile(rf"(?<![^\s{UNSPACED}])[^\s{UNSPACED}]{{{MAX_TOKEN_LENGTH + 1},}}")


@dataclass(slots=True)
class Marks:
    """Spans of a passage, by the way they read."""

    words: list[Span] = field(default_factory=list)  # read as one word: code, URLs
    silent: list[Span] = field(default_factory=list)  # not read at all: footnote references, lone tags
    pairs: list[tuple[Span, Span]] = field(default_factory=list)  # markers around prose: emphasis, links
    barriers: list[Span] = field(default_factory=list)  # in no piece: hard line breaks, huge tokens
    stops: list[int] = field(default_factory=list)  # places where a sentence ends without saying so

    def markers(self) -> list[Span]:
        return [marker for pair in self.pairs for marker in pair]

    def spoken(self, text: str) -> str:
        """`text` at the same length, with only the prose left for a sentence splitter to see."""
        return fill(fill(text, self.silent + self.markers() + self.barriers, " "), self.words, "x")

    def add_literals(self, text: str) -> None:
        """Mark the URLs, addresses, code, template tags and huge tokens in what is still prose."""
        if len(text) <= MAX_TOKEN_LENGTH and not self.barriers and not _MAY_HOLD_LITERAL.search(text):
            return
        prose = fill(text, self.words + self.silent + self.markers() + self.barriers, "\n")
        huge = [token.span() for token in _LONG_TOKEN.finditer(prose)]
        literals = _LITERAL.finditer(fill(prose, huge, "\n"))
        self.words += [literal.span() for literal in literals if "\n" not in literal[0]]
        self.barriers += huge
        blocked = fill(" " * len(text), self.barriers, "x")
        for spans in (self.words, self.silent):
            unfit = {
                (start, end) for start, end in spans if end - start > MAX_TOKEN_LENGTH or "x" in blocked[start:end]
            }
            self.barriers += unfit
            spans[:] = [span for span in spans if span not in unfit]


def merged(spans: list[Span]) -> list[Span]:
    """Sorted, with overlapping spans made one. Spans that only touch stay apart."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def fill(text: str, spans: list[Span], character: str) -> str:
    if not spans:
        return text
    parts, position = [], 0
    for start, end in merged(spans):
        parts += [text[position:start], character * (end - start)]
        position = end
    return "".join([*parts, text[position:]])
