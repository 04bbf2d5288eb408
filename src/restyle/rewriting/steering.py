"""Nudges during decoding: towards or away from copying, and away from what the guards would refuse."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from restyle.decoding.context import Ids
from restyle.decoding.drafting import copied_up_to
from restyle.guards import Fact
from restyle.rewriting.vocabulary import NUMBER, Vocabulary
from restyle.rewriting.writer import Task

IN_PLACE_BONUS = 2.0  # for starting a link, code span or placeholder where the source does
RETRY_BONUS = 3.0  # for starting the next missing fact anywhere, times the number of failed attempts
EARLY_END_PENALTY = 5.0  # for ending while a fact is missing
_INSIDE_NUMBER = re.compile(r"\d[,.:/-]?$")
_WORD_START = re.compile(r" [^\W\d_]")
_MARKED_WORD = re.compile(r"\W+([^\W\d_]+)")


@dataclass(frozen=True, slots=True)
class _Awaited:
    """A fact with only one spelling, so that its absence is plain to see."""

    text: str
    exact: bool
    first_token: int
    unmarked: list[int]  # tokens that would begin it without its marks: "device" for "{device}"

    def is_in(self, written: str) -> bool:
        return self.text in written if self.exact else _bare(self.text) in _bare(written)


class Steering:
    """Edits the logits for one task. `copy_bias` goes to the token that would go on copying `source`."""

    def __init__(self, vocabulary: Vocabulary, task: Task, source: Ids, copy_bias: float) -> None:
        self._vocabulary, self._task, self._source, self._copy_bias = vocabulary, task, source, copy_bias
        self._in_facts: set[int] = set()
        self._literals: list[Ids] = []  # to be finished once begun
        self._exact_starts: set[int] = set()
        self._awaited: list[_Awaited] = []
        for fact in task.facts or ():
            self._note(fact)

    def __call__(self, output: Ids, logits: Tensor) -> None:
        if self._copy_bias or self._exact_starts:
            self._bias_copying(output, logits)
        if not output:
            logits[self._vocabulary.stops] = -math.inf
        if self._task.facts is None:
            return
        if continuations := self._literal_continuations(output):
            kept = logits[continuations].clamp(min=-1e4)
            logits.fill_(-math.inf)[continuations] = kept
            return
        if self._awaited:
            self._ask_for_missing_facts(output, logits)
        if not _INSIDE_NUMBER.search(self._vocabulary.text(output[-2:])):
            logits[self._new_numbers] = -math.inf
        for length in self._vocabulary.avoided_lengths:
            if banned := self._vocabulary.avoided.get(output[len(output) - length :]):
                logits[banned] = -math.inf

    def _note(self, fact: Fact) -> None:
        text, source = self._task.text, self._source
        numbers = [] if fact.exact else list(NUMBER.finditer(text, fact.start, fact.end))
        whole, *digits = self._vocabulary.spans(source, text, [(fact.start, fact.end), *(n.span() for n in numbers)])
        if not whole:
            return
        self._in_facts.update(whole)
        self._literals += [source[span.start : span.stop] for span in ([whole] if fact.exact else digits)]
        first = source[whole.start]
        if fact.exact:
            self._exact_starts.add(whole.start)
            word = _MARKED_WORD.match(fact.text)
            # At first a word that the text also uses by itself is left alone: "my name is {name}".
            is_unmarked = word and (self._task.attempt or text.casefold().count(word[1].casefold()) == 1)
            unmarked = self._vocabulary.word_starts(word[1]) if word and is_unmarked else []
            self._awaited.append(_Awaited(fact.text, True, first, [token for token in unmarked if token != first]))
        elif fact.kind in ("name", "keep"):
            self._awaited.append(_Awaited(fact.text, False, first, []))
        else:  # small numbers and times may be spelled another way
            self._awaited += [_Awaited(n[0], False, first, []) for n in numbers if len(n[0]) > 2 and ":" not in n[0]]

    def _bias_copying(self, output: Ids, logits: Tensor) -> None:
        place = copied_up_to(self._source, output)
        if place is None:
            return
        token = self._source[place]
        # A penalty falls on whole ordinary words only: it must not break up a word, a fact or the text's end.
        if self._copy_bias > 0 or (place not in self._in_facts and _WORD_START.match(self._vocabulary.text([token]))):
            logits[token] += self._copy_bias
        if place in self._exact_starts:
            logits[token] += IN_PLACE_BONUS

    def _ask_for_missing_facts(self, output: Ids, logits: Tensor) -> None:
        written = self._vocabulary.tokenizer.backend_tokenizer.decode(list(output))
        missing = [fact for fact in self._awaited if not fact.is_in(written)]
        if not missing:
            return
        logits[self._vocabulary.stops] -= EARLY_END_PENALTY
        for fact in missing:
            if fact.unmarked:
                logits[fact.first_token] = logits[[fact.first_token, *fact.unmarked]].logsumexp(0)
                logits[fact.unmarked] = -math.inf
        if written[-1:] not in ".!?" and missing[0].first_token != output[-1]:  # never tacked on after the end
            logits[missing[0].first_token] += RETRY_BONUS * self._task.attempt

    def _literal_continuations(self, output: Ids) -> list[int]:
        """Once a link, a placeholder or a number is begun, what follows that beginning anywhere in the source."""
        begun = [
            length
            for literal in self._literals
            if output and output[-1] in literal and not _ends(output, literal)
            for length in range(1, min(len(literal), len(output) + 1))
            if output[-length:] == literal[:length]
        ]
        if not begun:
            return []
        tail, source = output[-max(begun) :], self._source
        ends = _ends(source[:-1], tail)
        if any(end - 1 not in self._in_facts or end not in self._in_facts for end in ends):
            return []  # the same tokens are also a word, or a whole fact, of their own
        if any(tail == literal[-len(tail) :] for literal in self._literals):
            return []
        return sorted({source[end] for end in ends})

    @cached_property
    def _new_numbers(self) -> Tensor:
        starts, own = self._vocabulary.number_starts, self._vocabulary.text(self._source)
        texts = self._vocabulary.texts
        has_number = NUMBER.search(own) is not None
        new = [t for t in starts if t not in self._source and not (has_number and texts[t].strip() in own)]
        return torch.tensor(new, dtype=torch.long)


def _ends(ids: Ids, part: Ids) -> list[int]:
    """Where each occurrence of `part` ends."""
    return [end for end in range(len(part), len(ids) + 1) if ids[end - len(part) : end] == part]


def _bare(text: str) -> str:
    """Without case and punctuation, which a rewrite may change around a fact."""
    return "".join(filter(str.isalnum, text.casefold()))
