"""What a style's examples say about its rewrites: their length, their manners, and the wording that may leak."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from restyle.errors import RestyleError
from restyle.guards.extent import Extent, measure_extent
from restyle.guards.lexicon import stem, word_list, word_set
from restyle.guards.reading import Reading, read
from restyle.guards.replies import adds_regret

Pairs = tuple[tuple[str, str], ...]

_QUOTE_LENGTH = 5
_QUOTED = re.compile(r"""["“][^"“”]*["”]|(?<!\w)['‘].*?['’](?!\w)""")
# Any rewrite may bring these in, so sharing them with an example is no sign of a leak.
_EVERYDAY = word_set("""
    please thanks thank tell know let like want need make get go come give take see think say good great well time
    day new old long way thing people work help use explain right today little lot ask sorry keep find feel""")


class Examples:
    def __init__(self, pairs: Pairs) -> None:
        readings = [(read(source), read(target)) for source, target in pairs]
        self.extent: Extent = measure_extent(readings)
        self.may_apologise = any(adds_regret(source, target) for source, target in pairs)
        self._topics: dict[str, list[int]] = defaultdict(list)  # a word on both sides is content, not style
        self._wording: dict[str, list[int]] = defaultdict(list)
        self._vocabularies = [frozenset(source.words.all + target.words.all) for source, target in readings]
        self._contents = [frozenset(source.words.content + target.words.content) for source, target in readings]
        self._lines = {side.words.line: index for index, pair in enumerate(readings) for side in pair}
        everyday = set(map(stem, _EVERYDAY | word_list("informal")))
        self._phrases = {
            phrase: index for index, pair in enumerate(readings) for side in pair for phrase in _phrases(side)
        }
        for index, (source, target) in enumerate(readings):
            for word in set(source.words.content) & set(target.words.content) - everyday:
                self._topics[word].append(index)
            for word in self._contents[index] - everyday:
                self._wording[word].append(index)

    def have_leaked(self, source: Reading, rewrite: Reading) -> bool:
        old = set(source.words.content)
        new = set(rewrite.words.content) - old
        copied = self._lines.get(rewrite.words.line)
        if copied is not None and new and self._vocabularies[copied].isdisjoint(source.words.all):
            return True
        topics = Counter(index for word in new for index in self._topics.get(word, ()))
        wording = Counter(index for word in new for index in self._wording.get(word, ()))
        quoted = {self._phrases[phrase] for phrase in _phrases(rewrite) - _phrases(source) if phrase in self._phrases}
        is_bare = len(source.words.all) <= 3 and len(new) > len(old)  # so short a source gives no reason for a topic
        for index, count in wording.items():
            is_like_source = 2 * len(old & self._contents[index]) > len(old)
            if not is_like_source and count + topics[index] >= (2 if is_bare or index in quoted else 4):
                return True
        return False


def _phrases(reading: Reading, length: int = 4) -> set[tuple[str, ...]]:
    words = reading.words.all
    return {words[start : start + length] for start in range(len(words) - length + 1)}


def quotes_notes(source: Reading, rewrite: Reading, notes: tuple[str, ...]) -> bool:
    """Whether the rewrite repeats what the prompt says about rewriting."""
    return not _note_phrases(notes).isdisjoint(_phrases(rewrite, _QUOTE_LENGTH) - _phrases(source, _QUOTE_LENGTH))


@lru_cache(maxsize=64)
def _note_phrases(notes: tuple[str, ...]) -> frozenset[tuple[str, ...]]:
    """Not those in quotation marks: there, notes name the very wording that the style wants."""
    parts = (part for note in notes for part in _QUOTED.split(note))
    return frozenset(phrase for part in parts for phrase in _phrases(read(part), _QUOTE_LENGTH))


def as_pairs(pairs: Iterable[Sequence[str]]) -> Pairs:
    checked = []
    for pair in pairs:
        match pair:
            case (str(source), str(target)):
                checked.append((source, target))
            case _:
                raise RestyleError(f"An example is a (source, target) pair of strings, not {pair!r:.80}.")
    return tuple(checked)


@lru_cache(maxsize=64)
def study(pairs: Pairs) -> Examples:
    return Examples(pairs)
