"""Prompt-and-Rerank-style cleaning: undo tokenisation, so that a language model sees text as people write it."""

import re
import unicodedata

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_BRACKET_NAME = re.compile("|".join(_BRACKETS), re.IGNORECASE)
_CLITIC = re.compile(r"(?<=\w) (?:n't|' ?(?:s|m|d|ve|ll|re))(?![\w'])", re.IGNORECASE)
_PLURAL_POSSESSIVE = re.compile(r"(?<=s) '(?= |$)")
_OPENING_APOSTROPHE = re.compile(r"(?<!\w)'")
_SPLIT_WORD = re.compile(r"\b(?:gon na|wan na|got ta|lem me|gim me)\b", re.IGNORECASE)
# A mark joins the word before it unless it opens a token of its own, as in ".5", ".com" or ":)".
_BEFORE_CLOSER = re.compile(r" (?=[.,!?]+(?![\w.,!?])|[;:](?: |$)|[%)\]}])")
_AFTER_OPENER = re.compile(r"(?<=[(\[{]) |(?<=[$#£]) (?=\d|_num_|num_)")
_QUOTATION = re.compile(r'" ?([^"]*?) ?"')
_BARE_CONTRACTION = re.compile(
    r"\b(?:(?:ain|aren|can|couldn|didn|doesn|don|hadn|hasn|haven|isn|mustn|needn|shouldn|wasn|weren|won|wouldn)(?= t\b)"
    r"|i(?= m\b)|(?:you|we|they|who)(?= re\b)|(?:i|you|we|they|who|could|should|would|might|must)(?= ve\b)"
    r"|(?:i|you|he|she|it|we|they|that|who)(?= (?:ll|d)\b)"
    r"|(?!(?:galaxy|size|letter|model|an?|the)\b)[a-z]+(?= s\b(?! num_))|(?:it|that|there|here)(?= s\b)) (?=\w)"
)


def collapse_spaces(text: str) -> str:
    return " ".join(text.split())


def _closed_up(match: re.Match[str]) -> str:
    return match[0].replace(" ", "")


def detokenise(text: str) -> str:
    """Close up punctuation, contractions, brackets and quotations. Case, spelling and placeholders are kept."""
    text = collapse_spaces(text)
    text = _BRACKET_NAME.sub(lambda name: _BRACKETS[name[0].lower()], text)
    text = re.sub("`` ?", '"', re.sub(" ?''", '"', text))
    if text.count('"') % 2 == 0:
        text = _QUOTATION.sub(r'"\1"', text)
    text = _SPLIT_WORD.sub(_closed_up, _CLITIC.sub(_closed_up, text))
    if len(_OPENING_APOSTROPHE.findall(text)) == 1:  # With no partner it closes no quotation.
        text = _PLURAL_POSSESSIVE.sub("'", text)
    return _AFTER_OPENER.sub("", _BEFORE_CLOSER.sub("", text))


def clean_lowercase(text: str) -> str:
    """For corpora whose sources were lowercased, so that case cannot tell a source from a reference."""
    return detokenise(text.lower())


def clean_amazon(text: str) -> str:
    """Amazon lost its apostrophes: "won t" and "i ve" get them back, while "vitamin d" and "galaxy s" stay."""
    return _BARE_CONTRACTION.sub(lambda word: f"{word[0][:-1]}'", clean_lowercase(text))


def clean_shakespeare(text: str) -> str:
    """The tokeniser also cut the apostrophe off elisions and possessives: "i ' th ' morning"."""
    return detokenise(re.sub(r"(?<=\w) '(?= |$)", "'", text))


def sentence_key(text: str) -> str:
    """Equal for two copies of a sentence that differ only in case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFC", text).lower().split())


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation, and so in tokenisation."""
    return "".join(filter(str.isalnum, sentence_key(text)))
