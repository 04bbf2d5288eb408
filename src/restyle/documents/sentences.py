"""Sentence boundaries: those of sentencex, corrected for chat, file names and tokenised text."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from restyle.documents.document import Span
from restyle.documents.lengths import UNSPACED_STOPS

_WINDOW = 2000  # characters a call, because sentencex is quadratic on some texts
_CONTEXT = 24  # characters that the corrections look back

_MAY_HOLD_TWO = re.compile(r"[^\w\s,'’-].*?\w")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_EMOJI = r"[\u2600-\u27bf\u2b50\ufe0f\u200d\U0001f000-\U0001faff]+|[:;=]-?[()DPp/]+|<3"
_TRAILING_EMOJI = re.compile(rf"(?:(?:{_EMOJI})(?:\s+|$))+")
_MISSED_END = re.compile(
    r"(?<!Yahoo)(?<![!?])[!?]+\s+(?=[a-z])"  # chat starts its sentences in lower case
    r"|\b(?:[Oo][Kk]|no|am i|do i)\.\s+(?=[A-Za-z])"  # not abbreviations here
    r"|(?<=[a-z]{4})\.\)\s+(?=[A-Z])"
)
_ENDS_WITH_GAP = re.compile(rf"(?:\s|[{UNSPACED_STOPS}][”’」』）]*)\Z")
_ENDS_MID_SENTENCE = re.compile(
    r"\b(?:(?i:e\.g|i\.e|cf|vs|viz|approx|mrs?|dr)|Ms|Mx) ?\.\s+\Z"
    r"|:\s+\d\.\s+\Z"  # "Steps: 1. Open it"
)
_CONTINUES = re.compile(r"(?<=\d \. )\d|(?<=[」』])[とっ]|[,;)\]]\s")
_QUOTED = re.compile(r'"[^"]{1,300}"|“[^“”]{1,300}”|\([^()]{1,300}\)')


def sentence_spans(text: str, span: Span) -> list[Span]:
    """Consecutive spans that cover `span`."""
    line = text[span[0] : span[1]]
    if not _MAY_HOLD_TWO.search(line[:_WINDOW]) and len(line) <= _WINDOW:
        return [span]
    unquoted = _QUOTED.sub(lambda match: "x" * (len(match[0]) - 2) + match[0][-2:], line)
    starts = {0, len(line)}
    for start in (*_proposed_starts(line), *(match.end() for match in _MISSED_END.finditer(unquoted))):
        before = max(start - _CONTEXT, 0)
        if not _ENDS_WITH_GAP.search(line, before, start) or _ENDS_MID_SENTENCE.search(line, before, start):
            continue
        if emoji := _TRAILING_EMOJI.match(line, start, start + _WINDOW):
            starts.add(emoji.end())
        elif not _CONTINUES.match(line, start):
            starts.add(start)
    return [(span[0] + start, span[0] + end) for start, end in pairwise(sorted(starts))]


def _proposed_starts(line: str) -> Iterator[int]:
    line = _SURROGATE.sub("x", line)
    position = 0
    while position < len(line):
        window = line[position : position + _WINDOW]
        starts = [sentence["start_index"] for sentence in sentencex.get_sentence_boundaries("en", window)]
        yield from (position + start for start in starts if start)
        if position + _WINDOW >= len(line):
            return
        position += starts[-1] if starts and starts[-1] > _WINDOW // 2 else _WINDOW - 2 * _CONTEXT
