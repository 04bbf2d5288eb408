"""The value of a number in digits or in words, and digits that are no number."""

import re
import unicodedata
from decimal import Decimal

from restyle.guards.lexicon import DETERMINERS, QUESTION_WORDS, word_set

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: value for value, word in enumerate(_SMALL_ORDINALS.split(), 1)},
    **{form: 10 * value for value, word in enumerate(_TENS.split(), 2) for form in (word, word[:-1] + "ieth")},
}
SCALES = {"dozen": 12, "score": 20, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= {"trillion": 10**12, "k": 10**3, "grand": 10**3, "m": 10**6, "mil": 10**6, "bn": 10**9, "b": 10**9}


NUMBER_WORDS = frozenset(_VALUES.keys() | SCALES.keys())


def any_of(words: str) -> str:
    """A pattern for any of the space-separated words, the longest first."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


_ONES = any_of(" ".join(_SMALL.split()[1:10] + _SMALL_ORDINALS.split()[:9]))
_SCALE = r"(?:dozen|hundred|thousand|[mb]illion|trillion)\b"
BELOW_100 = rf"(?:{any_of(_TENS)}[ -]{_ONES}\b|{any_of(' '.join(_VALUES))}\b)"
IN_WORDS = rf"(?:{BELOW_100}|{_SCALE})(?:[ -]{_SCALE}(?:(?: and)?[ -]{BELOW_100})?){{0,6}}"
IN_DIGITS = (
    r"(?:\d{1,3}(?:[\u00a0\u202f]\d{3}(?!\d))++|\d++(?:,\d{2,3}(?=,\d{3})|,\d{3}(?!\d))*+|(?<![\w.])(?=\.\d))"
    r"(?:\.\d++|,\d\d?(?![\d,]))?"  # a decimal point or comma
)

CHAT_WORD = (
    r"(?:(?:gr|l|m|h|w|sk|str|d|cr|upd)8(?:e?r|s|ing)?|b4|2(?:day|nite|night|mor\w*|moz|mrw?|gether|much|u)"
    r"|4(?:ever|eva|get\w*|got\w*|give|ward|u|real|sure)|(?:some|any|no|every|ne|sum)1|n00bs?|w00t|l33t|g2g|f2f|in2|y2k"
    r"|10q|1ce|sh1t|a55)\b"
)
_AFTER_CHAT_DIGIT = DETERMINERS | QUESTION_WORDS | word_set("me you u him them us it ya everyone everything all")
_AFTER_TWO = word_set("""
    go be do get see know have make say come meet talk eat buy ask tell take find hear call help try pay leave keep give
    send bring sleep stay think play watch work school bed town church class pick check use start stop put let read
    much many late bad far early soon hard tired long big small hot cold busy expensive funny cute lol b c""")
_AFTER_FOUR = word_set("sure real now ever free sale fun lunch dinner breakfast work once today tonight tomorrow life")
_BEFORE_TWO = word_set("going goin how supposed able trying tryin used forward welcome listen talk wanted way")
_BEFORE_FOUR = word_set("thx thanks thanx thnx ty sorry sry looking lookin waiting waitin ready")
_BEFORE_NUMBER = word_set("""
    at for of by to until till from than about around only just or and the these those all top number no room page
    table gate floor step chapter level day week version size platform bay line item part age aged is are was were""")


def value_of(numeral: str, scale: str | None = None) -> str:
    """One spelling for each value. Leading zeros stay, since they mark a code."""
    if numeral[0].isalpha():
        value = Decimal(_spelled_value(numeral))
    else:
        digits = re.sub(r"[,\s]", "", re.sub(r",(?=\d\d?$)", ".", numeral))
        if len(digits) > 20 or re.match(r"0\d", digits):
            return digits
        value = Decimal(digits)
    return f"{(value * SCALES.get(scale or '', 1)).normalize():f}"


def fraction_value(sign: str) -> str:
    return value_of(f"{unicodedata.numeric(sign):.3f}")


def _spelled_value(words: str) -> int:
    total = group = 0
    for word in re.split("[ -]", words):
        if word in _VALUES:
            group += _VALUES[word]
        elif SCALES.get(word, 0) >= 1000:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word in SCALES:
            group = (group or 1) * SCALES[word]
    return total + group


def is_chat_digit(digit: str, before: str, after: str) -> bool:
    """Whether a lone digit stands for "to", "too" or "for", given the words on either side."""
    if digit not in ("2", "4") or before in _BEFORE_NUMBER or after == "of":
        return False
    if after in _AFTER_CHAT_DIGIT or after in (_AFTER_TWO if digit == "2" else _AFTER_FOUR):
        return True
    if before in ("me", "u", "you") and not after:  # "me 2"
        return digit == "2"
    is_counted = after.endswith("s") or after in ("more", "people", "")
    return before in (_BEFORE_TWO if digit == "2" else _BEFORE_FOUR) and not is_counted
