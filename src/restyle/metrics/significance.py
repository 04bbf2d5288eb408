"""How far a score can be trusted: bootstrap intervals, and a paired test between two systems."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from restyle.errors import RestyleError
from restyle.metrics.scores import Scores

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Comparison:
    """A system's score minus the baseline's, the interval of that difference, and the two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class _Resampling:
    resamples: int
    confidence: float
    seed: int

    def __post_init__(self) -> None:
        if self.resamples < 1:
            raise RestyleError(f"resamples must be at least 1, not {self.resamples}.")
        if not 0 < self.confidence < 1:
            raise RestyleError(f"confidence must lie between 0 and 1, as 0.95 does, not at {self.confidence}.")

    def draws(self, order: list[int]) -> Iterator[np.ndarray]:
        """Blocks [resamples, rows] that count how often the bootstrap draws each row."""
        rows = len(order)
        return self._blocks(order, lambda random, size: random.multinomial(rows, np.full(rows, 1 / rows), size))

    def swaps(self, order: list[int]) -> Iterator[np.ndarray]:
        """Blocks [resamples, rows] of fair coin flips."""
        return self._blocks(order, lambda random, size: random.integers(0, 2, (size, len(order))))

    def _blocks(self, order: list[int], draw: Callable[[np.random.Generator, int], np.ndarray]) -> Iterator[np.ndarray]:
        random = np.random.default_rng(self.seed)
        step = max(1, _CELLS_AT_ONCE // len(order))
        for start in range(0, self.resamples, step):
            yield draw(random, min(step, self.resamples - start))[:, np.argsort(order)].astype(float)

    def interval(self, values: np.ndarray) -> tuple[float, float]:
        tail = (1 - self.confidence) / 2
        low, high = np.quantile(values, [tail, 1 - tail], method="closest_observation")
        return float(low), float(high)


def _order_by_text(*systems: Scores) -> list[int]:
    """Resampling follows this order, so that shuffling the rows changes no result."""
    rows = systems[0].rows
    return sorted(range(len(rows)), key=lambda row: (rows.question(row), [s.rows.predictions[row] for s in systems]))


def _resampled(scores: Scores, name: str, weights: np.ndarray) -> np.ndarray:
    measure = scores.measures[name]
    return np.array([measure.formula(totals) for totals in weights @ measure.statistics])


def intervals(
    scores: Scores, *, resamples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """Each metric's percentile bootstrap interval over rows."""
    resampling = _Resampling(resamples, confidence, seed)
    values: dict[str, list[float]] = {name: [] for name in scores.measures}
    for weights in resampling.draws(_order_by_text(scores)):
        for name in values:
            values[name].extend(_resampled(scores, name, weights))
    return {name: resampling.interval(np.array(found)) for name, found in values.items()}


@np.errstate(invalid="ignore")  # two infinite perplexities have no difference
def paired_test(
    system: Scores, baseline: Scores, *, resamples: int = 1000, confidence: float = 0.95, seed: int = 0
) -> dict[str, Comparison]:
    """Compare two systems' scores on the same rows, metric by metric.

    The interval is a paired bootstrap's. The p-value is by approximate randomisation: how often swapping the two
    systems' outputs on random rows gives a gap at least as wide.
    """
    resampling = _Resampling(resamples, confidence, seed)
    _check_comparable(system, baseline)
    order = _order_by_text(system, baseline)
    differences: dict[str, list[float]] = {name: [] for name in system.measures}
    narrower = dict.fromkeys(system.measures, 0)
    for weights, swaps in zip(resampling.draws(order), resampling.swaps(order), strict=True):
        for name, ours in system.measures.items():
            theirs = baseline.measures[name]
            differences[name].extend(_resampled(system, name, weights) - _resampled(baseline, name, weights))
            first = swaps @ theirs.statistics + (1 - swaps) @ ours.statistics
            second = swaps @ ours.statistics + (1 - swaps) @ theirs.statistics
            gaps = np.abs([ours.formula(a) - ours.formula(b) for a, b in zip(first, second, strict=True)])
            observed = abs(system[name] - baseline[name])
            narrower[name] += int(np.sum((gaps < observed) & ~np.isclose(gaps, observed)))
    return {
        name: Comparison(
            system[name] - baseline[name],
            *resampling.interval(np.array(differences[name])),
            p_value=1 - narrower[name] / (resamples + 1),
        )
        for name in system.measures
    }


def _check_comparable(system: Scores, baseline: Scores) -> None:
    if system["signature"] != baseline["signature"] or system.measures.keys() != baseline.measures.keys():
        raise RestyleError(
            f"The two systems were scored with different metrics or settings ({system['signature']} and "
            f"{baseline['signature']}). Score both in the same way."
        )
    for row in range(len(system.rows)):
        if system.rows.question(row) != baseline.rows.question(row):
            raise RestyleError(
                f"The two systems' inputs differ at row {row}. Score both on the same rows, in one order."
            )
