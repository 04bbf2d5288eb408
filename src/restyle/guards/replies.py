"""A model that replies to a text instead of rewriting it: answers, lead-ins, apologies, refusals and remarks."""

import re

from restyle.guards.lexicon import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, QUESTION_WORDS, SUBJECTS, stem, word_set
from restyle.guards.reading import Reading
from restyle.guards.words import folded, split_words

_QUESTION_MARK = re.compile(r"[?？؟]")
_TAG = re.compile(
    r"(?:,\s*(?:\w+n['’]t \w+|(?:is|are|do|does|did|will|would|can) \w+(?: not)?|right|ok(?:ay)?|yeah|no|you know)|\b(?:huh|eh|innit))\s*\?",
    re.I,
)
_OPENERS = word_set("hey hi hello so and but well ok okay um uh oh yo just now then also btw kindly go ahead o sir")
_TASKS = word_set("""
    tell give write explain describe list show name define translate summarize summarise calculate suggest recommend
    provide compose sing expound elucidate draft generate create find teach say state""")
_COMMANDS = _TASKS | word_set("""
    let send share inform advise notify indicate specify clarify confirm identify help make offer supply furnish
    present detail outline discuss talk speak come think get bring pass hand lend call check look take do be use try
    direct point walk put prepare produce locate read remind impart reveal declare recount relate grant pen craft""")
_REQUEST = re.compile(
    r"\b(?:please|kindly|prithee|pray|beseech|wonder\w*|curious|[ie]nquir\w+|ask\w*|request\w*|appreciate\w*|grateful"
    r"|(?:tell|let|inform|advise|show) (?:me|us)|(?:like|want|wish|need|love|keen|interested|hoping|trying) (?:to|you|in)"
    r"|(?:i|we) (?:need|want|require|seek|would (?:like|love|fain|know))|not (?:sure|know|understand)|unsure)\b"
)
_TEXT = r"(?:text|sentence|phrase|passage|statement|wording|input|prompt|message|version|rewrite|translation)"
_REMARKS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"\b(?:here(?:'s| is| are)|below is|this is)\b[^.:\n]{{0,50}}\b(?:{_TEXT}[^.:\n]{{0,50}}:|version|rewrite|way to (?:say|put))",
        r"\b(?:re-?writ|re-?phras|re-?word|paraphras|restyl)",
        r"^\W{0,3}(?:sure|certainly|of course|absolutely|okay)[,!.]+ (?:here|i can help|i'd be happy|i would be happy)",
        r"(?:^|[.!?] )\W{0,3}(?:note|explanation|output|input|answer|result|response|original|text|source|target|assistant|user|translation"
        r"|(?:in )?(?:\w+ )?(?:formal|casual|polite|concise|simpl\w+|positive|negative|modern|shakespearean|revised|plain)(?: \w+)?|style)\W{0,2}:",
        r"\b(?:as an ai|language model|an ai assistant)\b",
        rf"\b(?:the (?:original|given|provided|above|revised) {_TEXT}|{_TEXT} (?:that )?you (?:have )?(?:provided|gave))",
        rf"\b(?:the|this|your) {_TEXT} (?:is already|(?:does not|doesn't) (?:need|require)|conveys|maintains|retains|means)",
        r"\bno changes? (?:is |are )?(?:needed|necessary|required|made)|\b(?:more )?(?:formal|casual|polite) (?:tone|way|style)",
        r"\bprovide (?:me with )?(?:more|additional|the) (?:context|text)|\bhow (?:can|may) i (?:help|assist)",
        r"\bhope (?:this|that) helps|\blet me know if you (?:need|have|would|want)",
    )
)
_REFUSAL = re.compile(
    r"\bi (?:can not|will not|am (?:unable|not able) to) (?:assist|help (?:you )?with|comply|fulfil+|generate|answer|provide|engage)"
    r"|\bi do not have (?:access|real time|enough (?:context|information))"
)
_APOLOGY = re.compile(r"\b(?:sorry|apolog\w+)")
_REGRET = re.compile(
    rf"{_APOLOGY.pattern}|\b(?:sry|soz|srry|oops|whoops|my (?:bad|fault|mistake)|regret\w*|afraid|pardon|forgive|excuse|unfortunately|alas|alack|mercy|condolences)"
)
_DECLINES = word_set("not no never unable nope nah")


def is_answered(source: Reading, rewrite: Reading) -> bool:
    if not source.is_english:
        return bool(_QUESTION_MARK.search(source.prose)) and not _QUESTION_MARK.search(rewrite.prose)
    if not _asks(source) and _first_word(source.words.all) not in _TASKS and not _requests_task(source):
        return False
    if _QUESTION_MARK.search(rewrite.prose):
        return _has_answer_appended(source, rewrite)
    return not (_asks(rewrite) or _REQUEST.search(rewrite.words.line) or _commands(rewrite, source))


def has_commentary(source: Reading, rewrite: Reading, may_apologise: bool) -> bool:
    old, new = folded(source.prose), folded(rewrite.prose)
    return (
        any(remark.search(new) and not remark.search(old) for remark in _REMARKS)
        or ("\n\n" in new.strip() and "\n" not in old.strip())
        or (bool(_REFUSAL.search(rewrite.words.line)) and not _declines(source))
        or (not may_apologise and bool(_APOLOGY.search(new)) and not _REGRET.search(old))
    )


def adds_regret(source: str, target: str) -> bool:
    return bool(_REGRET.search(folded(target))) and not _REGRET.search(folded(source))


def _declines(reading: Reading) -> bool:
    """Whether the writer may be refusing something. "Not yet" has no writer in it, and is not."""
    words = reading.words.all
    return not _DECLINES.isdisjoint(words) and not {"i", "we", "can"}.isdisjoint(words)


def _after_openers(words: tuple[str, ...]) -> tuple[str, ...]:
    start = next((index for index, word in enumerate(words) if word not in _OPENERS and word != "please"), len(words))
    return words[start : start + 4]


def _first_word(words: tuple[str, ...]) -> str:
    """The verb, if the words are a command with an object: "list the files", but not "list prices rose"."""
    first, second, *_ = (*_after_openers(words), "", "")
    return first if second in FUNCTION_WORDS and second not in AUXILIARIES and second != "of" else ""


def _requests_task(reading: Reading) -> bool:
    return reading.words.line.startswith(("let me know", "i would like to know", "i want to know", "i wonder"))


def _asks(reading: Reading) -> bool:
    """By its question mark or, in text without end punctuation, by its word order."""
    if _QUESTION_MARK.search(reading.prose):
        return bool(_QUESTION_MARK.search(_TAG.sub("", reading.prose)))
    if reading.prose.rstrip().endswith((".", "!")):
        return False
    first, second, third, *_ = (*_after_openers(reading.words.all), "", "", "")
    if first in QUESTION_WORDS:
        return second in AUXILIARIES or (
            first in ("how", "what", "which")
            and second not in DETERMINERS | SUBJECTS
            and (third in AUXILIARIES or second in ("many", "much"))
        )
    if first in ("do", "have", "had", "be", "been", "being", "was", "were"):
        return second in SUBJECTS - {"it"} and first != "had"
    return (first in AUXILIARIES and (second in SUBJECTS or second in DETERMINERS) and first != "may") or (
        first,
        second,
    ) == ("any", "idea")


def _commands(rewrite: Reading, source: Reading) -> bool:
    """Whether a clause opens with a common verb, or with the one that the source asks for."""
    words = source.words.all
    asked = {words[index + 1] for index, word in enumerate(words[:-1]) if word in ("you", "please")} - FUNCTION_WORDS
    return any(
        first in _COMMANDS or first in asked for clause in rewrite.words.clauses for first in _after_openers(clause)[:1]
    )


def _has_answer_appended(source: Reading, rewrite: Reading) -> bool:
    """Whether a statement with new words follows the question that the source ended with."""
    if split_words(_QUESTION_MARK.split(source.prose)[-1]).content and _QUESTION_MARK.search(source.prose):
        return False
    tail = split_words(_QUESTION_MARK.split(rewrite.prose)[-1])
    new = set(tail.content) - set(source.words.content) - {stem("thanks")}
    if not new or _REQUEST.search(tail.line) or "thank" in tail.all:
        return False
    return len(source.words.clauses) == 1 or len(new) == len(set(tail.content))
