"""What steering needs to know about a tokenizer's tokens."""

import re
from collections.abc import Sequence
from functools import cached_property

import torch
from transformers import PreTrainedTokenizerBase

from restyle.chat import line_end_ids, token_texts
from restyle.decoding.context import Ids
from restyle.guards import HouseRules

NUMBER = re.compile(r"\d(?:[\d,.:/-]*\d)?")


class Vocabulary:
    """The kinds of token that steering tells apart, for one tokenizer and one set of house rules."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, rules: HouseRules, width: int) -> None:
        """`width` is the number of logits: a tokenizer may have tokens that its model lacks."""
        self.tokenizer = tokenizer
        self.texts = token_texts(tokenizer)[:width]
        self.stops = torch.tensor([token for token in line_end_ids(tokenizer) if token < width], dtype=torch.long)
        forms = {f" {form}" for term in rules.avoid for form in (term, term.lower(), term.capitalize())}
        self.avoided: dict[Ids, list[int]] = {}  # the last tokens of avoided terms, by the tokens before them
        for form in forms:
            *start, last = tokenizer.encode(form, add_special_tokens=False)
            self.avoided.setdefault(tuple(start), []).append(last)
        self.avoided_lengths = {len(start) for start in self.avoided}

    @cached_property
    def number_starts(self) -> list[int]:
        """With the lone space, which many tokenizers put before a digit."""
        return [token for token, text in enumerate(self.texts) if text == " " or NUMBER.match(text.lstrip(" "))]

    def text(self, ids: Sequence[int]) -> str:
        return "".join(self.texts[token] for token in ids if token < len(self.texts))

    def spans(self, source: Ids, text: str, spans: Sequence[tuple[int, int]]) -> list[range]:
        """The tokens of `source`, which spells `text`, that each span of characters covers."""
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
        return [range(tokens[0], tokens[-1] + 1) if tokens else range(0) for tokens in covered]

    def word_starts(self, word: str) -> list[int]:
        """The first token of `word`, with and without a capital, after a space."""
        forms = {f" {word}", f" {word.lower()}", f" {word.capitalize()}"}
        return [self.tokenizer.encode(form, add_special_tokens=False)[0] for form in sorted(forms)]
