"""Whether a text is English, and whether a rewrite has translated or garbled it."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

from restyle.guards.lexicon import FUNCTION_WORDS, is_known_name, is_ordinary, word_set
from restyle.guards.words import Words

if TYPE_CHECKING:
    from restyle.guards.reading import Reading

# The commonest words of other languages in the Latin script, less those that are common in English too.
_FOREIGN = word_set("""
    el la los las del al un una uno unos es está estoy que qué de en por para con sin muy pero como hola gracias yo tu
    su se mi le les des du une est et je il elle nous vous ne pas ce cette dans sur avec qui où au aux mais très
    merci bonjour suis ça der das den dem ein eine einen ist sind und ich nicht mit von zu für auf wir sie bitte danke
    sehr wie auch aber gli di che non sono è della nel grazie ciao questo os uma não você obrigado em muito eu ao het
    een ik niet van zijn voor je dat och att är jag inte det på ikke og jeg nie się jest że bir ve bu için değil
    yang dan tidak saya ini itu ang ng mga ako hai nahi kya mein ja ei ole là của không tôi""")
_AMBIGUOUS = word_set("a i in on no me so to do as am an was die man he her will also are of is we had")
_INNER_CAPITAL = re.compile(r"(?<=\w )[A-ZÀ-Þ]\w+")
_DAMAGE = re.compile(r"[\ufffd\ud800-\udfff\x00-\x08\x0e-\x1f\x7f-\x9f]|[ÃÂ][\x80-\xbf]|â€|ðŸ")


def is_english(words: Words, prose: str) -> bool:
    """Weighs English words against foreign ones, names aside. Text with little to go by counts as English."""
    capitalised = {word.lower() for word in _INNER_CAPITAL.findall(prose)}
    english = foreign = unknown = 0
    for word in words.all:
        if word in _AMBIGUOUS or not word[0].isalpha():
            continue
        if word in _FOREIGN:
            foreign += 1 if word in capitalised else 2
        elif is_ordinary(word):
            english += 3 if word in FUNCTION_WORDS else 1
        elif _scripts(word):
            foreign += 2 if len(word) > 1 or not english else 1
        elif word not in capitalised and not is_known_name(word):
            foreign, unknown = (foreign, unknown + 1) if word.isascii() else (foreign + 1, unknown)
    if not foreign:
        return unknown < 3 or 2 * english >= unknown
    return english >= foreign + unknown or foreign + unknown < 2


def has_changed_language(source: "Reading", rewrite: "Reading") -> bool:
    if not set(_DAMAGE.findall(rewrite.text)) <= set(_DAMAGE.findall(source.text)):
        return True
    if not _scripts(rewrite.prose) <= _scripts(source.prose):
        return True
    if source.is_english:
        untranslatable = {word for word in source.words.all if _scripts(word)}
        is_new = len(set(rewrite.words.all) - set(source.words.all)) > 1
        return not untranslatable <= set(rewrite.words.all) or (is_new and not rewrite.is_english)
    old, new = set(source.words.all), set(rewrite.words.all)
    foreign = {word[:5] for word in old if word[0].isalpha() and (word in _FOREIGN or not is_ordinary(word))}
    english = [word for word in new - old if word not in _FOREIGN and word not in _AMBIGUOUS and is_ordinary(word)]
    is_mixed = len(english) > 2 or any(word in FUNCTION_WORDS and len(word) > 2 for word in english)
    least_share = 0.5 if rewrite.is_english else 0.25
    return is_mixed or len(foreign & {word[:5] for word in new}) < least_share * len(foreign)


def _scripts(text: str) -> set[str]:
    """The scripts in the text, other than Latin."""
    return set() if text.isascii() else set(map(_script, set(text))) - {"", "LATIN"}


@lru_cache(maxsize=1 << 13)
def _script(character: str) -> str:
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo") or character in "ªºµμℹ":
        return ""
    script = unicodedata.name(character, "").partition(" ")[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script
