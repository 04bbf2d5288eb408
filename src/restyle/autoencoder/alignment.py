"""Carrying the model's edits over to the user's own text, whose case, spacing and unfamiliar words must survive."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# A contraction is one word, even when a tokenizer has put a space in it.
_WORD = re.compile(r"(\s*)(\w+(?: n['’]t\b| ['’](?:s|m|d|ve|ll|re)\b|(?:['’]\w+)*)|\S)", re.IGNORECASE)


class Word(NamedTuple):
    """A word or a punctuation mark. Words with the same `key` are the same to the model."""

    space: str
    text: str
    key: str
    pinned: bool = False


def split_words(text: str) -> list[Word]:
    return [Word(space, word, word.lower().replace(" ", "").replace("’", "'")) for space, word in _WORD.findall(text)]


def join_words(words: Iterable[Word]) -> str:
    return "".join(word.space + word.text for word in words).strip()


def apply_edits(source: Sequence[Word], output: str, known: Collection[str], recase: bool) -> str:
    """`source` with the edits that `output` made, but for those that lose a pinned word or write an unknown one.

    With `recase`, `output` is in lower case and takes the source's habits.
    """
    written = split_words(output)
    old_keys, new_keys = [word.key for word in source], [word.key for word in written]
    result: list[Word] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys, False).get_opcodes():
        old, new = list(source[start:end]), written[new_start:new_end]
        if kind != "equal" and not any(word.pinned for word in old) and all(word.key in known for word in new):
            result += [_in_case_of(source, word) for word in new] if recase else new
            continue
        if kind == "equal" and result and not old[0].space:  # it follows an edit now, and may need a space
            old[0] = old[0]._replace(space=new[0].space)
        if recase and old and result and start == 0:
            old[0] = _no_longer_first(old[0])
        result += old
    if recase and result and not result[0].pinned and source[0].text[0].isupper():
        result[0] = result[0]._replace(text=result[0].text[0].upper() + result[0].text[1:])
    return join_words(result)


def _is_pronoun_i(word: Word) -> bool:
    return word.key.partition("'")[0] == "i"


def _no_longer_first(word: Word) -> Word:
    is_plain = word.text == word.text.capitalize() and not word.pinned and not _is_pronoun_i(word)
    return word._replace(text=word.text.lower()) if is_plain else word


def _in_case_of(source: Sequence[Word], word: Word) -> Word:
    letters = join_words(source)
    if letters.isupper():
        return word._replace(text=word.text.upper())
    return word._replace(text=word.text.capitalize()) if _is_pronoun_i(word) and not letters.islower() else word
