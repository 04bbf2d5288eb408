"""Writing one split as a parquet file that is named after its content."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from restyle.corpora.rows import Row

SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "style": pa.string(),
        "target_style": pa.string(),
        "references": pa.list_(pa.string()),
        "raw_text": pa.string(),
        "raw_references": pa.list_(pa.string()),
        "origin": pa.string(),
    }
)
HASH_DIGITS = 16
ROW_GROUP = 10_000
"""Streaming reads a row group at a time."""


def write_split(folder: Path, benchmark: str, split: str, rows: Sequence[Row], origin: str) -> str:
    """Returns the path within `folder`. `datasets` caches local folders by file name, so new rows need a new name."""
    columns = {column.name: [getattr(row, column.name) for row in rows] for column in fields(Row)}
    digest = hashlib.sha256(json.dumps([origin, columns]).encode()).hexdigest()
    path = f"{benchmark}/{split}-{digest[:HASH_DIGITS]}.parquet"
    (folder / benchmark).mkdir(exist_ok=True)
    table = pa.table({**columns, "origin": [origin] * len(rows)}, schema=SCHEMA)
    pq.write_table(table, folder / path, compression="zstd", row_group_size=ROW_GROUP)
    return path


def written_pattern(benchmark: str) -> str:
    """A glob for every file that `write_split` may have written for a benchmark."""
    return f"{benchmark}/*-{'[0-9a-f]' * HASH_DIGITS}.parquet"
