"""Whether a rewrite affirms what its source denies, or denies what it affirms.

Counting negations would reject "no idea" -> "unsure". So a reversal needs evidence: one text has fewer negated clauses,
no word of negative meaning makes up for that, and it affirms the very word that the other negates.
"""

import re
from collections.abc import Iterator

from restyle.guards.lexicon import AUXILIARIES, DETERMINERS, SUBJECTS, is_derived, stem, word_list, word_set
from restyle.guards.reading import Reading

NEGATORS = word_set("not no never none nothing nobody nowhere neither nor noone")
_FOREIGN_NEGATORS = word_set("no nunca nada pas jamais nicht kein keine nie non não niet geen inte ikke не нет 不 没")
_AUXILIARY, _SUBJECT = "|".join(sorted(AUXILIARIES)), "|".join(sorted(SUBJECTS))
_IDIOM = re.compile(
    rf"""\b(?:not\ (?:only|just|to\ mention|hesitate|forget|mind|a\ few)|or\ not?$|if\ not$|why\ not|why\ do\ not\ (?:you|we)
    |no\ (?:doubt|matter|wonder|sooner|(?:later|more|less|fewer)\ than)|(?:nothing|none)\ (?:but|other|short)
    |(?:can|could)\ not\ (?:wait|help\ but|but|agree\ more|thank|be\ \w+er$)|in\ no\ time|not\ \w+\ but)\b""",
    re.VERBOSE,
)
_INVERTED = re.compile(rf"(?:and |but |so )?(?:{_AUXILIARY}) (?:not (?:{_SUBJECT}|this|that)|(?:{_SUBJECT}) not)\b")
_NEGATIVE_MEANING = frozenset(
    map(
        stem,
        word_set("""
        without hardly barely scarcely scarce rarely seldom few little less least only lack fail failure refuse decline
        deny denied reject refrain avoid stop cease quit prevent prohibit forbid forbidden ban bar exclude except omit
        miss absent absence doubt doubtful zero unless until till lest instead rather yet still remain ignore neglect
        disregard forget forgot forgotten lose lost wrong false off out away empty free hate against nope nah nay
        non beyond far too hard difficult skip cancel regret sorry afraid poor bad broken outstanding pending overdue
        keep leave spare forbear withhold desist void devoid"""),
    )
)
_NEGATIVE_AFFIX = re.compile(
    r"(?:un(?!der|i[tvofq])|in(?=[a-z]{4})|im(?=[pm])|il(?=l)|ir(?=r)|dis|non|mis)(.{3,})|(.{3,})less"
)
_NOT_NEGATIVE = word_set(
    "invaluable inflammable indeed inform inside income import impart impress improve intend disclose discover display unto until unless"
)
_TRANSPARENT = (
    AUXILIARIES
    | DETERMINERS
    | SUBJECTS
    | NEGATORS
    | word_set("""
    to of for in at on with by me him us them thee really even very so too quite ever just that all going able get got
    please one actually currently longer more much""")
)
_REFUSAL = re.compile(r"\b(i|we) (?:(?:can|will|shall) not|(?:am|are|(?:will|shall) be) unable)\b")
_CONSENT = re.compile(
    r"\b(i|we) (?:can|(?:am|are|(?:will|shall) be) (?:able|happy|glad|pleased|delighted)|will (?:attend|come|be there))\b"
)
_YES, _NO = word_set("yes yeah yep yup aye"), word_set("no nope nah nay")


def has_reversed_negation(source: Reading, rewrite: Reading) -> bool:
    if not source.is_english:
        return _FOREIGN_NEGATORS.isdisjoint(source.words.all) != _FOREIGN_NEGATORS.isdisjoint(rewrite.words.all)
    return _affirms(rewrite, source) or _affirms(source, rewrite)


def _affirms(one: Reading, denier: Reading) -> bool:
    """Whether `one` affirms something that `denier` denies."""
    words, others = set(one.words.all), set(denier.words.all)
    if _NO.intersection(denier.words.all[:1]) and _YES.intersection(one.words.all[:1]):
        return True
    affirmed = {stem(word) for clause in one.words.clauses if NEGATORS.isdisjoint(clause) for word in clause}
    denials = list(filter(None, (_denied(clause, "?" in denier.text) for clause in denier.words.clauses)))
    opposites = {base for word in others - words if (base := _opposite(word)) and base in words - others}
    if opposites and _count_negated(one) == _count_negated(denier):
        return True
    if len(denials) <= _count_negated(one) + _count_implied(words - others):
        return False
    if any(stem(word) in affirmed for denial in denials for word in denial):
        return True
    refusal, consent = _REFUSAL.search(denier.words.line), _CONSENT.search(one.words.line)
    return bool(refusal and consent and refusal[1] == consent[1] and not _count_negated(one))


def _count_negated(reading: Reading) -> int:
    return sum(not NEGATORS.isdisjoint(clause) for clause in reading.words.clauses)


def _count_implied(new_words: set[str]) -> int:
    return sum(stem(word) in _NEGATIVE_MEANING or bool(_opposite(word)) for word in new_words)


def _opposite(word: str) -> str:
    """ "able" for "unable", and "" for a word with no negative affix."""
    match = word not in _NOT_NEGATIVE and _NEGATIVE_AFFIX.fullmatch(word)
    base = (match[1] or match[2]) if match else ""
    return base if base and is_derived(base, word_list("words")) else ""


def _denied(clause: tuple[str, ...], in_question: bool) -> list[str]:
    """The words that a clause negates. Idioms, and questions such as "won't you sit?", negate nothing."""
    if NEGATORS.isdisjoint(clause):
        return []
    line = " ".join(clause)
    if _IDIOM.search(line) or (in_question and _INVERTED.match(line)):
        return []
    return list(_heads(clause))


def _heads(clause: tuple[str, ...]) -> Iterator[str]:
    index = next(index for index, word in enumerate(clause) if word in NEGATORS)
    before = clause[index - 1] if index else ""
    head = next((word for word in clause[index + 1 :] if word not in _TRANSPARENT), "")
    if head:
        yield head
    if before and clause[index] == "not" and (before not in _TRANSPARENT or not head):  # "I know not", "it is not"
        yield before
