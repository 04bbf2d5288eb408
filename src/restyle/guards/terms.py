"""Finding any of many terms as whole words, in time that does not grow with their number."""

import re
from collections.abc import Iterable, Iterator

from restyle.guards.words import LETTERS, folded

_TOKEN = re.compile(rf"{LETTERS}(?:['’]t\b)?|\S", re.IGNORECASE)  # "can" is no word of "can't"

Key = tuple[str, ...]


def term_key(term: str) -> Key:
    """Equal for spellings that differ only in case, spacing or the shape of an apostrophe."""
    return tuple(map(folded, _TOKEN.findall(term)))


class Terms:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = {term_key(term): term for term in terms}
        self._lengths: dict[str, list[int]] = {}
        for first, length in sorted({(key[0], len(key)) for key in self._terms}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each (term, start, end), from the left and the longest first, without overlaps."""
        tokens = list(_TOKEN.finditer(text)) if self._terms else []
        keys = [folded(token.group()) for token in tokens]
        free = 0
        for index, first in enumerate(keys):
            for length in self._lengths.get(first, ()) if index >= free else ():
                if index + length <= len(keys) and (term := self._terms.get(tuple(keys[index : index + length]))):
                    free = index + length
                    yield term, tokens[index].start(), tokens[free - 1].end()
                    break
