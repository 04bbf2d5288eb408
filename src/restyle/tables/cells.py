"""One cell's value as text, and text that a spreadsheet will not run."""

import datetime
import json
import re
from typing import Any

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and value != value):  # NaN is pandas' empty cell
        return ""
    if isinstance(value, list | tuple | dict):
        return as_json(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and not value.tzinfo:
        return value.date().isoformat()  # a spreadsheet's date is a datetime at midnight
    return str(value)


def as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=as_text)
    except ValueError:  # JSON has no NaN or infinity
        return as_json(json.loads(json.dumps(value, default=as_text), parse_constant=lambda _: None))


def as_inert_text(value: Any) -> str:
    """For CSV and TSV, which have no cell types: an apostrophe leads whatever a spreadsheet would evaluate."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_inert_text(cell: str) -> str:
    """Without the apostrophe that `as_inert_text` adds."""
    return cell[1:] if cell.startswith("'") and as_inert_text(cell[1:]) == cell else cell
