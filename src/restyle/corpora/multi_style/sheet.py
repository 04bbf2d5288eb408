"""Step 3, refinement (A.3): the sheet that every step reads and writes, and its import as finished pairs."""

import re
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Literal

from restyle.corpora.cleaning import collapse_spaces, wording
from restyle.corpora.multi_style.drafts import PAIR_COLUMNS, Draft, find_faults
from restyle.corpora.shakespeare import MULTI_STYLES
from restyle.errors import RestyleError
from restyle.tables import Table, check_extendable, extend_table, read_table, write_table
from restyle.tables.cells import from_inert_text

SHEET_VERSION = 1
_FIELDS = tuple(field.name for field in fields(Draft))
SHEET_COLUMNS = (*_FIELDS, "faults", "note", "sheet_version")
_EXPANDED_COLUMNS = (*MULTI_STYLES, "decision", "faults")


def write_sheet(path: str | Path, drafts: Sequence[Draft]) -> None:
    write_table(path, SHEET_COLUMNS, _sheet_rows(drafts))


def check_updatable(sheet: str | Path, output: str | Path) -> None:
    """Refuse now what `update_sheet` would refuse."""
    table = read_table(sheet)
    check_extendable(table, output, _expanded_columns(table), replace=True)


def update_sheet(sheet: str | Path, output: str | Path, drafts: Sequence[Draft]) -> None:
    """Copy `sheet` to `output` with the sides of `drafts`, one for each row. Notes and added columns stay."""
    table = read_table(sheet)
    values = ([row[column] for column in _EXPANDED_COLUMNS] for row in _sheet_rows(drafts))
    extend_table(table, output, _expanded_columns(table), values, replace=True)


def read_sheet(path: str | Path) -> list[Draft]:
    """The rows of a sheet, or of a file of finished pairs."""
    return list(_drafts_by_row(read_table(path)).values())


def import_sheet(path: str | Path, undecided: Literal["refuse", "skip", "accept"] = "refuse") -> list[Draft]:
    """The accepted rows, provided that none has a fault. `undecided` is what to do with rows without a decision."""
    if undecided not in ("refuse", "skip", "accept"):
        raise RestyleError(f"undecided is {undecided!r}. Choose refuse, skip or accept.")
    table = read_table(path)
    drafts = _drafts_by_row(table)
    waiting = [row for row, draft in drafts.items() if not draft.decision]
    if waiting and undecided == "refuse":
        raise RestyleError(
            f"{waiting[0]} has no decision ({len(waiting)} of {len(drafts)} rows have none). "
            "Write accept or reject in each, or pass --undecided skip or --undecided accept."
        )
    wanted = ("accept", "") if undecided == "accept" else ("accept",)
    accepted = {row: draft for row, draft in drafts.items() if draft.decision in wanted}
    if not accepted:
        raise RestyleError(f"{table.name} has no accepted row. Write accept in the decision column.")
    faults = find_faults(list(accepted.values()), {wording(draft.original) for draft in drafts.values()})
    if faulty := [f"{row}: {'; '.join(found)}" for row, found in zip(accepted, faults, strict=True) if found]:
        raise RestyleError(f"{faulty[0]}. Correct or reject it ({len(faulty)} of {len(accepted)} rows have faults).")
    return list(accepted.values())


def write_pairs(path: str | Path, drafts: Sequence[Draft]) -> None:
    """The finished set, which holds no upstream text."""
    write_table(path, PAIR_COLUMNS, map(asdict, drafts))


def _sheet_rows(drafts: Sequence[Draft]) -> list[dict[str, object]]:
    return [
        asdict(draft) | {"faults": "; ".join(faults) if any(draft.sides) else "", "sheet_version": SHEET_VERSION}
        for draft, faults in zip(drafts, find_faults(drafts), strict=True)
    ]


def _expanded_columns(table: Table) -> list[str]:
    return [table.find_column(name) or name for name in _EXPANDED_COLUMNS]


def _drafts_by_row(table: Table) -> dict[str, Draft]:
    """Each draft under the words that point a user to its row."""
    columns = {name: column for name in (*_FIELDS, "sheet_version") if (column := _find_column(table, name))}
    if missing := [name for name in PAIR_COLUMNS if name not in columns]:
        raise RestyleError(f"{table.name} has no column {missing[0]!r}. Keep the header that the sheet came with.")
    drafts = {}
    for (number, _), *texts in zip(table.numbered_rows(), *map(table.texts, columns.values()), strict=True):
        row = f"{table.name}, {table.row_word} {number}"
        try:
            drafts[row] = _draft(dict(zip(columns, map(_as_typed, texts), strict=True)))
        except RestyleError as error:
            raise RestyleError(f"{row}: {error}") from None
    if not drafts:
        raise RestyleError(f"{table.name} has no rows below its header. Give a filled sheet.")
    return drafts


def _find_column(table: Table, name: str) -> str | None:
    try:
        return table.find_column(name)
    except RestyleError:
        raise RestyleError(f"{table.name} has more than one column {name!r}. Rename all but one.") from None


def _as_typed(cell: str) -> str:
    return collapse_spaces(from_inert_text(cell))


def _draft(cells: dict[str, str]) -> Draft:
    if (version := _whole_number(cells, "sheet_version")) not in (None, SHEET_VERSION):
        raise RestyleError(f"sheet_version is {version}, and this restyle reads {SHEET_VERSION}. Upgrade restyle.")
    return Draft(
        split=cells["split"].casefold(),
        upstream_file=cells["upstream_file"],
        upstream_line=_whole_number(cells, "upstream_line") or 0,
        original=cells.get("original", ""),
        polarity=cells.get("polarity", "").casefold(),
        intensity=_whole_number(cells, "intensity"),
        negative_elizabethan=cells["negative_elizabethan"],
        positive_modern=cells["positive_modern"],
        decision=cells.get("decision", "").casefold(),
    )


def _whole_number(cells: dict[str, str], column: str) -> int | None:
    """12, or 12.0 as pandas saves it. 1.000 could be one or a thousand, and is refused."""
    if not (cell := cells.get(column)):
        return None
    if not (match := re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", cell)):
        raise RestyleError(f"{column} is {cell[:40]!r}. Write a whole number in plain digits.")
    return int(match[1])
