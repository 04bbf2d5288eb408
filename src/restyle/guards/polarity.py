"""Whether a style's examples reverse the sentiment or the truth of their sources."""

from collections.abc import Iterable, Sequence

from restyle.guards.examples import as_pairs
from restyle.guards.lexicon import is_derived, word_list
from restyle.guards.negation import NEGATORS, has_reversed_negation
from restyle.guards.reading import Reading, read

_MOST_PAIRS = 1000
_LEAST_SHARE = 0.25


def infer_changes_polarity(pairs: Iterable[Sequence[str]]) -> bool:
    """True if a quarter of the pairs turn praise into blame or the reverse, or reverse a negation."""
    checked = as_pairs(pairs)
    sample = checked[:: len(checked) // _MOST_PAIRS + 1]
    return bool(sample) and sum(_flip(read(source), read(target)) for source, target in sample) >= _LEAST_SHARE * len(
        sample
    )


def _flip(source: Reading, target: Reading) -> float:
    """Dropping an insult is no flip. Gaining a sentiment counts for little, since courtesy does that too."""
    old, new = _opinions(source), _opinions(target)
    lost, gained = (sum(sign for _, sign in opinions) for opinions in (old - new, new - old))
    if lost * gained < 0 or has_reversed_negation(source, target):
        return 1.0
    return 0.2 if gained and not lost else 0.0


def _opinions(reading: Reading) -> set[tuple[str, int]]:
    opinions = set()
    for clause in reading.words.clauses:
        negated = False
        for word in clause:
            negated = negated or word in NEGATORS
            if sign := is_derived(word, word_list("praise"), 1) - is_derived(word, word_list("blame"), 1):
                opinions.add((word, -sign if negated else sign))
    return opinions
