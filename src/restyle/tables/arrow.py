"""Parquet files and `datasets.Dataset`."""

import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from restyle.errors import RestyleError
from restyle.tables.cells import as_text
from restyle.tables.columns import listing
from restyle.tables.table import Row, Table

_BATCH_ROWS = 4096


class ArrowTable(Table):
    """A source of Arrow batches, which keep their types when columns are added."""

    def __init__(self, path: Path | None, schema: pa.Schema) -> None:
        super().__init__(path, "parquet", schema.names)
        self._schema = schema

    @abstractmethod
    def _batches(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with all columns or only `columns`."""

    def numbered_rows(self) -> Iterator[tuple[int, Row]]:
        batches = (batch.rename_columns(self.columns) for batch in self._batches())
        return enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    def _numbered_cells(self, column: str) -> Iterator[tuple[int, Any]]:
        if column not in self._schema.names:
            return super()._numbered_cells(column)
        return enumerate((cell for batch in self._batches([column]) for cell in batch[column].to_pylist()), 1)

    def copy_with(self, path: Path, names: Sequence[str], values: Iterator[Sequence[Any]]) -> bool:
        def extended(batch: pa.Table) -> pa.Table:
            added = _as_batch(names, list(islice(values, len(batch))))
            for name in names:
                if name in batch.column_names:
                    batch = batch.set_column(batch.column_names.index(name), name, added[name])
                else:
                    batch = batch.append_column(name, added[name])
            return batch

        _write_batches(path, extended(self._schema.empty_table()), map(extended, self._batches()))
        return True


class ParquetTable(ArrowTable):
    path: Path

    def __init__(self, path: Path) -> None:
        with _opened(path) as file:
            super().__init__(path, file.schema_arrow)
            self._count: int = file.metadata.num_rows

    def count(self) -> int:
        return self._count

    def _batches(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        with _opened(self.path) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                yield pa.Table.from_batches([batch])


class DatasetTable(ArrowTable):
    def __init__(self, dataset: Any) -> None:
        import datasets

        if isinstance(dataset, datasets.DatasetDict | datasets.IterableDatasetDict):
            raise RestyleError(f"The dataset has the splits {listing(list(dataset))}. Pass one: dataset[split].")
        if not isinstance(dataset, datasets.Dataset | datasets.IterableDataset):
            raise RestyleError(f"A table is a file's path or a datasets.Dataset, not a {type(dataset).__name__}.")
        self._dataset = dataset.with_format("arrow")
        first = pa.table({}) if dataset.features else next(self._dataset.iter(1), pa.table({}))
        super().__init__(None, dataset.features.arrow_schema if dataset.features else first.schema)

    def count(self) -> int:
        return sum(map(len, self._batches(self._schema.names[:1])))

    def _batches(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        return iter((self._dataset.select_columns(columns) if columns else self._dataset).iter(_BATCH_ROWS))


def write_parquet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    remaining = iter(rows)
    chunks = iter(lambda: list(islice(remaining, _BATCH_ROWS)), [])
    _write_batches(path, _as_batch(columns, []), (_as_batch(columns, chunk) for chunk in chunks))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as raw, pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise RestyleError(f"{path} cannot be read as Parquet ({cause}). Export or download it again.") from None


def _as_batch(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    return pa.table([_as_array([row[index] for row in rows]) for index in range(len(columns))], names=list(columns))


def _as_array(cells: list[Any]) -> pa.Array:
    kinds = {type(cell) for cell in cells if cell is not None}
    if len(kinds) > 1 and kinds not in ({int, float}, {list, tuple}):  # Arrow would read a number among dates as a date
        return _as_strings(cells)
    try:
        return pa.array(cells)
    except (pa.ArrowException, OverflowError):
        return _as_strings(cells)


def _as_strings(cells: list[Any]) -> pa.Array:
    return pa.array([None if cell is None else as_text(cell) for cell in cells], pa.string())


def _common_field(fields: Sequence[pa.Field]) -> pa.Field:
    try:
        return pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive").field(0)
    except pa.ArrowException:
        return fields[0].with_type(pa.string())


def _write_batches(path: Path, empty: pa.Table, batches: Iterable[pa.Table]) -> None:
    """A column's type is known only after its last cell, so the batches wait on disk until then."""
    fields, count = list(empty.schema), 0
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        for batch in batches:
            fields = [_common_field(pair) for pair in zip(fields, batch.schema, strict=True)]
            with pa.ipc.new_stream(spool, batch.schema) as stream:
                stream.write_table(batch)
            count += 1
        spool.seek(0)
        schema = pa.schema(fields, metadata=empty.schema.metadata)
        with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
            for _ in range(count):
                batch = pa.ipc.open_stream(spool).read_all()
                columns = [_cast(column, field.type) for column, field in zip(batch.columns, fields, strict=True)]
                writer.write_table(pa.table(columns, schema=schema))


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if column.type == kind:
        return column
    return _as_strings(column.to_pylist()) if kind == pa.string() else pa.array(column.to_pylist(), kind)
