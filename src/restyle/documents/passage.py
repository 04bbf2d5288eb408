"""One run of prose, such as a paragraph, a heading or a table cell, and its division into pieces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from restyle.documents.document import Piece, Slot, Span
from restyle.documents.lengths import MAX_PARAGRAPH_WORDS, MAX_SENTENCE_WORDS, count_words, divide
from restyle.documents.marks import Marks, fill, merged
from restyle.documents.sentences import sentence_spans

MAX_KEPT_WORDS = 4  # a link or an emphasis this short is kept whole: a small model would lose its markers
_OTHER_LINE_ENDS = re.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]")


class Passage:
    """`lines` are spans of `source` without their indentation, bullets and ends. `text` joins them with spaces."""

    def __init__(self, source: str, lines: list[Span]) -> None:
        self.source = source
        self.lines = lines
        self.text = _OTHER_LINE_ENDS.sub(" ", " ".join([source[start:end] for start, end in lines]))
        self.line_starts = list(accumulate([end - start + 1 for start, end in lines[:-1]], initial=0))
        self.marks = Marks()

    def slots(self, by_sentence: bool) -> Iterator[Slot]:
        text, marks = self.text, self.marks
        marks.add_literals(text)
        max_words = MAX_SENTENCE_WORDS if by_sentence else MAX_PARAGRAPH_WORDS
        if marks.pairs:
            self._part_oversized_pairs(max_words)
        spoken = marks.spoken(text)
        stretches = list(self._stretches())
        sentences = [sentence for stretch in stretches for sentence in sentence_spans(spoken, stretch)]
        spans = [_trim(spoken, span) for span in (sentences if by_sentence else stretches)]
        whole, kept = marks.words + marks.silent, marks.words + marks.silent
        if marks.pairs:
            # Markers around whole sentences stay outside them. Any other pair goes into one piece.
            covered = fill(" " * len(text), spans, "x")
            inner = [(left, right) for left, right in marks.pairs if "x" in (covered[left[0]], covered[right[0]])]
            extents = [(left[0], right[1]) for left, right in inner]
            spans, whole = merged(spans + extents), whole + extents
            for (left, right), extent in zip(inner, extents, strict=True):
                kept += [extent] if count_words(spoken[left[1] : right[0]]) <= MAX_KEPT_WORDS else [left, right]
            kept += marks.markers()
        kept = merged(kept)
        free, divisible = fill(text, kept, " "), fill(text, whole, "x")
        sentence_starts = frozenset(start for start, _ in sentences)
        for span in spans:
            for part in divide(divisible, span, max_words, sentence_starts):
                start, end = _trim(text, part)
                if any(map(str.isalpha, free[start:end])):
                    inside = kept[bisect_left(kept, (start,)) : bisect_left(kept, (end,))]
                    yield self._slot(start, end, tuple([text[first:last] for first, last in inside]))

    def _part_oversized_pairs(self, max_words: int) -> None:
        """Markers that could never share a piece become barriers, and so do those around them."""
        marks = self.marks
        blocked = fill(self.text.replace("\0", " "), marks.barriers, "\0")
        fitting = []
        for left, right in marks.pairs:
            too_long = right[1] - left[0] > 10 * max_words
            if too_long or "\0" in (inside := blocked[left[0] : right[1]]) or count_words(inside) > max_words:
                marks.barriers += [left, right]
            else:
                fitting.append((left, right))
        marks.pairs = fitting

    def _stretches(self) -> Iterator[Span]:
        gaps = merged(self.marks.barriers + [(stop, stop) for stop in self.marks.stops])
        for (_, start), (end, _) in pairwise([(0, 0), *gaps, (len(self.text), 0)]):
            yield start, end

    def _slot(self, start: int, end: int, protected: tuple[str, ...]) -> Slot:
        lines, offsets = self.lines, self.line_starts
        first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1) - 1
        breaks = [(offsets[n + 1] - 1 - start, self.source[lines[n][1] : lines[n + 1][0]]) for n in range(first, last)]
        piece = Piece(self.text[start:end], protected)
        return Slot(
            piece, lines[first][0] + start - offsets[first], lines[last][0] + end - offsets[last], tuple(breaks)
        )


def _trim(text: str, span: Span) -> Span:
    part = text[span[0] : span[1]]
    start = span[1] - len(part.lstrip())
    return start, start + len(part.strip())
