"""The facts of a text, and whether a rewrite has lost or invented one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from restyle.guards.lexicon import is_known_name, is_ordinary
from restyle.guards.literals import Span, find_protected
from restyle.guards.mentions import Mention
from restyle.guards.reading import Reading, read
from restyle.guards.rules import NO_RULES, HouseRules
from restyle.guards.words import folded

_COUNTED = ("placeholder", "markup")
_POSITIONAL = re.compile(r"%[^($\w]*[\d.]*l*[a-z@]|\{(?:[:!][^}]*)?\}")
_JOINT = re.compile(r"[ -]|(?:(?<=\b[DM][rsx])|(?<=\bMrs)|(?<=\bProf))\. ", re.IGNORECASE)
_MAX_SPELLING_WORDS = 200  # comparing spellings is quadratic


@dataclass(frozen=True, slots=True)
class Fact:
    """`text` is the source's `[start:end]`. An `exact` fact must survive byte for byte, any other in some spelling."""

    kind: str
    text: str
    start: int
    end: int
    exact: bool


def find_facts(text: str, rules: HouseRules = NO_RULES, protected: Iterable[str] = ()) -> list[Fact]:
    """What must survive a rewrite, in order and without overlaps."""
    reading = read(text)
    exact = _merged([*find_protected(text, protected), *reading.literals])
    mentions = [each for each in (*reading.figures, *reading.names.mentions) if each.firm and each.kind != "hint"]
    spans = [(each.kind, each.start, each.end) for each in _unruled(mentions, reading, rules)]
    kinds = {kind for kind, _, _ in exact}
    kept = [("keep", start, end) for _, start, end in rules.find_kept(text)]
    facts = _merged([*exact, *kept, *spans], first=kinds)
    return [Fact(kind, text[start:end], start, end, kind in kinds) for kind, start, end in _whole_names(facts, text)]


def has_lost_fact(source: Reading, rewrite: Reading, rules: HouseRules, protected: Iterable[str]) -> bool:
    needed = Counter(source.text[start:end] for _, start, end in find_protected(source.text, protected))
    return (
        any(rewrite.text.count(text) < count for text, count in needed.items())
        or any(_unmatched_literals(source, rewrite))
        or _positional(source) != _positional(rewrite)[: len(_positional(source))]
        or _has_lost_kept_term(source, rewrite, rules)
        or any(_unruled(_unmatched_figures(source, rewrite), source, rules))
        or _has_changed_unit(source, rewrite)
        or any(_unruled(_unmatched_names(source.names.mentions, source, rewrite), source, rules))
    )


def has_invented_fact(source: Reading, rewrite: Reading) -> bool:
    words = set(source.words.all)
    return (
        any(folded(literal).strip("`") not in words for literal in _unmatched_literals(rewrite, source))
        or any(_unmatched_figures(rewrite, source))
        or any(_unmatched_names(rewrite.names.certain, rewrite, source))
    )


def _merged(spans: list[Span], first: Iterable[str] = ()) -> list[Span]:
    """Overlapping spans as one, of a kind in `first` if any of them is, and otherwise of the outer one's kind."""
    merged: list[Span] = []
    for kind, start, end in sorted(spans, key=lambda span: (span[1], -span[2])):
        if merged and start < merged[-1][2]:
            outer, start, outer_end = merged.pop()
            kind, end = kind if kind in first and outer not in first else outer, max(end, outer_end)
        merged.append((kind, start, end))
    return merged


def _whole_names(spans: list[Span], text: str) -> list[Span]:
    """Names are checked word by word, and shown whole."""
    whole: list[Span] = []
    for kind, start, end in spans:
        if kind == "name" and whole and whole[-1][0] == kind and _JOINT.fullmatch(text, whole[-1][2], start):
            start = whole.pop()[1]
        whole.append((kind, start, end))
    return whole


def _unruled(mentions: Iterable[Mention], reading: Reading, rules: HouseRules) -> Iterator[Mention]:
    """The mentions that no house rule removes."""
    removed = {index for _, start, end in rules.find_unwanted(reading.text) for index in range(start, end)}
    return (mention for mention in mentions if mention.start not in removed)


def _unmatched_literals(one: Reading, other: Reading) -> Iterator[str]:
    others = Counter(other.text[start:end] for _, start, end in other.literals)
    for (kind, text), count in Counter((kind, one.text[start:end]) for kind, start, end in one.literals).items():
        if others[text] < (count if kind in _COUNTED else 1):
            yield text


def _positional(reading: Reading) -> list[str]:
    """The placeholders that are filled in order, such as %s and {}."""
    texts = (reading.text[start:end] for kind, start, end in reading.literals if kind == "placeholder")
    return list(filter(_POSITIONAL.fullmatch, texts))


def _has_lost_kept_term(source: Reading, rewrite: Reading, rules: HouseRules) -> bool:
    """A term whose rule has capitals must be spelled as in the rule or the source: "iPhone" is never "Iphone"."""
    old = {source.text[start:end]: term for term, start, end in rules.find_kept(source.text)}
    new = {rewrite.text[start:end]: term for term, start, end in rules.find_kept(rewrite.text)}
    kept = {term for spelling, term in new.items() if term.islower() or spelling == term or spelling in old}
    return not kept.issuperset(old.values())


def _unmatched_figures(one: Reading, other: Reading) -> Iterator[Mention]:
    return (mention for mention in one.figures if mention.firm and not mention.is_among(other.offered))


def _has_changed_unit(source: Reading, rewrite: Reading) -> bool:
    """As from "2 hours" to "2 days". A unit may be dropped, or put in words that are no known unit."""
    old, new = ({(each.forms[0], each.unit) for each in reading.figures if each.unit} for reading in (source, rewrite))
    return bool({value for value, _ in old - new} & {value for value, _ in new - old})


def _unmatched_names(mentions: Iterable[Mention], one: Reading, other: Reading) -> Iterator[Mention]:
    for mention in mentions:
        if not mention.is_among(other.offered) and not _is_respelled(
            folded(one.text[mention.start : mention.end]), one, other
        ):
            yield mention


def _is_respelled(word: str, one: Reading, other: Reading) -> bool:
    """Whether an unknown word was no name but a slip for an ordinary one: "Definately" -> "Definitely"."""
    if is_known_name(word) or is_ordinary(word) or len(one.words.all) + len(other.words.all) > _MAX_SPELLING_WORDS:
        return False
    new = [each for each in sorted(set(other.words.all) - set(one.words.all)) if each[0] == word[0]]
    return any(map(is_ordinary, get_close_matches(word, new, cutoff=0.75)))
