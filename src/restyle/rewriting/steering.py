"""Nudges during decoding: towards or away from copying, and away from what the guards would refuse."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from restyle.chat import line_end_ids, token_texts
from restyle.decoding.context import Ids
from restyle.decoding.drafting import copied_up_to
from restyle.guards import Fact, HouseRules

EXACT_FACT_BONUS = 2.0  # for starting a link, code span or placeholder where the source does
EARLY_END_PENALTY = 5.0  # for ending while a fact is missing
_NUMBER = re.compile(r"\d(?:[\d,.:/-]*\d)?")
_INSIDE_NUMBER = re.compile(r"\d[,.:/-]?$")
_WORD_START = re.compile(r" [^\W\d_]")


class Vocabulary:
    """The kinds of token that steering tells apart, for one tokenizer and one set of house rules."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, rules: HouseRules) -> None:
        self.tokenizer = tokenizer
        self.texts = token_texts(tokenizer)
        self.stops = torch.tensor(sorted(line_end_ids(tokenizer)))
        forms = {f" {form}" for term in rules.avoid for form in (term, term.lower(), term.capitalize())}
        self.avoided: dict[Ids, list[int]] = {}  # the last tokens of avoided terms, by the tokens before them
        for form in forms:
            *start, last = tokenizer.encode(form, add_special_tokens=False)
            self.avoided.setdefault(tuple(start), []).append(last)
        self.avoided_lengths = {len(start) for start in self.avoided}

    @cached_property
    def number_starts(self) -> list[int]:
        """With the lone space, which many tokenizers put before a digit."""
        return [token for token, text in enumerate(self.texts) if text == " " or _NUMBER.match(text.lstrip(" "))]

    def text(self, ids: Sequence[int]) -> str:
        return "".join(self.texts[token] for token in ids if token < len(self.texts))

    def spans(self, source: Ids, text: str, spans: Sequence[tuple[int, int]]) -> list[range]:
        """The tokens of `source`, which spells `text`, that each span of characters covers."""
        if not spans:
            return []
        if self.text(source).startswith(f" {text}"):
            ends = [-1]
            for token in source:
                ends.append(ends[-1] + len(self.texts[token]))
        else:  # some characters take several tokens
            decode = self.tokenizer.backend_tokenizer.decode_batch
            heads = decode([list(source[:end]) for end in range(len(source) + 1)])
            ends = [len(head.removeprefix(" ").rstrip("\ufffd")) for head in heads]
        places = range(len(source))
        covered = ([place for place in places if ends[place + 1] > start and ends[place] < end] for start, end in spans)
        return [range(tokens[0], tokens[-1] + 1) for tokens in covered if tokens]


class Steering:
    """Edits the logits for one text. `copy_bias` goes to the token that would go on copying `source`."""

    def __init__(
        self, vocabulary: Vocabulary, text: str, source: Ids, facts: Sequence[Fact] | None, copy_bias: float
    ) -> None:
        self._vocabulary, self._source, self._copy_bias = vocabulary, source, copy_bias
        self._guarded = facts is not None
        facts = facts or ()
        self._in_facts = self._places(text, facts)
        self._in_exact_facts = self._places(text, [fact for fact in facts if fact.exact])
        numbers = [number for f in facts if not f.exact for number in _NUMBER.finditer(text, f.start, f.end)]
        literals = [(fact.start, fact.end) for fact in facts if fact.exact] + [number.span() for number in numbers]
        self._literals = [source[span.start : span.stop] for span in vocabulary.spans(source, text, literals)]
        # Dates and small numbers are left out, since they may be spelled another way.
        self._awaited = [_bare(fact.text) for fact in facts if fact.exact or fact.kind == "name"]
        self._awaited += [_bare(number[0]) for number in numbers if len(number[0]) > 2 and ":" not in number[0]]

    def _places(self, text: str, facts: Sequence[Fact]) -> set[int]:
        spans = self._vocabulary.spans(self._source, text, [(fact.start, fact.end) for fact in facts])
        return {place for span in spans for place in span}

    def __call__(self, output: Ids, logits: Tensor) -> None:
        if self._copy_bias or self._in_exact_facts:
            self._bias_copying(output, logits)
        if not output:
            logits[self._vocabulary.stops] = -math.inf
        if not self._guarded:
            return
        if continuations := self._literal_continuations(output):
            kept = logits[continuations].clamp(min=-1e4)
            logits.fill_(-math.inf)[continuations] = kept
            return
        if self._awaited:
            written = _bare(self._vocabulary.tokenizer.backend_tokenizer.decode(list(output)))
            if not all(fact in written for fact in self._awaited):
                logits[self._vocabulary.stops] -= EARLY_END_PENALTY
        if not _INSIDE_NUMBER.search(self._vocabulary.text(output[-2:])):
            logits[self._new_numbers] = -math.inf
        for length in self._vocabulary.avoided_lengths:
            if banned := self._vocabulary.avoided.get(output[len(output) - length :]):
                logits[banned] = -math.inf

    def _bias_copying(self, output: Ids, logits: Tensor) -> None:
        place = copied_up_to(self._source, output)
        if place is None:
            return
        token = self._source[place]
        # A penalty falls on whole ordinary words only: it must not break up a word, a fact or the text's end.
        if self._copy_bias > 0 or (place not in self._in_facts and _WORD_START.match(self._vocabulary.text([token]))):
            logits[token] += self._copy_bias
        if place in self._in_exact_facts and place - 1 not in self._in_exact_facts:
            logits[token] += EXACT_FACT_BONUS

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
        has_number = _NUMBER.search(own) is not None
        new = [t for t in starts if t not in self._source and not (has_number and texts[t].strip() in own)]
        return torch.tensor(new, dtype=torch.long)


def _ends(ids: Ids, part: Ids) -> list[int]:
    """Where each occurrence of `part` ends."""
    return [end for end in range(len(part), len(ids) + 1) if ids[end - len(part) : end] == part]


def _bare(text: str) -> str:
    """Without case and punctuation, which a rewrite may change around a fact."""
    return "".join(filter(str.isalnum, text.casefold()))
