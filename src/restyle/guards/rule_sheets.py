"""House rules as people lay them out in a sheet: a column for each rule, or a row for each."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.tables import Table, read_table
from restyle.tables.cells import as_text
from restyle.tables.columns import listing

_RULES = ("keep", "avoid", "replace")
_NEW_TERM_NAMES = ("with", "replace_with", "replacement", "by")
_FIX = "a sheet that has only one of them"


def read_rules(path: str | Path) -> dict[str, list[Any]]:
    table = read_table(path)
    rules: dict[str, list[Any]] = {rule: [] for rule in _RULES}
    for number, rule, term, new in _entries(table):
        place = f"{table.name}, {table.row_word} {number}"
        if not term and not new:
            continue
        if rule not in rules:
            raise RestyleError(f"{place}: {rule!r} is not a rule. Write keep, avoid or replace.")
        if not term or (new and rule != "replace"):
            raise RestyleError(f"{place}: {new!r} replaces nothing. Give it a term to replace, or remove it.")
        if rule == "replace" and not new:
            raise RestyleError(f"{place}: {term!r} has no replacement. Give one in a column called 'with'.")
        rules[rule].append((term, new) if new else term)
    if not any(rules.values()):
        raise RestyleError(f"{table.name} has no rules under its header. Add a term to keep, avoid or replace.")
    return rules


def _entries(table: Table) -> Iterator[tuple[int, str, str, str]]:
    """Each (row number, rule, term, new term)."""
    columns = {name: table.find_column(name, option=_FIX) for name in (*_RULES, "term")}
    columns["rule"] = table.find_column("rule", "action", option=_FIX)
    columns["with"] = table.find_column(*_NEW_TERM_NAMES, option=_FIX)
    by_row = columns["rule"] and columns["term"]
    if bool(by_row) == any(columns[rule] for rule in _RULES) or (columns["term"] and not by_row):
        raise RestyleError(
            f"{table.name} has the columns {listing(table.columns)}. House rules need either any of 'keep', 'avoid' "
            "and 'replace' (beside 'with'), or 'rule', 'term' and 'with'."
        )
    for column in () if by_row else (column for column in table.columns if column not in columns.values()):
        if meant := [rule for word in column.lower().split() for rule in get_close_matches(word, _RULES, cutoff=0.75)]:
            raise RestyleError(f"{table.name} has a column {column!r}. If it holds rules, call it {meant[0]!r}.")
    for number, row in table.numbered_rows():
        cells = {name: as_text(row.get(column)).strip() if column else "" for name, column in columns.items()}
        if by_row:
            yield number, cells["rule"].lower(), cells["term"], cells["with"]
        else:
            yield from ((number, rule, cells[rule], cells["with"] if rule == "replace" else "") for rule in _RULES)
