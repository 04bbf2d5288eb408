"""A text as lower-case words in clauses, with contractions written out."""

import re
import unicodedata
from dataclasses import dataclass

from restyle.guards.lexicon import FUNCTION_WORDS, by_spelling, stem, word_set

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces, where a character counts as a word
LETTERS = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])++"
_TOKEN = re.compile(  # a word, or else the punctuation that ends a clause
    rf"(\d++(?:[.,:]\d++)++|{LETTERS}(?:'{LETTERS})*+|[{UNSPACED}]|(?<!\ufffc)\ufffc)|[,;:!?()\n—–…]|\.(?!\w)|\s-+\s"
)
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'m|'ll|'ve|'d)")
_CLITICS = {"n't": "not", "'s": "is", "'re": "are", "'m": "am", "'ll": "will", "'ve": "have", "'d": "would"}
_WRITTEN_OUT = by_spelling(
    {
        "can not": "can't cant cannot",
        "will not": "won't wont",
        "shall not": "shan't",
        "is not": "ain't aint",
        "do not know": "dunno idk",
        "do not care": "idc",
        "never": "ne'er",
        "nothing": "naught nought nothin nuthin",
        "i am": "im",
        "i have": "ive",
        "it is": "tis",
        "you": "u ya",
        "you are": "youre",
        "your": "ur",
        "please": "pls plz",
        "want to": "wanna",
        "going to": "gonna",
        "have to": "gotta",
        "give me": "gimme",
        "let me know": "lmk",
        "let us": "let's",
        "because": "cuz coz bc",
        **{
            f"{verb} not": f"{verb}nt"
            for verb in word_set("do does did is are was were has have had could would should")
        },
        **{f"{word} is": f"{word}s" for word in word_set("what where who how when that there")},
    }
)
_CONJUNCTIONS = word_set("but because although though whereas while so and")


@dataclass(frozen=True, slots=True)
class Words:
    all: tuple[str, ...]
    clauses: tuple[tuple[str, ...], ...]
    content: tuple[str, ...]  # the stems of all but function words, in order
    line: str  # `all` joined by spaces, for phrase patterns


def folded(text: str) -> str:
    """Equal for spellings that differ only in case, Unicode composition or the shape of an apostrophe."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).casefold().replace("’", "'")


def split_words(text: str) -> Words:
    clauses: list[list[str]] = [[]]
    for word in _TOKEN.findall(folded(text).replace(" wont to ", " used to ")):
        if clauses[-1] and (not word or word in _CONJUNCTIONS):
            clauses.append([])
        if word in _WRITTEN_OUT:
            clauses[-1] += _WRITTEN_OUT[word].split()
        elif "'" in word and (match := _CLITIC.fullmatch(word)):
            clauses[-1] += [match[1], _CLITICS[match[2]]]
        elif word:
            clauses[-1].append(word)
    words = tuple(word for clause in clauses for word in clause)
    content = tuple(stem(word) for word in words if word not in FUNCTION_WORDS)
    return Words(words, tuple(tuple(clause) for clause in clauses if clause), content, " ".join(words))
