"""Whether a rewrite swaps the speaker and the listener, as "I owe you" does for "u owe me"."""

from itertools import pairwise

from restyle.guards.lexicon import AUXILIARIES, stem, word_set
from restyle.guards.reading import Reading

_LISTENER = word_set("you u ya thou thee ye")
_IS_SPEAKERS = dict.fromkeys(["my", "our"], True) | dict.fromkeys(["your", "ur", "thy", "thine"], False)
_SKIPPED = AUXILIARIES | word_set("not never still just really already also to")


def has_swapped_roles(source: Reading, rewrite: Reading) -> bool:
    old, new = (_deeds(reading) | _belongings(reading) for reading in (source, rewrite))
    return any((not by_speaker, word) in new - old for by_speaker, word in old - new)


def _deeds(reading: Reading) -> set[tuple[bool, str]]:
    """What one does to the other: whether the speaker does it, and the verb."""
    deeds = set()
    for clause in reading.words.clauses:
        words = [word for word in clause if word not in _SKIPPED]
        for subject, verb, target in zip(words, words[1:], words[2:], strict=False):
            if (subject in ("i", "we") and target in _LISTENER) or (subject in _LISTENER and target in ("me", "us")):
                deeds.add((subject not in _LISTENER, stem(verb)))
    return deeds


def _belongings(reading: Reading) -> set[tuple[bool, str]]:
    """Whether each owned thing is the speaker's, and the thing."""
    pairs = (pair for clause in reading.words.clauses for pair in pairwise(clause))
    return {(_IS_SPEAKERS[owner], stem(thing)) for owner, thing in pairs if owner in _IS_SPEAKERS}
