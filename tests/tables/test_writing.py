import datetime
import json
import os
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.errors import RestyleError
from restyle.tables import check_extendable, extend_table, read_table, write_table, writing

FORMATS = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
COLUMNS = ["id", "text", "note"]
ROWS = [["007", 'she said "hi", twice', "NA"], ["1e5", "two\nlines\there; café 🙂", "1.10"], ["3", " padded ", "null"]]
NEW = ["text_restyled", "flags"]


def shout(table, output, **options):
    extend_table(table, output, NEW, ((text.upper(), "ok") for text in table.texts()), **options)


def values(path):
    return [list(row.values()) for row in read_table(path).rows()]


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("target", FORMATS)
def test_extending_keeps_every_cell(tmp_path, source, target):
    write_table(tmp_path / f"in.{source}", COLUMNS, ROWS)
    shout(read_table(tmp_path / f"in.{source}"), tmp_path / f"out.{target}")
    assert read_table(tmp_path / f"out.{target}").columns == COLUMNS + NEW
    assert values(tmp_path / f"out.{target}") == [[*row, row[1].upper(), "ok"] for row in ROWS]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("format", FORMATS)
def test_any_text_survives(tmp_path, format):
    character = st.sampled_from('",;\t|\r\n \\_x0D<&\x0b\u2028') | st.characters(codec="utf-8", min_codepoint=1)
    text = st.text(character, max_size=12).filter(lambda text: text.strip() and text.strip()[0] not in "=+-@＝＋－＠")
    text = text.filter(lambda text: text[0] not in "\t\r")

    @settings(max_examples=25 if format == "xlsx" else 100)
    @given(st.lists(st.tuples(text, text, text), max_size=4))
    def check(rows):
        write_table(tmp_path / f"in.{format}", ["text", "other"], [row[:2] for row in rows] or [("a", "b")])
        table = read_table(tmp_path / f"in.{format}")
        extend_table(table, tmp_path / f"out.{format}", ["new"], [row[2:] for row in rows] or [("c",)])
        assert values(tmp_path / f"out.{format}") == ([list(row) for row in rows] or [["a", "b", "c"]])

    check()


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.csv",
            '\ufeffReviews\r\n\r\n"ID"; Text ;sum\r\n"007";a, b;=A1\r\n;;\r\n8;"c;d"',
            '\ufeffReviews\r\n\r\n"ID"; Text ;sum;text_restyled;flags\r\n"007";a, b;=A1;A, B;ok\r\n;;\r\n'
            '8;"c;d";;"C;D";ok',
        ),
        ("a.csv", "sep=;\nid;text\n1;a;\n", "sep=;\nid;text;text_restyled;flags\n1;a;A;ok\n"),
        ("a.tsv", 'id\ttext\n1\t"a" b\n', 'id\ttext\ttext_restyled\tflags\n1\t"a" b\t"A" B\tok\n'),
        (
            "a.jsonl",
            '{"text":"\\u00e9","n":1.10}\r\n\n{}',
            '{"text":"\\u00e9","n":1.10, "text_restyled": "É", "flags": "ok"}\r\n\n'
            '{"text_restyled": "", "flags": "ok"}',
        ),
    ],
)
def test_text_formats_keep_their_bytes(tmp_path, name, before, after):
    (tmp_path / name).write_bytes(before.encode())
    shout(read_table(tmp_path / name), tmp_path / f"out-{name}")
    assert (tmp_path / f"out-{name}").read_bytes() == after.encode()


@pytest.mark.parametrize("format", ["csv", "tsv"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "- item", "@SUM(A1)", "  =1", "\t=1", "\r=1", "-1+1"])
def test_no_generated_formula(tmp_path, format, text):
    write_table(tmp_path / f"in.{format}", ["text", "score"], [[text, -1.5]])
    extend_table(read_table(tmp_path / f"in.{format}"), tmp_path / f"out.{format}", ["new"], [[text]])
    assert values(tmp_path / f"out.{format}") == [[f"'{text}", "-1.5", f"'{text}"]]


@pytest.mark.parametrize("format", FORMATS)
def test_a_column_is_replaced_only_on_request(tmp_path, format):
    write_table(tmp_path / f"in.{format}", ["flags", "text"], [["old", "a"]])
    table, output = read_table(tmp_path / f"in.{format}"), tmp_path / f"out.{format}"
    with pytest.raises(RestyleError, match="already has 'flags'"):
        shout(table, output)
    shout(table, output, replace=True)
    assert list(read_table(output).rows()) == [{"flags": "ok", "text": "a", "text_restyled": "A"}]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("count", "message"), [(2, "more rows"), (4, "fewer rows")])
def test_a_wrong_count_leaves_the_old_output(tmp_path, format, count, message):
    write_table(tmp_path / f"in.{format}", COLUMNS, ROWS)
    (output := tmp_path / f"out.{format}").write_text("old")
    with pytest.raises(RestyleError, match=message):
        extend_table(read_table(tmp_path / f"in.{format}"), output, ["new"], [["x"]] * count)
    assert output.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("format", FORMATS)
def test_an_error_in_the_values_is_not_blamed_on_the_file(tmp_path, format):
    def failing():
        yield ["x"]
        raise OSError("disk full")

    write_table(tmp_path / f"in.{format}", COLUMNS, ROWS)
    with pytest.raises(OSError, match="disk full"):
        extend_table(read_table(tmp_path / f"in.{format}"), tmp_path / f"out.{format}", ["new"], failing())


def test_bad_outputs_are_refused_early(tmp_path):
    write_table(source := tmp_path / "in.csv", COLUMNS, ROWS)
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "folder.csv").mkdir()
    for name, message in {
        "in.csv": "never overwritten",
        "soft.csv": "never overwritten",
        "hard.csv": "never overwritten",
        "folder.csv": "is a folder",
        "in.csv/out.csv": "not a writable folder",
        "out.xls": "names no format",
        "out.txt": "cannot hold the columns",
    }.items():
        with pytest.raises(RestyleError, match=message):
            check_extendable(read_table(source), tmp_path / name, NEW)


def test_writing_replaces_only_on_success(tmp_path):
    (path := tmp_path / "a[1].txt").write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), writing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", [path.name])
    draft.write_text("as a killed run leaves it")
    with writing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), os.listdir(tmp_path)) == ("new", [path.name])
    assert path.stat().st_mode & 0o777 == 0o600


def test_jsonl_is_valid_json(tmp_path):
    write_table(tmp_path / "new" / "a.jsonl", ["a", "b", "c"], [{"a": float("nan"), "b": datetime.date(2024, 3, 1)}])
    assert json.loads((tmp_path / "new" / "a.jsonl").read_text()) == {"a": None, "b": "2024-03-01", "c": None}


def test_text_has_one_line_a_row(tmp_path):
    write_table(tmp_path / "a.txt", ["text"], ["a\r\nb", "", "=c"])
    assert (tmp_path / "a.txt").read_text() == "a b\n\n=c\n"


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_memory_is_flat(tmp_path, format):
    def peak(rows):
        write_table(tmp_path / f"in.{format}", ["id", "text"], ((n, f"text {n} " * 20) for n in range(rows)))
        tracemalloc.start()
        shout(read_table(tmp_path / f"in.{format}"), tmp_path / f"out.{format}")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert 1.5 * peak(300) > peak(3000)


def test_csv_needs_no_heavy_library(tmp_path):
    code = (
        "import sys; from restyle.tables import *; write_table(sys.argv[1], ['text'], ['a']); "
        "read_table(sys.argv[1]).count(); print({'pyarrow', 'openpyxl', 'datasets', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"], text=True) == "set()\n"
