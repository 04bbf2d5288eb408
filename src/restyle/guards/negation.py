"""Whether a rewrite affirms what its source denies, or denies what it affirms.

Counting negations would reject "no idea" -> "unsure". So a reversal needs more: one text has fewer negated clauses, it
has a clause about the same thing as the other's negated one, and no word of negative meaning there makes up for that.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from restyle.guards.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    SUBJECTS,
    is_derived,
    stem,
    word_list,
    word_set,
)
from restyle.guards.reading import Reading

Clause = tuple[str, ...]

NEGATORS = word_set("not no never none nothing nobody nowhere neither nor noone nary")
_FOREIGN_NEGATORS = word_set("no nunca nada pas jamais nicht kein keine nie non não niet geen inte ikke не нет 不 没")
_AUXILIARY, _SUBJECT = "|".join(sorted(AUXILIARIES)), "|".join(sorted(SUBJECTS))
_IDIOM = re.compile(
    r"""\b(?:not\ (?:only|just|to\ mention|hesitate|forget|mind|a\ few)|or\ not?$|if\ not$|why\ not
    |why\ do\ not\ (?:you|we)|no\ (?:doubt|matter|wonder|sooner|(?:later|more|less|fewer)\ than)
    |(?:nothing|none)\ (?:other|short)|(?:can|could)\ not\ (?:wait|help$|agree\ more|thank|be\ \w+er$)
    |in\ no\ time)\b""",
    re.VERBOSE,
)
_INVERTED = re.compile(rf"(?:and |but |so )?(?:{_AUXILIARY}) (?:not (?:{_SUBJECT}|this|that)|(?:{_SUBJECT}) not)\b")
_NEGATING = frozenset(
    stem(word)
    for word in word_set("""
    without hardly barely scarcely scarce rarely seldom few little less least only lack fail failure refuse decline deny
    reject refrain avoid stop cease quit prevent prohibit forbid forbidden ban bar exclude except omit miss absent
    absence doubt doubtful zero unless until till lest instead rather yet ignore neglect disregard forget forgot
    forgotten wrong false off out free against non beyond too hard difficult skip cancel leave spare forbear withhold
    desist void devoid""")
)
# Words whose opposite has no affix: "not late" is "on time", and "closed" is "not open".
_OPPOSED = frozenset(
    stem(word)
    for word in word_set("""
    late early long soon far near close open shut remember lose lost empty full busy asleep awake silent quiet loud same
    different alone stay remain still keep away gone dead die cheap rare common short small big large enough sure clear
    certain true problem worry worries issue trouble biggie idea clue way longer anymore more all always every before
    after cost charge outstanding pending overdue down wait later like love want care nope nah nay""")
)
_NEGATIVE_AFFIX = re.compile(
    r"(?:un(?!der|i[tvofq])|in(?=[a-z]{4})|im(?=[pm])|il(?=l)|ir(?=r)|dis|non)(.{3,})|(.{3,})less"
)
_NOT_NEGATIVE = word_set("""
    invaluable infamous inflammable indeed inform inside income import impart impress improve intend inquire install
    disclose discover display discuss unless""")
_TRANSPARENT = (AUXILIARIES | DETERMINERS | SUBJECTS | NEGATORS) | word_set("""
    to of for in at on with by me him us them thee really even very so too quite ever just all going able get got
    please one actually currently much""")
_YES, _NO = word_set("yes yeah yep yup aye"), word_set("no nope nah nay")


@dataclass(frozen=True, slots=True)
class _Denial:
    clause: Clause
    heads: frozenset[str]  # the stems of the very words that are negated
    frame: Clause  # the subject and auxiliary before the negation


def has_reversed_negation(source: Reading, rewrite: Reading) -> bool:
    if not source.is_english:
        return _FOREIGN_NEGATORS.isdisjoint(source.words.all) != _FOREIGN_NEGATORS.isdisjoint(rewrite.words.all)
    return _affirms(rewrite, source, reworded=True) or _affirms(source, rewrite, reworded=False)


def _affirms(one: Reading, denier: Reading, reworded: bool) -> bool:
    """Whether `one` affirms something that `denier` denies: in the same word or, if `reworded`, in any.

    A rewrite often adds a negation rightly, as in "exempt" -> "does not pay", so there only the same word counts.
    """
    if _NO.intersection(denier.words.all[:1]) and _YES.intersection(one.words.all[:1]):
        return True
    words, others = set(one.words.all), set(denier.words.all)
    new, dropped = words - others, others - words
    negated = _count_negated(one)
    opposites = {_opposite(word) for word in dropped} & new
    if opposites and negated == _count_negated(denier):
        return not any(word in NEGATORS or _may_oppose(word) for word in new)
    denials = [denial for clause in denier.words.clauses if (denial := _denial(clause, "?" in denier.text))]
    if len(denials) <= negated:
        return False
    plain = [clause for clause in one.words.clauses if NEGATORS.isdisjoint(clause)]
    affirmed = {stem(word) for clause in plain for word in _affirmed(clause, new)}
    if any(denial.heads & affirmed for denial in denials):
        return True
    # The negated word was itself reworded. That is a reversal unless either wording may be the other's opposite.
    if not reworded or negated or any(map(_may_oppose, new)):
        return False
    frames = {pair for clause in plain for pair in pairwise(map(_frame_word, clause))}
    return any(
        not any(word in dropped and _may_oppose(word) for word in denial.clause if word not in NEGATORS)
        and (
            denial.frame in frames
            or any(stem(word) in affirmed for word in denial.clause if word not in FUNCTION_WORDS)
        )
        for denial in denials
    )


def _affirmed(clause: Clause, new: set[str]) -> Clause:
    """The words out of reach of a new negative one, which covers all that follows it and the two words before."""
    index = next((index for index, word in enumerate(clause) if word in new and _negates(word)), len(clause) + 2)
    return clause[: max(0, index - 2)]


def _count_negated(reading: Reading) -> int:
    """A lone "no" before more words only announces them."""
    clauses = reading.words.clauses
    return sum(not NEGATORS.isdisjoint(clause) and (clause != ("no",) or len(clauses) == 1) for clause in clauses)


def _negates(word: str) -> bool:
    return stem(word) in _NEGATING or bool(_opposite(word))


def _may_oppose(word: str) -> bool:
    return _negates(word) or stem(word) in _OPPOSED or is_derived(word, word_list("blame"), 1)


def _opposite(word: str) -> str:
    """The word without its negative affix, as "able" for "unable". Empty if it has none."""
    match = word not in _NOT_NEGATIVE and _NEGATIVE_AFFIX.fullmatch(word)
    base = (match[1] or match[2]) if match else ""
    return base if base and is_derived(base, word_list("words")) else ""


def _frame_word(word: str) -> str:
    return "will" if word in ("can", "shall") else word


def _denial(clause: Clause, in_question: bool) -> _Denial | None:
    """What a clause negates. Idioms, and questions such as "won't you sit?", negate nothing."""
    if NEGATORS.isdisjoint(clause) or clause == ("no",):
        return None
    line = " ".join(clause)
    if _IDIOM.search(line) or (in_question and _INVERTED.match(line)):
        return None
    index = next(index for index, word in enumerate(clause) if word in NEGATORS)
    heads = [word for word in clause[index + 1 :] if word not in _TRANSPARENT][:1]
    if index and clause[index] == "not" and (clause[index - 1] not in _TRANSPARENT or not heads):
        heads.append(clause[index - 1])  # "I know not", "it is not"
    return _Denial(clause, frozenset(map(stem, heads)), tuple(map(_frame_word, clause[max(0, index - 2) : index])))
