"""`score` as an `evaluate` module. hub_cards/metrics/style_transfer holds the script that `evaluate.load` finds."""

from dataclasses import asdict
from inspect import getdoc, signature
from typing import Any

import datasets
import evaluate

from restyle.errors import RestyleError
from restyle.metrics.rows import Rows
from restyle.metrics.scoring import score
from restyle.metrics.settings import Settings
from restyle.metrics.significance import intervals, paired_test

_ABSENT = "\0"  # evaluate stores no None in a column of text
_MORE_ARGUMENTS = """
    per_sentence: Also return every row's scores, under "per_sentence".
    confidence_intervals: Also return 95% bootstrap intervals, under "intervals".
    baseline: Another system's outputs. Also return a paired test against them, under "paired_test".
"""


class StyleTransfer(evaluate.Metric):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Settings given to `evaluate.load` become the defaults of `compute`."""
        inherited = signature(evaluate.EvaluationModule.__init__).parameters
        self.defaults = {name: options.pop(name) for name in list(options) if name not in inherited}
        Settings.from_keywords(self.defaults)
        super().__init__(*arguments, **options)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        columns = {"predictions": text, "references": datasets.List(text), "sources": text, "target_style": text}
        return evaluate.MetricInfo(
            description="Style accuracy, content preservation and fluency of rewritten text, and a joint score.",
            citation="",
            inputs_description=f"\n{getdoc(score)}{_MORE_ARGUMENTS}",
            features=datasets.Features(columns),
        )

    def add_batch(
        self, *, predictions: Any = None, references: Any = None, sources: Any = None, target_style: Any = None
    ) -> None:
        """Add rows. Only `predictions` is required."""
        rows = Rows.checked(predictions, sources, references, target_style)
        absent = [_ABSENT] * len(rows)
        super().add_batch(
            predictions=rows.predictions,
            references=rows.references,
            sources=rows.sources or absent,
            target_style=rows.targets or absent,
        )

    def add(
        self, *, prediction: Any = None, reference: Any = None, sources: Any = None, target_style: Any = None
    ) -> None:
        """Add one row. As in every `evaluate` module, the extra columns keep their names: `sources` is one text."""
        self.add_batch(
            predictions=[prediction],
            references=[reference],
            sources=None if sources is None else [sources],
            target_style=target_style,
        )

    def compute(
        self,
        *,
        predictions: Any = None,
        references: Any = None,
        sources: Any = None,
        target_style: Any = None,
        **options: Any,
    ) -> dict[str, Any] | None:
        """Score these rows and those added before. Without `predictions`, the other columns cover the added rows."""
        columns = {"references": references, "sources": sources, "target_style": target_style}
        if predictions is not None:
            self.add_batch(predictions=predictions, **columns)
            columns = {}
        elif self.writer is None:
            raise RestyleError("There are no predictions to score. Pass them to compute, add or add_batch.")
        given = {name: column for name, column in columns.items() if column is not None}
        return super().compute(whole_columns=given, **options)

    def _compute(
        self,
        *,
        whole_columns: dict[str, Any],
        per_sentence: bool = False,
        confidence_intervals: bool = False,
        baseline: Any = None,
        **arguments: Any,
    ) -> dict[str, Any]:
        for name in ("sources", "target_style"):
            if set(arguments[name]) == {_ABSENT}:
                arguments[name] = None
            elif _ABSENT in arguments[name]:
                raise RestyleError(f"Only some of the added rows have {name}. Give it with every batch, or with none.")
        arguments = self.defaults | arguments | whole_columns
        scores = score(**arguments)
        result = dict(scores)
        if per_sentence:
            result["per_sentence"] = scores.per_sentence()
        if confidence_intervals:
            result["intervals"] = intervals(scores)
        if baseline is not None:
            comparisons = paired_test(scores, score(**arguments | {"predictions": baseline}))
            result["paired_test"] = {name: asdict(comparison) for name, comparison in comparisons.items()}
        return result
