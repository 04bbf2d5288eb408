"""Several systems' scores, with intervals and tests against a baseline, as data or as a table."""

import math
from dataclasses import asdict
from typing import Any

from tabulate import tabulate

from restyle.metrics.scores import Scores
from restyle.metrics.significance import intervals, paired_test

Report = dict[str, dict[str, Any]]


def build_report(
    systems: dict[str, Scores], baseline: str | None, resamples: int, benchmark: str | None = None
) -> Report:
    """For each system: its scores, and where they apply "benchmark", "intervals", "by_target_style", "paired_test"."""
    report: Report = {}
    for name, scores in systems.items():
        report[name] = entry = dict(scores)
        if benchmark:
            entry["benchmark"] = benchmark
        entry["intervals"] = intervals(scores, resamples=resamples)
        if len(set(scores.rows.targets or ())) > 1:
            entry["by_target_style"] = scores.by_target_style()
        if baseline not in (None, name):
            comparisons = paired_test(scores, systems[baseline], resamples=resamples)
            entry["paired_test"] = {metric: asdict(comparison) for metric, comparison in comparisons.items()}
    return report


def as_tables(report: Report) -> str:
    return "\n\n".join(
        f"{_title(name, entry)}\n{_table(entry)}\n{entry['signature']}" for name, entry in report.items()
    )


def finite_or_null(value: Any) -> Any:
    """JSON has no infinity, which is the perplexity of no text at all."""
    if isinstance(value, dict):
        return {key: finite_or_null(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite_or_null, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _title(name: str, entry: dict[str, Any]) -> str:
    return f"{name}, on {entry['benchmark']}" if "benchmark" in entry else name


def _table(entry: dict[str, Any]) -> str:
    rows = []
    for metric, (low, high) in entry["intervals"].items():
        digits = ".3f" if metric.startswith(("accuracy", "embedding")) or metric.endswith("rate") else ".1f"
        row = {
            "metric": metric,
            "score": f"{entry[metric]:{digits}}",
            "95% interval": f"{low:{digits}} to {high:{digits}}",
        }
        for style, scores in entry.get("by_target_style", {}).items():
            row[f"to {style}"] = f"{scores[metric]:{digits}}"
        if test := entry.get("paired_test", {}).get(metric):
            row |= {"against baseline": f"{test['difference']:+{digits}}", "p": f"{test['p_value']:.3f}"}
        rows.append(row)
    return tabulate(rows, headers="keys", disable_numparse=True, colglobalalign="right", colalign=("left",))
