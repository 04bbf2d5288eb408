"""Limits on length, and where to divide what is too long for one piece."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import ceil

from restyle.documents.document import Span
from restyle.errors import RestyleError

MAX_SENTENCE_WORDS = 120
MAX_PARAGRAPH_WORDS = 200
MAX_TOKEN_LENGTH = 500  # characters; a longer URL, hash or code span is kept out of the pieces
MAX_UNBROKEN_RUN = 100_000  # characters

# Scripts written without spaces: Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and their punctuation.
UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
UNSPACED_STOPS = "。！？．｡།။។"
_IN_RUN = rf"[^\s{UNSPACED_STOPS}，、；]"
_UNBROKEN_RUN = re.compile(rf"(?<!{_IN_RUN}){_IN_RUN}{{{MAX_UNBROKEN_RUN + 1}}}")
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]+;base64,")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]{{1,30}}")

_CONJUNCTION = r"(?:and|but|or|so|yet|because|although|though|while|whereas|which|when|unless|then)\b"
# A match ends where a new piece may start. The best kinds come first.
_DIVISIONS = re.compile(
    "|".join(
        f"({pattern})"
        for pattern in (
            rf"[.!?…][\"'”’)]{{0,2}}\s+|[{UNSPACED_STOPS}]+[”’」』）]*\s*",
            r"[;:—–]\s+|；\s*|(?<=\s)--?\s+",
            rf",\s+(?={_CONJUNCTION})",
            r",\s+|[，、]\s*",
            rf"(?<!\s)\s+(?={_CONJUNCTION})",
            r"\s+",
            rf"[{UNSPACED}](?=[{UNSPACED}])(?=\w)",
        )
    )
)


def check_unbroken_runs(text: str) -> None:
    for run in _UNBROKEN_RUN.finditer(text):
        if not _EMBEDDED_FILE.search(text, run.start(), run.start() + MAX_TOKEN_LENGTH):
            raise RestyleError(
                f"The text has more than {MAX_UNBROKEN_RUN:,} characters in a row without a space, starting at "
                f"{run[0][:20]!r}, so it is not prose. Remove that part, or check that this is the right input."
            )


def count_words(text: str) -> int:
    """Two characters of a script without spaces count as a word, and so does every 30 of a long token."""
    return len(_WORD.findall(text))


def divide(text: str, span: Span, max_words: int, sentence_starts: frozenset[int] = frozenset()) -> Iterator[Span]:
    """Cover `span` with parts of at most `max_words`, as even as the best boundaries allow."""
    start, end = span
    words = [word.start() for word in _WORD.finditer(text, start, end)] if end - start > max_words else []
    if len(words) > max_words:
        ranks = {match.end(): match.lastindex or 0 for match in _DIVISIONS.finditer(text, start, end)}
        cuts = [cut for cut in ranks if cut < end]
        while (left := len(words) - (first := bisect_left(words, start))) > max_words:
            even = words[first + left // ceil(left / max_words)]
            low = bisect_left(cuts, words[first + max(max_words // 8, 1)])
            high = bisect_right(cuts, words[first + min(max_words, left - max(max_words // 8, 1))])
            if not (choices := cuts[low : max(high, low + 1)]):
                break
            cut = min((0 if at in sentence_starts else ranks[at], abs(at - even), at) for at in choices)[2]
            yield start, cut
            start = cut
    yield start, end
