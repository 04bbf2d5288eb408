import io

import pytest

from restyle.errors import RestyleError
from restyle.tables import MAX_LINE_LENGTH, read_lines, read_table

TEXTS = ["good, café", "bad"]


@pytest.fixture
def table(tmp_path):
    def read(content, name="a.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"good, café"\n2,bad\n',
        "\ufeffID; TEXT \r\n1;good, café\r\n2;bad",
        "id|text\r1|good, café\r2|bad\r",
        "id\ttext\n1\tgood, café\n2\tbad\n",
        "sep=;\nid;text\n1;good, café\n2;bad\n",
        'id, text\n1, "good, café"\n2, bad\n',
        'Reviews\nid,text\n1,"good, café"\n2,bad\n',
        'Review,\n,\nid,text\n\n1,"good, café"\n , \n2,bad\n,\n',
        "Reviews, March, all shops\nid;text\n1;good, café\n2;bad\n",
        'Export\nSource,CRM\nDate,today\n\nid,text,stars\n1,"good, café",5\n2,bad,1\n',
        'Source,CRM\nDate,today\n\nid,text,stars\n1,"good, café",5\n2,bad,1\n',
        ',text\n0,"good, café"\n1,bad\n',
        ',,\n,id,text\n,1,"good, café"\n,2,bad\n',
        'id,text\n1,"good, café",\n2,bad,\n',
        'id,text,note\n1,"good, café"\n2,bad\n',
        'id,text\n1,"good, café"\n\ufeffid,text\n2,bad\n',
        "text;Price, EUR\ngood, café;1,5\nbad;2,5\n",
        'text,comment\n"good, café",review\nbad,text\n',
        'Review\n"good, café"\n\nbad\n',
        "text\ngood, café\nbad\n",
        'My reviews\ntext\n"good, café"\nbad\n',
        '# Exported\n# today\ntext\n"good, café"\nbad\n',
    ],
)
def test_forms_of_one_csv(table, content):
    assert list(table(content).texts()) == TEXTS


@pytest.mark.parametrize(
    ("content", "column", "texts"),
    [
        ("Comment\nwho,words\nann,hi\nbob,yo\n", "words", ["hi", "yo"]),
        (",kind,words\n0,review,hi\n1,comment,yo\n", "words", ["hi", "yo"]),
        (",words\na,hi\nb,yo\n", "words", ["hi", "yo"]),
        ("kind,words\n\nreview,hi\n\ncomment,yo\n", "words", ["hi", "yo"]),
        ("remarks\nhello, world\nbye, now\n", "remarks", ["hello, world", "bye, now"]),
        ("text\nno, comment\nok\n", None, ["no, comment", "ok"]),
        ("text\nhi\n\nmessage\nyes|no\n", None, ["hi", "message", "yes|no"]),
        ('text\nhi\n""\nyo\n', None, ["hi", "", "yo"]),
        ("id,Review Text\n1,NA\n2,\n3,007\n", " review_text", ["NA", "", "007"]),
        ("text,text\na,b\n", "text (column 2)", ["b"]),
        ("Text,text\na,b\n", "Text", ["a"]),
    ],
)
def test_data_is_not_taken_for_layout(table, content, column, texts):
    assert list(table(content).texts(column)) == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'id\ttext\n1\t"Hi" she said\n2\t"open\n3\tshut"\n', ['"Hi" she said', '"open', 'shut"']),
        ("a.tsv", 'id\ttext\n1\t"open\n2\tshut"\n', ['"open', 'shut"']),
        ("a.tsv", 'id\ttext\n1\t"two\nlines"\n2\t"say ""hi"""\n', ["two\nlines", 'say "hi"']),
        ("a.tsv", 'text\n"Hi" she said\nok, then\n', ['"Hi" she said', "ok, then"]),
        ("a.txt", "id\tText\r\n1\thi\r\n", ["hi"]),
        ("a.csv.txt", 'id,text\n1,"hi, you"\n', ["hi, you"]),
        ("a.txt", "Review;Stars\nhi, you;5\n", ["hi, you"]),
        ("a.txt", '{"id": 1, "text": "hi"}\n{"text": "yo"}\n', ["hi", "yo"]),
        ("a.txt", "Before, after\nhi, you\n", ["Before, after", "hi, you"]),
        ("a.txt", "Before,\nwe ate.\n", ["Before,", "we ate."]),
        ("a.txt", "before , after\n", ["before , after"]),
        ("a.txt", "{name} says hi\n", ["{name} says hi"]),
        ("a.md", '+++\r\ntitle = "x"\r\n+++\r\nOne\r\n', ["One"]),
        ("a.md", "---\n\nOne\n\n---\n\nTwo\n", ["One", "Two"]),
        ("test.0", "\ufeffa\r\n\r\nb\u2028c\x0c\n\n \n", ["a", "", "b\u2028c\x0c"]),
        ("a.JSONL", '{"id":1}\n\n{"text":"a"}\n{"Text":7}\n{"text":NaN}', ["", "a", "7", ""]),
        (
            "a.md",
            "---\ntitle: x\n---\n# Head\n\nOne\n*two*.\n\n```\ncode\n```\n\n- item\n\n> quote\n",
            ["One *two*.", "item", "quote"],
        ),
        ("a.md", "Ours:\n\n| id | Text |\n|--|--|\n| 1 | a \\| b |\n| 2 | c |\n", ["a | b", "c"]),
    ],
)
def test_other_text_formats(table, name, content, texts):
    assert list(table(content, name).texts()) == texts
    assert table(content, name).count() == len(texts)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n1,good, bad\n2,ok\n", "line 2 has 3 cells"),
        ("a.csv", "id,text,note\n1,good, bad,\n2,ok,\n", "line 2 has 4 cells"),
        ("a.csv", "id,text\n1,two\nlines\n", "line 3 has 1 cell"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,"open\n3,ok\n', "line 4: a quoted cell"),
        ("a.csv", 'id,text\n1,"say \\"hi\\" now"\n', "line 2: a quoted cell"),
        ("a.csv", 'text\nok\n"open\nok\n', "line 3: a quoted cell"),
        ("a.csv", "id,words\n1,a\n", "Its columns are 'id', 'words'. Choose one with --column"),
        ("a.csv", "great food\nbad service\n", "If line 1 is not the header"),
        ("a.csv", "text,text\na,b\n", r"'text \(column 1\)', 'text \(column 2\)'"),
        ("a.csv", "review,comment\na,b\n", "2 columns that could be meant"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), "not UTF-8.*CSV UTF-8"),
        ("a.csv", "text\nhi\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "hi\n".encode("utf-16-le"), "not UTF-8"),
        ("a.jsonl", '{"text":"a"}\n{"text":', "line 2 is not JSON"),
        ("a.json", '[\n{"text":"a"}\n]', "JSON array"),
        ("a.jsonl", '"a"\n', "not an object"),
        ("a.jsonl", '{"text":["a"]}', "holds a list"),
        ("a.jsonl", '{"text":"cut \\ud83d"}', "line 1.*half a character"),
        ("a.xlsx", "text\na\n", "not a readable workbook"),
        ("a.parquet", "text\na\n", "cannot be read as Parquet"),
        ("a.xls", "x", "Save it as .xlsx"),
        ("a.csv.gz", "x", "Unpack it"),
    ],
)
def test_refusals_name_the_cause(table, name, content, message):
    with pytest.raises(RestyleError, match=message) as refusal:
        list(table(content, name).texts())
    assert name in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(RestyleError, match="There is no file"):
        read_table(tmp_path / "a.csv")
    with pytest.raises(RestyleError, match="is a folder"):
        read_table(tmp_path)


def test_pair_columns(table):
    assert table("Target,id,Source \na,1,b\n").pair_columns() == ("Source", "Target")
    assert table("text,rewrite\na,b\n").pair_columns() == ("text", "rewrite")
    assert table("casual,formal\na,b\n").pair_columns("Casual", "formal") == ("casual", "formal")
    with pytest.raises(RestyleError, match="--target-column"):
        table("casual,formal\na,b\n").pair_columns()
    with pytest.raises(RestyleError, match="both the source and the target"):
        table("source,target\na,b\n").pair_columns(source="target")


def test_json_keys_on_one_line_stay_apart(table):
    rows = table('{"text":"a","Text":"b"}\n{"TEXT":"c"}', "a.jsonl").rows()
    assert list(rows) == [{"text": "a", "Text": "b"}, {"text": "c", "Text": None}]


def test_rows_are_numbered_as_an_editor_shows_them(table):
    assert [number for number, _ in table('Title\nid,text\n1,"a\nb"\n\n2,c\n').numbered_rows()] == [3, 6]


def test_lines_keep_their_endings_and_the_stream():
    stream = io.BytesIO("\ufeffa\r\nb\rc\n\nd".encode())
    assert list(read_lines(stream, keepends=True)) == ["a\r\n", "b\r", "c\n", "\n", "d"]
    assert not stream.closed


def test_a_long_line_is_refused_without_being_read():
    assert len(next(read_lines(io.BytesIO(b"x" * MAX_LINE_LENGTH + b"\r\n")))) == MAX_LINE_LENGTH
    stream = io.BytesIO(b"ok\n" + b"x" * 10_000_000)
    with pytest.raises(RestyleError, match="line 2 is longer than the limit of 1,000,000"):
        list(read_lines(stream))
    assert stream.tell() < 2 * MAX_LINE_LENGTH


def test_long_cells(table):
    assert len(next(table("id,text\n1," + "x" * 200_000).texts())) == 200_000
    with pytest.raises(RestyleError, match="line 2: a cell runs past the limit"):
        table('id,text\n1,"' + ("x" * 999 + "\n") * 1100).count()
