"""`score`: from a system's outputs to its metrics."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import sacrebleu

from restyle import __version__
from restyle.errors import RestyleError
from restyle.metrics import overlap, similarity
from restyle.metrics.accuracy import load_panel, style_hits
from restyle.metrics.reuse import load_once
from restyle.metrics.rows import Rows, is_copy
from restyle.metrics.sari import sari
from restyle.metrics.scores import Measure, Scores
from restyle.metrics.settings import NEEDS, Settings
from restyle.metrics.spacing import detokenize


def score(
    predictions: Iterable[str],
    sources: Iterable[str] | None = None,
    references: Iterable[str | Iterable[str] | None] | None = None,
    target_style: str | Iterable[str] | None = None,
    **options: Any,
) -> Scores:
    """Score a system's outputs.

    Args:
        predictions: The outputs. An empty one counts as a failure.
        sources: The inputs, in the same order.
        references: For each prediction, a list of human rewrites or a single one.
        target_style: One style for all rows, or one for each. For several classifiers: "positive+modern".
        metrics: Names from `METRICS`, or "all". By default, all but the similarities. A metric whose inputs are
            missing is None, or an error if it was asked for by name.
        classifier: Whatever `load_classifier` takes, or a list or dict of several that must all see their style.
        language_model: For perplexity: a name, folder, model or (model, tokenizer). GPT-2-large by default.
        labels: The classifier's label for each style, where they differ: {"positive": "LABEL_1"}.
        lowercase: Lower-case every text before any metric reads it.
        detokenize: First close up the spaces before punctuation and contractions in every text.
        tokenize: sacreBLEU's tokenizer for BLEU.
        parser: The spaCy pipeline for syntax similarity.
        batch_size: The most texts that the language model reads at once. It changes no score.
    """
    settings = Settings.from_keywords(options)
    rows = Rows.checked(predictions, sources, references, target_style)
    if rows.sources and not any(rows.sources):
        raise RestyleError("Every source is empty. Give the texts that were rewritten, or leave sources out.")
    if settings.lowercase:
        rows = rows.with_texts(str.lower)
    if settings.detokenize:
        rows = rows.with_texts(detokenize)
    run = _Run(rows, settings)
    measures = {name: run.measure(name) for name in run.possible_metrics()}
    by_classifier = run.accuracy_by_classifier() if "accuracy" in measures else {}
    return Scores([*settings.names, *by_classifier], measures | by_classifier, run.signature(), rows)


class _Run:
    """One call's work. What several metrics share is computed once, and each judge signs when it is used."""

    def __init__(self, rows: Rows, settings: Settings) -> None:
        self.rows = rows
        self.settings = settings
        self.predictions = rows.predictions
        self.sources = rows.sources or []
        self.signed: dict[str, str] = {}

    def possible_metrics(self) -> list[str]:
        given = {
            "sources": bool(self.sources),
            "references": any(self.rows.references),
            "classifier": self.settings.classifier is not None,
            "language_model": self.settings.language_model is not None,
        }
        possible = []
        for name in self.settings.names:
            missing = [need for need in NEEDS[name] if not given[need]]
            if missing and self.settings.insists_on(name):
                raise RestyleError(f"'{name}' cannot be computed without {' and '.join(missing)}.")
            if missing:
                continue
            if "classifier" in NEEDS[name] and self.rows.targets is None:
                raise RestyleError("A classifier needs to know the target style. Give target_style (--to).")
            if "references" in NEEDS[name] and not all(self.rows.references):
                raise RestyleError(
                    f"Prediction {self.rows.references.index([]) + 1} has no reference while others do, so '{name}' "
                    "cannot be computed. Give it one, or ask only for metrics that need none."
                )
            possible.append(name)
        return possible

    def measure(self, name: str) -> Measure:
        predictions, references, tokenize = self.predictions, self.rows.references, self.settings.tokenize
        lone_sources = [[source] for source in self.sources]
        return {
            "joint": self._joint,
            "accuracy": lambda: Measure.mean(self._in_target_style),
            "reference_bleu": lambda: overlap.bleu(predictions, references, tokenize),
            "self_bleu": lambda: overlap.bleu(predictions, lone_sources, tokenize),
            "bleu2": lambda: overlap.bleu(predictions, references, tokenize, order=2),
            "chrf": lambda: self._chrf,
            "self_chrf": lambda: overlap.chrf(predictions, lone_sources),
            "sari": lambda: sari(predictions, self.sources, references),
            "perplexity": self._perplexity,
            "copy_rate": lambda: Measure.mean(self._copied),
            "empty_rate": lambda: Measure.mean([not text for text in predictions]),
            "embedding_similarity": self._embedding_similarity,
            "syntax_similarity": lambda: self._syntax_similarity(lone_sources),
            "reference_syntax_similarity": lambda: self._syntax_similarity(references),
        }[name]()

    def accuracy_by_classifier(self) -> dict[str, Measure]:
        several = self._hits if len(self._hits) > 1 else {}
        return {f"accuracy_{name}": Measure.mean(hits) for name, hits in several.items()}

    def signature(self) -> str:
        counts = sorted({len(row) for row in self.rows.references})
        parts = {
            "restyle": __version__,
            "rows": len(self.rows),
            "refs": counts[0] if len(counts) == 1 else f"{counts[0]}-{counts[-1]}",
            "case": "lower" if self.settings.lowercase else "mixed",
            "detok": "yes" if self.settings.detokenize else "no",
            "tok": self.settings.tokenize,
            "sacrebleu": sacrebleu.__version__,
            **dict(sorted(self.signed.items())),
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())

    @cached_property
    def _hits(self) -> dict[str, np.ndarray]:
        panel = load_panel(self.settings.classifier)
        self.signed["classifier"] = "+".join(classifier.name for classifier in panel.values())
        if self.settings.labels:
            self.signed["labels"] = ",".join(
                f"{style}={label}" for style, label in sorted(self.settings.labels.items())
            )
        return style_hits(panel, self.predictions, self.rows.targets or [], self.settings.labels or {})

    @property
    def _in_target_style(self) -> np.ndarray:
        return np.all(list(self._hits.values()), axis=0)

    @cached_property
    def _copied(self) -> np.ndarray:
        return np.array([bool(text) and is_copy(text, self.sources[row]) for row, text in enumerate(self.predictions)])

    @cached_property
    def _chrf(self) -> Measure:
        """Against each row's references, or its source where it has none."""
        wanted = [references or [self.sources[row]] for row, references in enumerate(self.rows.references)]
        return overlap.chrf(self.predictions, wanted)

    def _joint(self) -> Measure:
        return Measure.mean(self._in_target_style * ~self._copied * np.array(self._chrf.sentence_values()))

    def _perplexity(self) -> Measure:
        from restyle.metrics.perplexity import LanguageModel

        model = load_once(LanguageModel, self.settings.language_model)
        self.signed["lm"] = model.name
        return Measure(model.surprisal(self.predictions, self.settings.batch_size), _perplexity_of)

    def _embedding_similarity(self) -> Measure:
        from restyle.metrics.inference import describe

        self.signed["embedder"] = describe(similarity.embedder().model)
        return similarity.embedding_similarity(self.predictions, self.sources)

    def _syntax_similarity(self, others: list[list[str]]) -> Measure:
        from restyle.parsing import load_pipeline
        from restyle.syntax import parse

        about = load_pipeline(self.settings.parser).meta
        self.signed["parser"] = f"{about['lang']}_{about['name']}@{about['version']}"
        texts = sorted({*self.predictions, *(text for row in others for text in row)})
        parses = {text: tree.linearize() for text, tree in zip(texts, parse(texts, self.settings.parser), strict=True)}
        ours = [parses[text] if text else [] for text in self.predictions]
        return similarity.syntax_similarity(ours, [[parses[text] for text in row] for row in others])


def _perplexity_of(totals: np.ndarray) -> float:
    loss, tokens = totals
    return math.exp(loss / tokens) if tokens else math.inf
