"""The three ways to learn a style. Each gets pairs, and then runs the paper's synthesis on them."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from restyle.embedding import load_embedder
from restyle.errors import RestyleError
from restyle.guards import infer_changes_polarity
from restyle.scorer import StyleScorer
from restyle.style import Example, Style
from restyle.synthesis import pairing
from restyle.synthesis.analysis import analyse
from restyle.synthesis.author import Author
from restyle.synthesis.calibration import calibrate
from restyle.synthesis.cleaning import MIN_USABLE, Pair, clean_pairs, clean_texts, held_out_order
from restyle.synthesis.edits import mean_edit_rate
from restyle.synthesis.negative import negative_sample
from restyle.synthesis.selection import EmbeddedPairs, Selection, select
from restyle.synthesis.settings import Settings

HELD_OUT = 64  # pairs, and at most a quarter of them, that neither the prompt nor the scorer sees
CALIBRATION_TEXTS = 24
MEASURED_PAIRS = 1_000
SHOWN_MINED = 4


@dataclass(frozen=True)
class Learned:
    """`notes` say what was read, left out and set, one line each."""

    style: Style
    notes: tuple[str, ...]
    selection: Selection | None = field(default=None, repr=False)


def learn_from_pairs(pairs: Iterable[Any], model: Any = None, *, tokenizer: Any = None, **options: Any) -> Learned:
    settings = Settings.of(**options)
    cleaned = clean_pairs(pairs, settings.seed).require(max(MIN_USABLE, settings.examples))
    author = _author(model, tokenizer, settings)
    return _synthesise(cleaned.items, author, settings, [str(cleaned)], "Examples chosen from the user's pairs")


def learn_from_texts(
    target_texts: Iterable[str],
    source_texts: Iterable[str] | None = None,
    model: Any = None,
    *,
    tokenizer: Any = None,
    **options: Any,
) -> Learned:
    settings = Settings.of(**options)
    targets = clean_texts(target_texts, "texts", settings.seed).require(max(MIN_USABLE, settings.examples))
    sources = None if source_texts is None else clean_texts(source_texts, "source texts", settings.seed)
    notes = [str(targets), *([str(sources.require(MIN_USABLE))] if sources else [])]
    if sources and set(sources.items) == set(targets.items):
        raise RestyleError("The texts and the source texts are the same. Give source texts that lack the style.")
    author = _author(model, tokenizer, settings)

    scorer, mined = None, []
    if sources:
        vectors = load_embedder("sentence").embed([*sources.items, *targets.items]).numpy()
        scorer = StyleScorer.fit(sources.items, targets.items, vectors=vectors)
        mined = pairing.faithful(pairing.mine(sources.items, targets.items, vectors, scorer))
    written = pairing.neutralise(targets.items, author, settings.seed, _clearest(mined, scorer))
    pairs = list(dict.fromkeys([*mined, *pairing.faithful(written)]))
    notes.append(f"Made {len(pairs):,} pairs: {len(mined):,} mined, the rest with a model-written plain side.")
    if len(pairs) < 2:
        raise RestyleError(
            f"{author.name} found no plainer way to say these texts, so there is no style to learn. "
            "Give more texts, source texts or pairs, or use a larger model."
        )
    origin = f"Examples made from the user's texts, their sources {'mined or ' * bool(mined)}model-written"
    return _synthesise(pairs, author, settings, notes, origin, scorer)


def learn_from_description(description: str, model: Any = None, *, tokenizer: Any = None, **options: Any) -> Learned:
    if not isinstance(description, str) or not any(map(str.isalpha, description)):
        raise RestyleError(f'Describe the style in words, such as "like a ship\'s log", not {description!r:.60}.')
    # The pairs are the model's own, so there is no edit rate to match.
    settings = replace(Settings.of(**options), description=description, calibrate=False)
    author = _author(model, tokenizer, settings)
    style = settings.blank_style()
    pairs = pairing.faithful(pairing.imagine(style.description, author, settings.seed))
    notes = [f"{author.name} wrote {pairing.IMAGINED} examples; {len(pairs)} changed the wording and kept the meaning."]
    if not pairs:
        style = replace(style, negative=negative_sample(style, settings.negative, settings.seed))
        return Learned(style, (*notes, "The style has its description only. A larger model may do better."))
    learned = _synthesise(pairs, author, settings, notes, "Examples model-written from a description")
    # None of this is the user's text, so the other pairs can stay, for `tune`.
    pool = tuple(Example(*pair) for pair in pairs if not _shows(learned.style, pair))
    return replace(learned, style=replace(learned.style, pool=pool))


def _author(model: Any, tokenizer: Any, settings: Settings) -> Author:
    load_embedder(settings.embedder)  # first, so that a missing spaCy pipeline costs no model download
    return Author(model, tokenizer)


def _shows(style: Style, pair: Pair) -> bool:
    return any((example.source, example.target) == pair for example in style.examples)


def _clearest(pairs: Sequence[Pair], scorer: StyleScorer | None) -> list[Pair]:
    if not (pairs and scorer):
        return []
    return [pairs[row] for row in EmbeddedPairs(pairs).clarity(scorer).argsort()[-SHOWN_MINED:]]


def split_held_out(pairs: Sequence[Pair], examples: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs to learn from, and some others with sources of their own."""
    order = held_out_order([source for source, _ in pairs])
    held = [pairs[row] for row in order[: max(0, min(HELD_OUT, len(order) // 4, len(order) - examples))]]
    held_sources = {source for source, _ in held}
    return [pair for pair in pairs if pair[0] not in held_sources], held


def _synthesise(
    pairs: Sequence[Pair],
    author: Author,
    settings: Settings,
    notes: list[str],
    origin: str,
    scorer: StyleScorer | None = None,
) -> Learned:
    embedded = EmbeddedPairs(split_held_out(pairs, settings.examples)[0])
    scorer = scorer or embedded.fit_scorer()
    selection = select(embedded, scorer, settings)
    chosen = [embedded.pairs[row] for row in selection.rows]
    style = replace(
        settings.blank_style(),
        examples=tuple(analyse(chosen, author) if settings.analyse else (Example(*pair) for pair in chosen)),
        provenance=f"{origin}. Learned with {author.name}{', which wrote the analyses' * settings.analyse}.",
        learned_scorer=scorer,
    )
    style = replace(style, negative=negative_sample(style, settings.negative, settings.seed))
    measured = random.Random(settings.seed).sample(pairs, min(len(pairs), MEASURED_PAIRS))
    if settings.changes_polarity is None and infer_changes_polarity(measured):
        style = replace(style, changes_polarity=True)
        notes.append("The pairs reverse sentiment or negation, so rewrites may too.")
    shown = {source for source, _ in chosen}
    trial = [pairs[row] for row in held_out_order([source for source, _ in pairs]) if pairs[row][0] not in shown]
    if settings.calibrate and trial:
        wanted = mean_edit_rate(measured)
        style, reached = calibrate(style, [source for source, _ in trial[:CALIBRATION_TEXTS]], wanted, author)
        notes.append(
            f"The pairs change {wanted:.0%} of their words, and the style {reached:.0%} "
            f"(copy_bias {style.copy_bias:g}, alpha {style.alpha:g})."
        )
    return Learned(style, tuple(notes), selection)
