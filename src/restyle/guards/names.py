"""Names of people, places and products, from capitals, word lists and the words before them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from restyle.guards.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    by_spelling,
    is_also_name,
    is_known_name,
    is_ordinary,
    word_list,
    word_set,
)
from restyle.guards.mentions import Atom, Mention
from restyle.guards.words import LETTERS, folded

_WORD = re.compile(rf"((?:[A-Z]\.){{2,5}}|{LETTERS}(?:['’](?!(?i:s|d|ll|re|ve|m)\b){LETTERS})*+)(?:['’]\w++)?")
_OPENING = re.compile(r"[.!?:;\n…\"“‘(\[*|•—–]|\s['-]|^-|[\u2600-\u27bf\U0001f300-\U0001faff]")
_HONORIFICS = word_set("mr mrs ms mx dr prof")
_TITLES = _HONORIFICS | word_set("""
    god gods lord lords lady heaven hell king queen prince princess duke sir madam dame master mistress majesty highness
    doctor professor nurse captain officer miss mister friar father mother mom dad mum mommy daddy grandma grandpa
    aunt uncle brother sister goodwife goodman dear team manager president christ jesus signor signior""")
_GREETINGS = word_set("good happy merry best kind warm thank thanks please bless luck regards wishes birthday morning")
_UNLIKELY_BEFORE_NAME = AUXILIARIES | DETERMINERS | word_set("very so really too not no")
_ARCHAIC = word_set("thou thee thy thine hath doth art shalt wilt tis")
_PERSON_CUES = word_set("tell ask ping told asked thank cc email text call msg dm remind invite met hey hi dear with")
_PERSON_FOLLOWERS = FUNCTION_WORDS | word_set("said says asap pls plz tomorrow today yesterday")
_PLACE_CUES = word_set("in from at near visit visiting")
_ALIASES = by_spelling(
    {
        "facebook": "fb",
        "instagram": "insta ig",
        "youtube": "yt",
        "christmas": "xmas",
        "philadelphia": "philly",
        "california": "cali",
        "australia": "aus",
        "us": "usa america",
        "uk": "britain",
        "mr": "mister master",
        "mrs": "mistress",
        "dr": "doctor",
        "prof": "professor",
        "saint": "st",
        "mount": "mt",
    }
)


@dataclass(slots=True)
class _Word:
    text: str
    key: str
    start: int
    end: int
    gap: str  # what lies between the previous word and this one
    opens: bool  # whether a capital is expected here anyway

    @property
    def is_capitalised(self) -> bool:
        return not self.text.islower() and self.text.lower() != self.text


@dataclass(frozen=True, slots=True)
class Names:
    mentions: tuple[Mention, ...]
    certain: tuple[Mention, ...]  # those that count as invented if the source lacks them
    offered: frozenset[Atom]


def find_names(prose: str, is_english: bool) -> Names:
    words = list(_words(prose))
    capitals_tell = _capitals_tell(words)
    mentions, certain = [], []
    for index, word in enumerate(words):
        if len(word.key) < 2 or word.key in _TITLES or not word.key.replace("'", "").isalpha():
            continue
        before = words[index - 1] if index else None
        after = words[index + 1] if index + 1 < len(words) else None
        if word.is_capitalised:
            is_name, is_certain = _judge_capitalised(word, before, after, capitals_tell, is_english)
        else:
            is_name, is_certain = is_english and _is_lower_case_name(word, before, after), False
        if is_name:
            if before and before.key in _HONORIFICS and not word.opens:
                mentions.append(Mention("name", before.start, before.end, ((("name", _name_key(before.key)),),)))
            mentions.append(mention := Mention("name", word.start, word.end, _forms(words, index)))
            certain += [mention] * is_certain
    offered = {("name", _name_key(word.key)) for word in words}
    offered |= {("initials", run) for index in range(len(words)) for run in _initials(words, index)}
    return Names(tuple(mentions), tuple(certain), frozenset(offered))


def _words(prose: str) -> Iterator[_Word]:
    position, previous = 0, ""
    for match in _WORD.finditer(prose):
        gap, key = prose[position : match.start()], folded(match[1]).replace(".", "")
        after_abbreviation = gap == ". " and (previous in _HONORIFICS or previous in ("st", "mt"))
        opens = (not position and "\ufffc" not in gap) or (
            gap != " " and not after_abbreviation and bool(_OPENING.search(gap))
        )
        yield _Word(match[1], key, *match.span(1), gap, opens)
        position, previous = match.end(), key


def _capitals_tell(words: list[_Word]) -> bool:
    """False for shouting, headlines and verse, where a capital says nothing about a word."""
    inner = [word for word in words if not word.opens and len(word.key) > 1]
    if any(word.key in _ARCHAIC and word.key != "art" for word in words):
        return False
    if any(word.key in FUNCTION_WORDS and word.text.istitle() and word.key not in ("the", "will") for word in inner):
        return False
    content = [word for word in inner if word.key not in FUNCTION_WORDS]
    plain = sum(word.is_capitalised and is_ordinary(word.key) and not is_also_name(word.key) for word in content)
    return plain < 3 or not all(word.is_capitalised for word in content)


def _judge_capitalised(
    word: _Word, before: _Word | None, after: _Word | None, capitals_tell: bool, is_english: bool
) -> tuple[bool, bool]:
    """Whether a word with a capital is a name, and whether beyond doubt."""
    key, follows = word.key, before.key if before and word.gap == " " else ""
    if word.text.replace(".", "") in ("US", "Will"):
        return capitals_tell and bool(before and follows and not before.text.isupper()), False
    if key in FUNCTION_WORDS or key.endswith("n't") or (word.opens and not is_english):
        return False, False
    if is_known_name(key) or (before and before.key in _HONORIFICS and not word.opens):
        return True, True
    is_subject = bool(after and after.gap == " " and (after.key in AUXILIARIES or after.key.endswith(("ed", "said"))))
    if not is_ordinary(key):
        is_acronym = word.text.isupper()
        return is_acronym or _has_vowel(key), is_english and not is_acronym and (is_subject or not word.opens)
    if not capitals_tell or word.text.isupper() or key in word_list("informal") or key in _GREETINGS:
        return False, False
    leads_a_run = bool(after and after.gap == " " and after.text.istitle() and after.key != "i")
    if word.opens:  # "Mark Okafor" and "Mark is", but not "Tell Okafor" or "Mark the page"
        return is_also_name(key) and (leads_a_run or is_subject), False
    if is_also_name(key):
        return True, "," not in word.gap
    return leads_a_run or ("," not in word.gap and follows not in _UNLIKELY_BEFORE_NAME), False


def _is_lower_case_name(word: _Word, before: _Word | None, after: _Word | None) -> bool:
    cue = before.key if before and not word.opens and word.gap in (" ", ". ") else ""
    is_cued = cue in _PERSON_CUES or cue in _PLACE_CUES or cue in _HONORIFICS
    if is_known_name(word.key):
        return len(word.key) > 3 or is_cued
    if not is_cued or (after and after.gap in (" ", "-") and after.key not in _PERSON_FOLLOWERS):
        return False
    if is_also_name(word.key):
        return cue in ("tell", "ask", "ping", "told", "asked", "cc", "remind", *_HONORIFICS)
    return len(word.key) > 4 and _has_vowel(word.key) and not is_ordinary(word.key)


def _has_vowel(key: str) -> bool:
    """Chat drops its vowels: "Srsly" is no name."""
    return not key.isascii() or not set("aeiouy").isdisjoint(key[:-1]) or (len(key) < 4 and key[-1] in "aeiou")


def _name_key(key: str) -> str:
    """Without accents, apostrophes and a final s, which a rewrite may rightly add: "lucias" -> "Lucía's"."""
    if not key.isascii():
        key = "".join(letter for letter in unicodedata.normalize("NFD", key) if not unicodedata.combining(letter))
    key = _ALIASES.get(key, key).replace("'", "")
    return key.removesuffix("s") if len(key) > 3 else key


def _initials(words: list[_Word], index: int) -> Iterator[str]:
    """The initials of the runs of capitalised words that start at `index`."""
    letters = ""
    for word in words[index : index + 6]:
        if letters and word.key in ("of", "and"):
            continue
        if not word.text.istitle() or (letters and word.gap != " "):
            return
        letters += word.key[0]
        if len(letters) > 1:
            yield letters


def _forms(words: list[_Word], index: int) -> tuple[tuple[Atom, ...], ...]:
    """The word itself; written out, if it is an abbreviation; or abbreviated together with its neighbours."""
    key = words[index].key
    forms: list[tuple[Atom, ...]] = [(("name", _name_key(key)),), (("initials", key),)]
    for first in range(max(0, index - 3), index + 1):
        runs = (run for run in _initials(words, first) if len(run) > index - first - 1)
        forms += [(("name", _name_key(run)),) for run in runs if run not in FUNCTION_WORDS or run == "us"]
    return tuple(forms)
