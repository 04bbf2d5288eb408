"""What training does to a text before the model reads it."""

import random
import string
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from restyle.autoencoder.processing import MASK_ID
from restyle.autoencoder.training.corpus import Corpus
from restyle.autoencoder.training.vocabulary import spellings

_SMOOTHING = 10  # occurrences credited to every style, so that a rare token says little
_SALIENCE_NOISE = 0.7
_NEIGHBOUR_CHANCE = 0.2
_GAP_CHANCE = 0.15
_MADE_UP_WORDS = 20_000
_ALPHABETS = (
    *[string.ascii_lowercase + "aeiou" * 3] * 5,
    string.digits,
    string.digits * 3 + "$%.,:/-#",
    string.ascii_letters + string.digits + string.punctuation,
    string.ascii_lowercase * 2 + "".join(map(chr, range(0xE0, 0xFD))),
    "".join(map(chr, [*range(0x430, 0x450), *range(0x4E00, 0x9000, 200), *range(0x1F300, 0x1F650, 9)])),
)

Word = tuple[int, ...]


def drop_words(tokens: Sequence[int], chance: float, chooser: random.Random) -> list[int]:
    """The paper's word dropout. The end token stays."""
    return [*(token for token in tokens[:-1] if chooser.random() >= chance), tokens[-1]]


class Noise:
    """`salience` [styles, vocabulary] is the log of how much more a style uses each token than the others do."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        processor = corpus.processor
        texts = spellings(processor.tokenizer)
        self._is_letters = [text[-1].isalnum() or text[-1] in "_'\ufffd" for text in texts]
        self._may_continue = [letters and text[0] != " " for letters, text in zip(self._is_letters, texts, strict=True)]

        counts = np.zeros((len(processor.styles), len(texts)))
        for style, row in enumerate(counts):
            np.add.at(row, list(chain.from_iterable(one.tokens for one in corpus.train if one.style == style)), 1)
        counts *= counts.sum(1).mean() / counts.sum(1, keepdims=True)
        others = (counts.sum(0) - counts) / (len(counts) - 1)
        self.salience = np.log((counts + _SMOOTHING) / (others + _SMOOTHING))
        self._salience = self.salience.tolist()
        self._rarity = ((counts.sum(0) + 1) ** -0.5).tolist()

        chooser = random.Random(seed)
        alphabets = chooser.choices(_ALPHABETS, k=_MADE_UP_WORDS)
        made_up = ["".join(chooser.choices(letters, k=chooser.randint(1, 9))) for letters in alphabets]
        self._made_up = [tuple(ids[:-1]) for ids in processor.token_ids(made_up) if len(ids) <= 9]

    def words(self, tokens: Sequence[int]) -> list[Word]:
        """`tokens` grouped into words and punctuation. The end token is the last group."""
        words: list[Word] = [(tokens[0],)]
        for before, token in pairwise(tokens):
            if self._is_letters[before] and self._may_continue[token]:
                words[-1] += (token,)
            else:
                words.append((token,))
        return words

    def hide_style(self, tokens: Sequence[int], style: int, chooser: random.Random, care: float = 1) -> list[int]:
        """Mask the words most typical of `style`, by a noisy ranking. A mask stands for zero or more words.

        `care` above 1 masks fewer words by chance.
        """
        *words, end = self.words(tokens)
        if not words:
            return [MASK_ID, *end]
        salience = self._salience[style]
        ranks = [
            max(0, *(salience[token] for token in word)) + chooser.gauss(0, _SALIENCE_NOISE / care) for word in words
        ]
        threshold = min(max(ranks), max(ranks) * chooser.uniform(0.35, 1.1))
        hidden = {at for at, rank in enumerate(ranks) if rank >= threshold}
        hidden |= {
            at + side for at in sorted(hidden) for side in (-1, 1) if chooser.random() < _NEIGHBOUR_CHANCE / care
        }
        gap = chooser.randrange(len(words)) if chooser.random() < _GAP_CHANCE else None
        masked: list[int] = []
        for at, word in enumerate(words):
            if (at in hidden or at == gap) and masked[-1:] != [MASK_ID]:
                masked.append(MASK_ID)
            if at not in hidden:
                masked += word
        return [*masked, *end]

    def with_made_up_word(
        self, source: list[int], target: list[int], chooser: random.Random
    ) -> tuple[list[int], list[int]]:
        """Replace a word that both have, more likely a rare one, by one that can only be copied."""
        sides = self.words(source), self.words(target)
        shared = [word for word in sides[0] if word in sides[1] and self._is_letters[word[-1]]]
        if not shared:
            return source, target
        (old,) = chooser.choices(shared, [self._rarity[word[0]] for word in shared])
        new = chooser.choice(self._made_up)
        source, target = ([token for word in side for token in (new if word == old else word)] for side in sides)
        return source, target
