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
    su se lo mi y le les des du une est et je il elle nous vous ne pas ce cette dans sur avec qui où au aux mais très
    merci bonjour suis ça der das den dem ein eine einen ist sind und ich nicht mit von zu für auf wir sie bitte danke
    sehr wie auch aber gli di che non sono è della nel grazie ciao questo os uma não você obrigado em muito eu ao het
    een ik niet van zijn voor je dat och att är jag inte det på ikke og jeg nie się jest że na bir ve bu için değil
    yang dan tidak saya ini itu ang ng mga ako hai nahi kya mein ja ei ole là của không tôi""")
_AMBIGUOUS = word_set("a i in on no me so to do as am an was die man he her will also are of is we had")
_DAMAGE = re.compile(r"[\ufffd\ud800-\udfff\x00-\x08\x0e-\x1f\x7f-\x9f]|[ÃÂ][\x80-\xbf]|â€|ðŸ")


def is_english(words: Words, prose: str) -> bool:
    """Text with little to go by counts as English."""
    capitalised = {word.lower() for word in re.findall(r"(?<=\w )[A-Z]\w+", prose)}
    telling = [word for word in words.all if word not in _AMBIGUOUS and word[0].isalpha()]
    marked = sum(word in _FOREIGN or not (word.isascii() or word in capitalised) for word in telling)
    english = sum(word not in _FOREIGN and is_ordinary(word) for word in telling)
    unknown = sum(
        not (word in _FOREIGN or word in capitalised or is_ordinary(word) or is_known_name(word)) for word in telling
    )
    if not marked:
        return unknown < 3 or 4 * english >= unknown or any(word in FUNCTION_WORDS for word in telling)
    return english + sum(word in FUNCTION_WORDS for word in telling) >= marked + unknown or (
        len(telling) == 1 and _script(telling[0][0]) == "LATIN" and telling[0] not in _FOREIGN
    )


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
    return is_mixed or 2 * len(foreign & {word[:5] for word in new}) < len(foreign)


def _scripts(text: str) -> set[str]:
    """The scripts in the text, other than Latin."""
    return set() if text.isascii() else set(map(_script, set(text))) - {"", "LATIN"}


@lru_cache(maxsize=1 << 13)
def _script(character: str) -> str:
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo") or character in "ªºµμℹ":
        return ""
    script = unicodedata.name(character, "").partition(" ")[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script
