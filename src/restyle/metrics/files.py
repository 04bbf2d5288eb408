"""Reading what is to be scored from users' files: one file per column, or one table that holds them all."""

import json
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from restyle.errors import RestyleError
from restyle.metrics.rows import skeleton
from restyle.tables import SOURCE_NAMES, TARGET_NAMES, Table, read_lines, read_table
from restyle.tables.cells import as_text, from_inert_text, is_empty
from restyle.tables.columns import name_key

_REWRITTEN = "_restyled"  # what `restyle rewrite` appends to a column's name
_PREDICTION_NAMES = ("prediction", "predictions", "hypothesis")
_OUTPUT_NAMES = tuple(name for name in TARGET_NAMES if not name.startswith(("target", "tgt")))
_REFERENCE_NAME = re.compile(r"(references?|refs?)_?\d*")
_WRITTEN_LIST = re.compile(r"""\[\s*(["'].*["']\s*)?\]""", re.DOTALL)
_TOTALS_LABEL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Columns chosen by the user. Those left out are found by their usual names."""

    prediction: str | None = None
    source: str | None = None
    references: Sequence[str] = ()
    target_style: str | None = None


@dataclass(frozen=True)
class Outputs:
    """A system's outputs, and whichever inputs lie beside them in the same file."""

    predictions: list[str]
    sources: list[str] | None
    references: list[list[str]] | None
    target_styles: list[str] | None
    line_count: int = 0
    """Of a text file, with the empty lines at its end."""
    totals_row: str | None = None
    """Where the last row is, if it looks like a spreadsheet's totals."""

    def filled_to(self, count: int) -> "Outputs":
        """Empty lines at the end of a file are empty outputs where that makes `count`, and otherwise mean nothing."""
        if self.line_count != count:
            return self
        return replace(self, predictions=self.predictions + [""] * (count - len(self.predictions)))


def read_outputs(path: str, columns: Columns) -> Outputs:
    table = read_table(path)
    prediction = _prediction_column(table, columns.prediction)
    source = _source_column(table, columns.source, prediction)
    references = [table.column(name, option="--reference-column") for name in columns.references]
    references = references or [name for name in _reference_columns(table) if name != prediction]
    target = _optional_column(table, columns.target_style, ("target_style",), "--target-style-column")
    predictions = _texts(table, prediction)
    if not predictions:
        raise RestyleError(f"{path} holds no outputs to score.")
    return Outputs(
        predictions,
        _texts(table, source) if source else None,
        _references(table, references) if references else None,
        _texts(table, target) if target else None,
        line_count=sum(1 for _ in read_lines(path)) if table.format == "txt" else 0,
        totals_row=_totals_row(table),
    )


def read_sources(path: str, column: str | None, count: int) -> list[str]:
    table = read_table(path)
    name = _optional_column(table, column, SOURCE_NAMES, "--source-column") or table.column(option="--source-column")
    return _one_per_output(_texts(table, name), path, count)


def read_references(paths: Sequence[str], columns: Sequence[str], count: int) -> list[list[str]]:
    """Each file gives one more reference for every row, or several if it has several reference columns."""
    files, option = [], "--reference-column"
    for path in paths:
        table = read_table(path)
        names = [table.column(name, option=option) for name in columns] or _reference_columns(table)
        if not names and len(table.columns) > 1:  # where a column called "text" would be the source
            names = [table.column(None, TARGET_NAMES, option)]
        rows = _references(table, names) if names else [[text] for text in _texts(table, _lone_column(table, option))]
        files.append(_one_per_output(rows, path, count))
    return [[text for references in row for text in references] for row in zip(*files, strict=True)]


def check_same_order(outputs: Outputs, path: str, sources: Sequence[str]) -> None:
    """Outputs that name their sources must not be scored against the same sources in another order."""
    if outputs.sources is None:
        return
    pairs = list(zip(map(skeleton, outputs.sources), map(skeleton, sources), strict=True))
    differing = [row for row, (own, given) in enumerate(pairs, 1) if own != given]
    unanswered = {pairs[row - 1][1]: row for row in differing}
    for row in differing:
        if other := unanswered.get(pairs[row - 1][0]):
            raise RestyleError(f"In {path}, row {row} has the source of row {other}. Put its rows in the same order.")
    if len(differing) > len(sources) / 2:  # a few may differ by their cleaning alone
        raise RestyleError(
            f"{len(differing)} of the sources in {path} are not the ones being scored against, the first in row "
            f"{differing[0]}. Put its rows in the same order."
        )


def _prediction_column(table: Table, name: str | None) -> str:
    rewritten = [column for column in table.columns if column.endswith(_REWRITTEN)]
    if name is None and len(table.columns) == 1:
        return rewritten[0] if rewritten else _lone_column(table, "--column")
    if name is None and rewritten:
        return table.column(None, rewritten)
    return _optional_column(table, name, _PREDICTION_NAMES, "--column") or table.column(
        None, (_PREDICTION_NAMES[0], *_OUTPUT_NAMES)
    )


def _lone_column(table: Table, option: str) -> str:
    """A sheet's must have a usual name: any other may be the first text of a file without a header."""
    return table.find_column(*_PREDICTION_NAMES, "outputs", *TARGET_NAMES, *SOURCE_NAMES) or table.column(option=option)


def _totals_row(table: Table) -> str | None:
    """A label such as "Total", and beside it nothing but numbers."""
    if len(table.columns) == 1:
        return None
    ((number, row),) = deque(table.numbered_rows(), maxlen=1)
    label, *others = [as_text(cell).strip() for cell in row.values() if not is_empty(cell)] or [""]
    is_totals = _TOTALS_LABEL.fullmatch(label) and not any(cell[0].isalpha() for cell in others)
    return f"{table.name}, {table.row_word} {number}" if is_totals else None


def _source_column(table: Table, name: str | None, prediction: str) -> str | None:
    if name is None and prediction.endswith(_REWRITTEN):
        return table.find_column(prediction.removesuffix(_REWRITTEN), option="--source-column")
    found = _optional_column(table, name, (*SOURCE_NAMES, "sources"), "--source-column") or table.find_column("text")
    return None if found == prediction and name is None else found


def _optional_column(table: Table, name: str | None, usual: Sequence[str], option: str) -> str | None:
    return table.find_column(*usual, option=option) if name is None else table.column(name, option=option)


def _reference_columns(table: Table) -> list[str]:
    return [column for column in table.columns if _REFERENCE_NAME.fullmatch(name_key(column))]


def _texts(table: Table, column: str) -> list[str]:
    texts = [_as_written(table, text) for text in table.texts(column)]
    if table.format == "txt" and len(texts) > 1 and all("\t" in text.strip() for text in texts):
        raise RestyleError(f"Every line of {table.name} holds a tab. Give it a header line and a name ending in .tsv.")
    return texts


def _references(table: Table, columns: Sequence[str]) -> list[list[str]]:
    return [[_as_written(table, text) for name in columns for text in _listed(row[name])] for row in table.rows()]


def _as_written(table: Table, text: str) -> str:
    return from_inert_text(text) if table.format in ("csv", "tsv") else text


def _listed(cell: Any) -> list[str]:
    """A cell holds one reference or a list of them. CSV and Excel hold a list as JSON, as `restyle` writes it."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        try:
            cell = json.loads(cell)
        except ValueError:
            raise RestyleError(
                f"The reference {cell[:40]!r} looks like a list but is not JSON. Save the table as .jsonl or "
                ".parquet, or give each reference a column: reference1, reference2."
            ) from None
    return [as_text(item) for item in (cell if isinstance(cell, list) else [cell])]


def _one_per_output(rows: list[Any], path: str, count: int) -> list[Any]:
    if len(rows) != count:
        raise RestyleError(f"{path} has {len(rows)} rows, but there are {count} outputs. Give one row for each output.")
    return rows
