"""Reading what is to be scored from users' files: one file per column, or one table that holds them all."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from restyle.errors import RestyleError
from restyle.metrics.rows import is_copy
from restyle.tables import SOURCE_NAMES, TARGET_NAMES, Table, read_table
from restyle.tables.cells import as_text
from restyle.tables.columns import name_key

_REWRITTEN = "_restyled"  # what `restyle rewrite` appends to a column's name
_PREDICTION_NAMES = ("prediction", "predictions", "hypothesis")
_OUTPUT_NAMES = tuple(name for name in TARGET_NAMES if not name.startswith(("target", "tgt")))
_REFERENCE_NAME = re.compile(r"(references?|refs?)_?\d*")
_WRITTEN_LIST = re.compile(r"""\[\s*(["'].*["']\s*)?\]""", re.DOTALL)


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
    )


def read_sources(path: str, column: str | None, count: int) -> list[str]:
    table = read_table(path)
    name = _optional_column(table, column, SOURCE_NAMES, "--source-column") or table.column(option="--source-column")
    return _one_per_output(_texts(table, name), path, count)


def read_references(paths: Sequence[str], columns: Sequence[str], count: int) -> list[list[str]]:
    """Each file gives one more reference for every row, or several if it has several reference columns."""
    files = []
    for path in paths:
        table = read_table(path)
        names = [table.column(name, option="--reference-column") for name in columns] or _reference_columns(table)
        if not names and len(table.columns) > 1:  # where a column called "text" would be the source
            names = [table.column(None, TARGET_NAMES, "--reference-column")]
        rows = _references(table, names) if names else [[text] for text in _texts(table, table.columns[0])]
        files.append(_one_per_output(rows, path, count))
    return [[text for references in row for text in references] for row in zip(*files, strict=True)]


def check_same_order(outputs: Outputs, path: str, sources: Sequence[str]) -> None:
    """Outputs that name their sources must not be scored against the same sources in another order."""
    if outputs.sources is None:
        return
    pairs = zip(outputs.sources, sources, strict=True)
    differing = [row for row, (own, given) in enumerate(pairs, 1) if not is_copy(own, given)]
    if len(differing) > len(sources) / 2:  # a few may differ by their cleaning alone
        raise RestyleError(
            f"{len(differing)} of the sources in {path} are not the ones being scored against, the first in row "
            f"{differing[0]}. Put its rows in the same order."
        )


def _prediction_column(table: Table, name: str | None) -> str:
    rewritten = [column for column in table.columns if column.endswith(_REWRITTEN)]
    if name is None and len(table.columns) == 1:
        return table.columns[0]
    if name is None and rewritten:
        return table.column(None, rewritten)
    return _optional_column(table, name, _PREDICTION_NAMES, "--column") or table.column(
        None, (_PREDICTION_NAMES[0], *_OUTPUT_NAMES)
    )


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
    texts = list(table.texts(column))
    if table.format == "txt" and len(texts) > 1 and all("\t" in text.strip() for text in texts):
        raise RestyleError(f"Every line of {table.name} holds a tab. Give it a header line and a name ending in .tsv.")
    return texts


def _references(table: Table, columns: Sequence[str]) -> list[list[str]]:
    return [[text for column in columns for text in _listed(row[column])] for row in table.rows()]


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
