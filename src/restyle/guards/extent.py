"""A rewrite's extent: cut short, too long, or stuck in a loop."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from restyle.guards.lexicon import FUNCTION_WORDS, stem, word_set
from restyle.guards.numerals import NUMBER_WORDS
from restyle.guards.reading import Reading

_DANGLING = word_set("a an the and or but because my your our their thy than whose")
_FILLER = NUMBER_WORDS | word_set("""
    lol lmao lmfao haha hahaha tbh btw imo imho ok okay ugh omg smh fr ngl rn please thanks thx man dude bro mate like
    honestly literally basically actually anyway whatever stuff know mean right yeah sir lord""")
_CHARACTER_LOOP = re.compile(r"(\S.{0,5}?)\1{7}")


@dataclass(frozen=True, slots=True)
class Extent:
    """How far a style's rewrites stray from their sources."""

    least_ratio: float = 0.4  # of words
    most_ratio: float = 1.6
    dropped_ending: int = 1  # content words


def measure_extent(examples: Sequence[tuple[Reading, Reading]]) -> Extent:
    default = Extent()
    pairs = [(source, target) for source, target in examples if len(source.words.all) >= 4]
    if not pairs:
        return default
    ratios = sorted(len(target.words.all) / len(source.words.all) for source, target in pairs)
    endings = sorted(_dropped_ending(source, target) for source, target in pairs)
    outliers, usual = len(pairs) // 10, ratios[len(pairs) // 2]
    return Extent(
        min(default.least_ratio, 0.5 * ratios[outliers] * min(usual, 1)),
        max(default.most_ratio, 1.25 * ratios[-1 - outliers]),
        max(default.dropped_ending, 2 * endings[-1 - outliers] + 1 if usual < 0.9 else 0),
    )


def is_cut_short(source: Reading, rewrite: Reading, extent: Extent) -> bool:
    old, new = source.words.all, rewrite.words.all
    if len(old) >= 8 and len(new) < extent.least_ratio * len(old):
        return True
    if source.is_english and _dangles(rewrite) and not _dangles(source):
        return True
    return _dropped_ending(source, rewrite) > extent.dropped_ending


def is_too_long(source: Reading, rewrite: Reading, extent: Extent) -> bool:
    return (
        len(rewrite.words.all) > extent.most_ratio * len(source.words.all) + 10
        or len(rewrite.text) > 2 * extent.most_ratio * len(source.text) + 80
    )


def has_repetition(source: Reading, rewrite: Reading) -> bool:
    if _CHARACTER_LOOP.search(rewrite.text) and not _CHARACTER_LOOP.search(source.text):
        return True
    old, new = source.words.all, rewrite.words.all
    if len(new) - len(set(new)) <= max(1, len(old) - len(set(old))):
        return False
    if _repeats_itself(rewrite) and not _repeats_itself(source):
        return True
    return any(
        _most_repeats(_runs(new, size)) > max(allowed, _most_repeats(_runs(old, shorter)))
        for size, shorter, allowed in ((2, 1, 3), (3, 1, 2), (6, 3, 1))
    ) or (_stutters(new) and not _stutters(old))


def _repeats_itself(reading: Reading) -> bool:
    """Whether the text is the same words twice, or has a clause of several words twice."""
    words, half = reading.words.all, len(reading.words.all) // 2
    clauses = [clause for clause in reading.words.clauses if len(clause) > 2]
    return words[:half] == words[half:] or _most_repeats(clauses) > 1


def _runs(words: Sequence[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[offset:] for offset in range(size)), strict=False))


def _most_repeats(runs: Sequence[tuple[str, ...]]) -> int:
    return max(Counter(runs).values(), default=0)


def _stutters(words: Sequence[str]) -> bool:
    return any(first == second == third != "\ufffc" for first, second, third in _runs(words, 3))


def _dangles(reading: Reading) -> bool:
    text = reading.text.rstrip()
    return text.endswith(",") or (text.rpartition(" ")[2] in _DANGLING and " " in text)


def _dropped_ending(source: Reading, rewrite: Reading) -> int:
    """How many content words end the source with nothing in the rewrite that could stand for them."""
    old, new = (
        [stem(word) for word in reading.words.all if word not in FUNCTION_WORDS and word not in _FILLER]
        for reading in (source, rewrite)
    )
    spare = Counter(new)
    matched: list[int] = []
    for index, word in enumerate(old):  # a word that the source repeats is matched at its first places
        if spare[word] or (word in spare and matched[-1] == index - 1):
            spare[word] -= bool(spare[word])
            matched.append(index)
    if not matched:
        return 0
    ending = len(old) - 1 - matched[-1]
    known = set(old)
    reworded = next((count for count, word in enumerate(reversed(new)) if word in known), 0)
    moved = max(0, sum(word not in known for word in new) - reworded - (matched[-1] + 1 - len(matched)))
    if _ends_clauses_early(source, rewrite):
        return max(0, min(ending - reworded - moved, len(old) - len(new)))
    return max(0, ending - 3 * reworded - 2 * moved - (1 if known.issuperset(new) else 2))


def _ends_clauses_early(source: Reading, rewrite: Reading) -> bool:
    """Whether more clauses follow the last shared word in the source than in the rewrite."""
    shared = set(source.words.content) & set(rewrite.words.content)
    old, new = (
        sum(len(clause) > 1 for clause in takewhile(lambda words: shared.isdisjoint(map(stem, words)), clauses[::-1]))
        for clauses in (source.words.clauses, rewrite.words.clauses)
    )
    return old > new
