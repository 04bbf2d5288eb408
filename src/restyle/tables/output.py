"""Writing a new table, or the input with columns added."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.tables.columns import listing
from restyle.tables.delimited import write_delimited
from restyle.tables.documents import check_one_column, write_lines
from restyle.tables.jsonl import write_jsonl
from restyle.tables.paths import FORMATS, check_writable, writing
from restyle.tables.table import Table

Values = Sequence[Any] | Mapping[str, Any]


def write_table(path: str | Path, columns: Sequence[str], rows: Iterable[Values]) -> None:
    """Stream `rows`, each a sequence in the order of `columns` or a mapping, to the format that `path` ends in."""
    format = _output_format(path, columns)
    with writing(path) as draft:
        _write(draft, format, columns, (_in_order(row, columns) for row in rows))


def check_extendable(table: Table, output_path: str | Path, new_columns: Sequence[str], replace: bool = False) -> None:
    """Refuse now what `extend_table` would refuse, before the work of making its values."""
    check_writable(output_path, [table.path])
    _output_format(output_path, [*table.columns, *new_columns])
    if not replace and (taken := [name for name in new_columns if name in table.columns]):
        raise RestyleError(f"{table.name} already has {listing(taken)}, which the output adds. Rename or delete it.")


def extend_table(
    table: Table, output_path: str | Path, new_columns: Sequence[str], values: Iterable[Values], replace: bool = False
) -> None:
    """Write `table` with `new_columns` added, filled from one item of `values` for each of `table.rows()`.

    In the table's own format, all else in the file stays as it is. `values` is consumed lazily, and may itself be
    reading the table. With `replace`, a new column overwrites an old one of the same name.
    """
    check_extendable(table, output_path, new_columns, replace)
    columns = list(dict.fromkeys([*table.columns, *new_columns]))
    format = _output_format(output_path, columns)
    remaining = iter(values)

    def added() -> Iterator[Sequence[Any]]:
        yield from (_in_order(row, new_columns) for row in remaining)
        raise RestyleError(f"{table.name} has more rows than there are results. Did it change during the run?")

    with writing(output_path, [table.path]) as draft:
        cells = added()
        if format != table.format or not table.copy_with(draft, new_columns, cells):
            rows = (row | dict(zip(new_columns, next(cells), strict=True)) for row in table.rows())
            _write(draft, format, columns, (_in_order(row, columns) for row in rows), table.format == "xlsx")
        if next(remaining, None) is not None:
            raise RestyleError(f"{table.name} has fewer rows than there are results. Did it change during the run?")


def _in_order(row: Values, columns: Sequence[str]) -> Sequence[Any]:
    if isinstance(row, Mapping):
        return [row.get(column) for column in columns]
    cells = [row] if isinstance(row, str) else row
    if len(cells) != len(columns):
        raise ValueError(f"A row has {len(cells)} values for the {len(columns)} columns {listing(columns)}.")
    return cells


def _output_format(path: str | Path, columns: Sequence[str]) -> str:
    format = FORMATS.get(suffix := Path(path).suffix.lower())
    if format is None or suffix == ".json":  # JSON Lines is not JSON
        raise RestyleError(
            f"{path} names no format that restyle writes. End it in .csv, .tsv, .jsonl, .parquet or .xlsx."
        )
    if format in ("txt", "markdown"):
        check_one_column(path, columns)
    return format


def _write(
    path: Path, format: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], for_excel: bool = False
) -> None:
    match format:
        case "csv" | "tsv":
            write_delimited(path, format, columns, rows, for_excel)
        case "jsonl":
            write_jsonl(path, columns, rows)
        case "parquet":
            from restyle.tables.arrow import write_parquet

            write_parquet(path, columns, rows)
        case "xlsx":
            from restyle.tables.xlsx import write_xlsx

            write_xlsx(path, columns, rows)
        case _:
            write_lines(path, rows)
