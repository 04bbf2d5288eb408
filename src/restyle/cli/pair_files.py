"""The --pairs option of `learn` and `tune`."""

from collections.abc import Iterator

from restyle.tables import read_table


def read_pairs(path: str, source_column: str | None, target_column: str | None) -> Iterator[tuple[str, str]]:
    """The columns are found, or refused, at once; the rows stream."""
    table = read_table(path)
    source, target = table.pair_columns(source_column, target_column)
    return zip(table.texts(source), table.texts(target), strict=True)
