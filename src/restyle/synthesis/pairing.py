"""Pairs for a style that has none: mined from two corpora, or with one side written by the LLM."""

import random
import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from restyle.decoding.contrast import Contrast
from restyle.decoding.request import Request
from restyle.guards import check, infer_changes_polarity
from restyle.scorer import StyleScorer
from restyle.style import Example, Style
from restyle.synthesis.author import Author, built_in
from restyle.synthesis.cleaning import SPLIT_ABOVE, Pair
from restyle.synthesis.edits import edit_rate
from restyle.synthesis.selection import EmbeddedPairs

NEUTRALISED = 96  # texts that the LLM rewrites plainly
IMAGINED = 48  # sentences that it rewrites into a described style
MINED = 256
MINING_QUERIES = 5_000
MINING_SIMILARITY = 0.7
MINING_EDIT_RATE = 0.45  # neighbours that share fewer words share a topic or a name, but not what they say
MIN_SIMILARITY = 0.55
MAX_LENGTH_RATIO = 2.5
MIN_WORDS = 4
_BLOCK = 500
_TARGET_IS_STYLED = {"shakespearean": True, "simple": False, "casual": True, "concise": False, "polite": True}
_DESCRIBED_STYLES = ("polite", "shakespearean", "concise", "casual", "negative", "formal")
_PLAIN = "plain, neutral, everyday English"


def mine(sources: Sequence[str], targets: Sequence[str], vectors: np.ndarray, scorer: StyleScorer) -> list[Pair]:
    """Near neighbours across the two corpora, nearest first. `vectors` are the sources' and then the targets'."""
    scores = scorer.probabilities([*sources, *targets], vectors=vectors)
    plain = np.flatnonzero(scores[: len(sources)] < 0.5)
    styled = [row for row in np.argsort(-scores[len(sources) :], stable=True) if len(targets[row].split()) >= MIN_WORDS]
    styled, source_vectors = styled[:MINING_QUERIES], vectors[plain]
    found: list[tuple[float, int, int]] = []
    for start in range(0, len(styled) if len(plain) else 0, _BLOCK):
        rows = np.array(styled[start : start + _BLOCK])
        cosines = vectors[len(sources) + rows] @ source_vectors.T
        found += zip(cosines.max(1), plain[cosines.argmax(1)], rows, strict=True)
    nearest = {source: target for cosine, source, target in sorted(found) if cosine >= MINING_SIMILARITY}
    pairs = ((sources[source], targets[target]) for source, target in reversed(nearest.items()))
    return [pair for pair in pairs if edit_rate(*pair) <= MINING_EDIT_RATE][:MINED]


def neutralise(texts: Sequence[str], author: Author, seed: int, mined: Sequence[Pair] = ()) -> list[Pair]:
    """(plain, text) for a sample of the texts. `mined` pairs show the LLM what the plain side is like."""
    texts = random.Random(seed).sample(texts, len(texts))
    texts = sorted(texts, key=lambda text: len(text.split()) < MIN_WORDS or len(text) > SPLIT_ABOVE)[:NEUTRALISED]
    shown = [
        (example.target, example.source) if is_styled else (example.source, example.target)
        for place in (0, 1)
        for name, is_styled in _TARGET_IS_STYLED.items()
        for example in [built_in(name).examples[place]]
    ]
    plain = Style(
        "plain",
        f"Rewrite the text in {_PLAIN}. Keep its meaning, names and numbers, and add nothing.",
        label="Plain",
        examples=tuple(Example(*pair) for pair in (*shown, *(pair[::-1] for pair in mined))),
        alpha=0.3,
        beta=0.0,
        copy_bias=-1.0,
        changes_polarity=infer_changes_polarity(mined),
    )
    return list(zip(author.rewrite(plain, texts, progress=None), texts, strict=True))


def imagine(description: str, author: Author, seed: int) -> list[Pair]:
    """(sentence, rewrite) for varied sentences. Contrast with a request for plain English brings the style out."""
    sentences = [e.source for e in built_in("shakespearean").pool] + [e.target for e in built_in("simple").pool]
    sentences = random.Random(seed).sample([s for s in sentences if len(s.split()) >= MIN_WORDS], IMAGINED)
    worked = "".join(
        f"{_asked(style.examples[0].source, style.description)} {style.examples[0].target}\n\n"
        for style in map(built_in, _DESCRIBED_STYLES)
    )
    instruction = "Rewrite each text in the style that is named above it. Keep its meaning, names and numbers."
    requests = []
    for sentence in sentences:
        contexts = [author.context(instruction, worked, _asked(sentence, style)) for style in (description, _PLAIN)]
        tokens = author.tokens(sentence)
        requests.append(Request(contexts, 2 * len(tokens) + 16, Contrast(alpha=0.7, plausibility=0.05), tokens))
    lines = author.write(requests, "Writing examples")
    return [
        (sentence, line)
        for sentence, (line, finished) in zip(sentences, lines, strict=True)
        if finished and not echoes(line, description)
    ]


def echoes(line: str, description: str) -> bool:
    """Whether the line repeats a short description, or three words running of a longer one."""
    wanted, written = (re.findall(r"\w+", text.casefold()) for text in (description, line))
    return SequenceMatcher(None, wanted, written, autojunk=False).find_longest_match().size >= min(3, len(wanted))


def faithful(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose sides differ, but not much in meaning or length, and pass the guards."""
    pairs = [
        (source, target)
        for source, target in dict.fromkeys(pairs)
        if max(len(source), len(target)) <= MAX_LENGTH_RATIO * min(len(source), len(target))
        and edit_rate(source, target) > 0
        and ("?" in source) == ("?" in target)
        and not check(source, target, changes_polarity=True)
    ]
    similarity = EmbeddedPairs(pairs).similarity
    return [pair for pair, cosine in zip(pairs, similarity, strict=True) if cosine >= MIN_SIMILARITY]


def _asked(text: str, description: str) -> str:
    return f"Style: {description}\nOriginal: {text}\nRewrite:"
