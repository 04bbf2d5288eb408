"""Which words are ordinary English, and which are known names. The lists load on first use."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from importlib.resources import files


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_spelling(groups: dict[str, str]) -> dict[str, str]:
    """Each of a group's space-separated spellings, mapped to the group's name."""
    return {spelling: name for name, spellings in groups.items() for spelling in spellings.split()}


AUXILIARIES = word_set("""
    am is are was were be been being do does did have has had can could will would shall should may might must
    art wert wast dost doth didst hast hath hadst canst couldst wilt wouldst shalt shouldst mayst r""")
SUBJECTS = word_set("i you he she it we they there thou ye u ya")
DETERMINERS = word_set("a an the this that these those my your his her its our their thy thine mine ur some any")
QUESTION_WORDS = word_set("what why how when where who whom whose which wherefore whither whence wat wut")
FUNCTION_WORDS = (AUXILIARIES | SUBJECTS | DETERMINERS | QUESTION_WORDS) | word_set("""
    me him us them thee yours ours myself yourself himself herself itself ourselves themselves thyself
    and or but nor so yet for if than then as because since though although while whether unless until till
    of to in on at by with from into onto unto upon about over under up down out off through before after
    not no never none nothing nobody all each every both either neither other such own same one ones
    very too also just really quite rather even still only here now more most much many again ever o oh""")

_SUFFIXES = ("s", "ed", "ing", "ly", "ness", "er", "est", "eth", "able", "ment", "ful", "less", "ation", "ity")
_STRETCH = re.compile(r"(?!iii)(.)\1\1|^(?:[ha]{4,}|(?:he){2,}|l[ol]{3,}z?)$")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|eth|est|ed|es|ly|(?<![su])s|e|y)$")


@cache
def word_list(name: str) -> frozenset[str]:
    return word_set((files(__package__) / "wordlists" / f"{name}.txt").read_text(encoding="utf-8"))


def is_known_name(word: str) -> bool:
    """Whether a lower-case word is the name of a person, a place or a brand, and seldom anything else."""
    return word in word_list("names") and word not in word_list("informal")


def is_also_name(word: str) -> bool:
    """Whether an ordinary word is a name too, as "mark" and "turkey" are."""
    return word in word_list("ambiguous")


@lru_cache(maxsize=1 << 14)
def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is English: standard, archaic or chat."""
    if word in FUNCTION_WORDS or word in word_list("informal") or is_also_name(word):
        return True
    if is_known_name(word):
        return False
    spellings = (word, word + "g", word.replace("'", "e"), word.replace("'", "v"), word.replace("'", ""))
    return any(is_derived(each, word_list("words")) for each in spellings) or bool(
        word.isascii() and _STRETCH.search(word)
    )


def is_derived(word: str, words: Container[str], depth: int = 2) -> bool:
    """Whether `word` is among `words`, or is one of them with regular affixes."""
    return word in words or (depth > 0 and any(is_derived(base, words, depth - 1) for base in _bases(word)))


def _bases(word: str) -> Iterator[str]:
    if len(word) > 6 and word.startswith(("un", "re", "non", "over")):
        yield word[{"n": 3, "o": 4}.get(word[0], 2) :]
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(base := word[: -len(suffix)]) > 2:
            yield base
            if suffix[0] in "aei":
                yield from (base + "e", base[:-1]) if base[-1] == base[-2] else (base + "e",)
            if base.endswith(("i", "ie")):
                yield base[: base.rindex("i")] + "y"
            if suffix == "s" and base.endswith(("se", "xe", "he")):
                yield base[:-1]


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """A rough stem, only for telling whether two texts share a word."""
    base = _ENDING.sub("", _ENDING.sub("", word.replace("'", "e")))
    return (base[:-1] if len(base) > 3 and base[-1] == base[-2] else base)[:7]
