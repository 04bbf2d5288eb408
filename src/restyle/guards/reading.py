"""Everything the checks need to know about one text, found once."""

import string
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from restyle.errors import RestyleError
from restyle.guards.dates import find_dates, find_time_hints
from restyle.guards.language import is_english
from restyle.guards.literals import Span, blanked, find_literals
from restyle.guards.mentions import Atom, Mention
from restyle.guards.names import Names, find_names
from restyle.guards.quantities import find_quantities, find_quantity_hints
from restyle.guards.words import Words, split_words

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)  # str.lower can change a text's length


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    prose: str  # the text with its literals blanked
    literals: tuple[Span, ...]
    figures: tuple[Mention, ...]  # numbers, amounts, times and dates
    names: Names
    offered: frozenset[Atom]
    words: Words
    is_english: bool


def read(text: str) -> Reading:
    if not isinstance(text, str):
        raise RestyleError(f"The guards check text, not a {type(text).__name__}. Pass a string.")
    return _cached_read(text) if len(text) < 2000 else _read(text)


def _read(text: str) -> Reading:
    literals = list(find_literals(text))
    prose = blanked(text, literals)
    words = split_words(prose)
    english = is_english(words, prose)
    lowered = prose.translate(_ASCII_LOWER)
    dates = list(find_dates(prose, lowered))
    quantities = list(find_quantities(blanked(lowered, _firm_spans(dates))))
    figures = [*dates, *quantities, *find_time_hints(lowered), *find_quantity_hints(lowered)]
    names = find_names(blanked(prose, _firm_spans(dates + quantities)), english)
    offered = names.offered.union(atom for mention in figures for form in mention.forms for atom in form)
    return Reading(text, prose, tuple(literals), tuple(figures), names, offered, words, english)


_cached_read = lru_cache(maxsize=256)(_read)  # a source is read for its facts, and again for each candidate


def _firm_spans(mentions: Iterable[Mention]) -> list[Span]:
    return [(mention.kind, mention.start, mention.end) for mention in mentions if mention.firm]
