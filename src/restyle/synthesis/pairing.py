"""Pairs for a style that has none: mined from two corpora, or with one side written by the LLM."""

import random
from collections.abc import Sequence

import numpy as np

from restyle.decoding.contrast import Contrast
from restyle.decoding.loop import Request
from restyle.scorer import StyleScorer
from restyle.synthesis.author import Author, built_in
from restyle.synthesis.cleaning import SPLIT_ABOVE, Pair
from restyle.synthesis.edits import edit_rate
from restyle.synthesis.selection import EmbeddedPairs

NEUTRALISED = 128  # texts that the LLM rewrites plainly
IMAGINED = 48  # sentences that it rewrites into a described style
MINED = 256
MINING_QUERIES = 5_000
MINING_SIMILARITY = 0.75
MIN_SIMILARITY = 0.55
MAX_LENGTH_RATIO = 2.5
MIN_WORDS = 4
_BLOCK = 500
_MARKED_STYLES = ("formal", "shakespearean", "casual", "polite")
_DESCRIBED_STYLES = ("polite", "shakespearean", "concise", "casual", "negative", "formal")
_PLAIN = "Plain, neutral, everyday English"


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
    return [(sources[source], targets[target]) for source, target in reversed(nearest.items())][:MINED]


def neutralise(texts: Sequence[str], author: Author, seed: int, mined: Sequence[Pair] = ()) -> list[Pair]:
    """(plain, text) for a sample of the texts. `mined` pairs show the LLM what the plain side is like."""
    texts = random.Random(seed).sample(texts, len(texts))
    texts = sorted(texts, key=lambda text: len(text.split()) < MIN_WORDS or len(text) > SPLIT_ABOVE)[:NEUTRALISED]
    shown = [(e.source, e.target) for place in (0, 1) for e in (built_in(n).examples[place] for n in _MARKED_STYLES)]
    shown = [(e.target, e.source) for e in built_in("formal").examples[:1]] + shown[1:] + list(mined)
    worked = "".join(f"Original: {styled}\nPlain: {plain}\n\n" for plain, styled in shown)
    instruction = f"Rewrite each text in {_PLAIN}. Keep its meaning, names and numbers, and add nothing."
    requests = [
        _request(author, text, [(instruction, worked, f"Original: {text}\nPlain:")], Contrast()) for text in texts
    ]
    lines = author.write(requests, "Writing plain versions")
    return [(plain, text) for text, (plain, finished) in zip(texts, lines, strict=True) if finished]


def imagine(description: str, author: Author, seed: int) -> list[Pair]:
    """(sentence, rewrite) for varied sentences. Contrast with a request for plain English brings the style out."""
    sentences = [example.source for name in ("shakespearean", "casual") for example in built_in(name).pool]
    sentences = random.Random(seed).sample([s for s in sentences if len(s.split()) >= MIN_WORDS], IMAGINED)
    worked = "".join(
        f"{_asked(style.examples[0].source, style.description)} {style.examples[0].target}\n\n"
        for style in map(built_in, _DESCRIBED_STYLES)
    )
    instruction = "Rewrite each text in the style that is named after it. Keep its meaning, names and numbers."
    requests = [
        _request(author, s, [(instruction, worked, _asked(s, d)) for d in (description, _PLAIN)], Contrast(1, 0, 0.05))
        for s in sentences
    ]
    lines = author.write(requests, "Writing examples")
    return [(sentence, line) for sentence, (line, finished) in zip(sentences, lines, strict=True) if finished]


def faithful(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs whose sides differ, but not much in meaning or length."""
    pairs = [
        (source, target)
        for source, target in dict.fromkeys(pairs)
        if max(len(source), len(target)) <= MAX_LENGTH_RATIO * min(len(source), len(target))
        and edit_rate(source, target) > 0
    ]
    similarity = EmbeddedPairs(pairs).similarity
    return [pair for pair, cosine in zip(pairs, similarity, strict=True) if cosine >= MIN_SIMILARITY]


def _asked(text: str, description: str) -> str:
    return f"Original: {text}\nStyle: {description}\nRewrite:"


def _request(author: Author, text: str, prompts: Sequence[tuple[str, str, str]], contrast: Contrast) -> Request:
    tokens = author.tokens(text)
    return Request([author.context(*prompt) for prompt in prompts], 2 * len(tokens) + 16, contrast, tokens)
