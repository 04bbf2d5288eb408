import datetime

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from restyle.errors import RestyleError
from restyle.tables import extend_table, read_table, write_table


def test_parquet_keeps_its_types(tmp_path):
    rows = 9000  # several batches
    source = pa.table(
        {
            "id": pa.array(range(rows), pa.int16()),
            "kind": pa.array(["a", "b", None] * (rows // 3)).dictionary_encode(),
            "at": pa.array(range(rows), pa.timestamp("ns", "UTC")),
            "Text": [f"t{number}" for number in range(rows)],
        }
    )
    pq.write_table(source, tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    values = ((text.upper(), ["late"] if text == "t8999" else []) for text in table.texts())
    extend_table(table, tmp_path / "out.parquet", ["new", "flags"], values)
    output = pq.read_table(tmp_path / "out.parquet")
    assert output.select(source.column_names).combine_chunks().equals(source)
    assert output.select(["new", "flags"]).to_pylist()[-1] == {"new": "T8999", "flags": ["late"]}
    assert table.count() == rows


def test_a_column_takes_a_type_that_holds_all_its_cells(tmp_path):
    write_table(tmp_path / "a.parquet", ["late", "wider", "mixed"], [*[[None, 1, 7]] * 5000, ["x", 1.5, "007"]])
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert rows[0] == {"late": None, "wider": 1.0, "mixed": "7"}
    assert rows[-1] == {"late": "x", "wider": 1.5, "mixed": "007"}


def test_a_dataset_is_read_as_selected(tmp_path):
    dataset = datasets.Dataset.from_dict({"text": ["a", None, "c"], "label": ["x", "y", "x"]})
    table = read_table(dataset.class_encode_column("label").select([2, 1]).with_format("numpy"))
    assert (table.count(), list(table.texts())) == (2, ["c", ""])
    extend_table(table, tmp_path / "a.parquet", ["new"], ["C", ""])
    output = datasets.Dataset(pq.read_table(tmp_path / "a.parquet"))
    assert output.to_dict() == {"text": ["c", None], "label": [0, 1], "new": ["C", ""]}
    assert output.features["label"].names == ["x", "y"]


def test_a_streaming_dataset():
    stream = datasets.Dataset.from_dict({"words": ["a", "b"]}).to_iterable_dataset()
    assert list(read_table(stream).texts()) == ["a", "b"]
    assert list(read_table(stream.map(lambda row: {"text": row["words"].upper()})).texts()) == ["A", "B"]


def test_what_is_no_dataset():
    with pytest.raises(RestyleError, match="splits 'train'"):
        read_table(datasets.DatasetDict(train=datasets.Dataset.from_dict({"text": ["a"]})))
    with pytest.raises(RestyleError, match="not a list"):
        read_table(["a"])


def test_a_number_among_dates_stays_that_number(tmp_path):
    write_table(tmp_path / "a.parquet", ["day"], [[datetime.datetime(2024, 3, 1)], [5]])
    assert list(read_table(tmp_path / "a.parquet").texts()) == ["2024-03-01", "5"]
