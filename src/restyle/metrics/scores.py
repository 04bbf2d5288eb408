"""Results that keep their per-sentence statistics, so that intervals and paired tests need no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from restyle.errors import RestyleError
from restyle.metrics.rows import Rows

Formula = Callable[[np.ndarray], float]


@dataclass(frozen=True)
class Measure:
    """One metric as statistics [rows, k] that add up, and the formula that turns their sum into a score."""

    statistics: np.ndarray
    formula: Formula
    sentence_formula: Formula | None = None

    @classmethod
    def mean(cls, values: Sequence[float] | np.ndarray) -> "Measure":
        return cls(np.column_stack([values, np.ones(len(values))]), _ratio)

    def value(self) -> float:
        return float(self.formula(self.statistics.sum(axis=0)))

    def sentence_values(self) -> list[float]:
        return [float((self.sentence_formula or self.formula)(row)) for row in self.statistics]


def _ratio(totals: np.ndarray) -> float:
    return totals[0] / totals[1]


class Scores(dict[str, Any]):
    """Each metric's value (None where its inputs were not given), and the settings under "signature"."""

    def __init__(self, names: Sequence[str], measures: dict[str, Measure], signature: str, rows: Rows) -> None:
        super().__init__({name: measures[name].value() if name in measures else None for name in names})
        self["signature"] = signature
        self.measures = measures
        self.rows = rows

    def per_sentence(self) -> dict[str, list[float]]:
        """Each computed metric's value for every row, in the order given."""
        return {name: measure.sentence_values() for name, measure in self.measures.items()}

    def by_target_style(self) -> dict[str, dict[str, float]]:
        """The metrics for each direction of transfer."""
        if self.rows.targets is None:
            raise RestyleError("These scores have no target styles. Pass target_style to score.")
        targets = np.array(self.rows.targets)
        return {
            target: {
                name: float(measure.formula(measure.statistics[targets == target].sum(axis=0)))
                for name, measure in self.measures.items()
            }
            for target in sorted(set(self.rows.targets))
        }
