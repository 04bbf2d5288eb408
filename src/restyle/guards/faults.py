"""Every check on a rewrite, in one call."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum, auto

from restyle.guards.examples import as_pairs, quotes_notes, study
from restyle.guards.extent import has_repetition, is_cut_short, is_too_long
from restyle.guards.facts import has_invented_fact, has_lost_fact
from restyle.guards.language import has_changed_language
from restyle.guards.negation import has_reversed_negation
from restyle.guards.reading import read
from restyle.guards.replies import has_commentary, is_answered
from restyle.guards.roles import has_swapped_roles
from restyle.guards.rules import NO_RULES, HouseRules


class Fault(StrEnum):
    LOST_FACT = auto()
    INVENTED_FACT = auto()
    NEGATION = auto()
    SWAPPED = auto()
    ANSWERED = auto()
    COMMENTARY = auto()
    LEAKED = auto()
    CUT_SHORT = auto()
    TOO_LONG = auto()
    REPETITION = auto()
    LANGUAGE = auto()
    AVOIDED_WORD = auto()
    EMPTY = auto()


def check(
    source: str,
    rewrite: str,
    *,
    rules: HouseRules = NO_RULES,
    protected: Collection[str] = (),
    changes_polarity: bool = False,
    examples: Iterable[Sequence[str]] = (),
    notes: Iterable[str] = (),
) -> tuple[str, ...]:
    """The rewrite's faults in `Fault`'s order, and none for a good one.

    `examples` are the prompt's (source, target) pairs, and `notes` their analyses.
    Either text may be given before or after `rules.apply`.
    """
    old, new = read(source), read(rewrite)
    if (source.strip() and not rewrite.strip()) or (old.words.all and not new.words.all):
        return (Fault.EMPTY,)
    if rules.replace:
        old, new = read(rules.apply(source, protected)), read(rules.apply(rewrite, protected))
    style = study(as_pairs(examples))
    found = {
        Fault.LOST_FACT: has_lost_fact(old, new, rules, protected),
        Fault.INVENTED_FACT: has_invented_fact(old, new),
        Fault.NEGATION: not changes_polarity and old.is_english == new.is_english and has_reversed_negation(old, new),
        Fault.SWAPPED: has_swapped_roles(old, new),
        Fault.ANSWERED: is_answered(old, new),
        Fault.COMMENTARY: has_commentary(old, new, style.may_apologise),
        Fault.LEAKED: style.have_leaked(old, new) or quotes_notes(old, new, tuple(notes)),
        Fault.CUT_SHORT: is_cut_short(old, new, style.extent),
        Fault.TOO_LONG: is_too_long(old, new, style.extent),
        Fault.REPETITION: has_repetition(old, new),
        Fault.LANGUAGE: has_changed_language(old, new),
    }
    faults = [fault for fault, is_found in found.items() if is_found and old.text != new.text]
    return (*faults, Fault.AVOIDED_WORD) if rules.find_avoided(new.text, protected) else tuple(faults)
