import json
import re
import runpy
import shutil
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard

from restyle import RestyleError
from restyle.corpora import BENCHMARKS, build_benchmark, export_redistributable, load_benchmark, read_provenance

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "built"


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_six_scripts_fill_one_folder_that_plain_load_dataset_reads(copies, folder, monkeypatch):
    for name in BENCHMARKS:
        monkeypatch.setattr("sys.argv", [f"{name}.py", "--output", str(folder), "--source", str(copies)])
        runpy.run_path(str(ROOT / "datasets_scripts" / f"{name}.py"), run_name="__main__")
    string, strings = datasets.Value("string"), datasets.List(datasets.Value("string"))
    for name, benchmark in BENCHMARKS.items():
        loaded, streamed = (datasets.load_dataset(str(folder), name, streaming=stream) for stream in (False, True))
        assert tuple(loaded) == benchmark.splits
        for split, rows in loaded.items():
            assert list(rows.features.values()) == [string, string, string, strings, string, strings, string]
            assert rows.column_names[:4] == ["text", "style", "target_style", "references"]
            assert set(zip(rows["style"], rows["target_style"], strict=True)) == {
                benchmark.styles,
                benchmark.styles[::-1],
            }
            assert rows.to_list() == list(streamed[split]) == load_benchmark(name, folder, split=split).to_list()


def test_a_rebuild_is_not_served_stale_and_leaves_only_the_users_files(copies, folder):
    build_benchmark("yelp", folder, copies)
    assert len(datasets.load_dataset(str(folder), "yelp", split="validation")) == 4
    (folder / "yelp/mine.parquet").write_text("keep")
    (copies / "li2018/data/yelp/sentiment.dev.0").write_text("a new line .\n")
    (copies / "li2018/data/yelp/sentiment.train.0").unlink()
    build_benchmark("yelp", folder, copies)
    rebuilt = datasets.load_dataset(str(folder), "yelp")
    assert list(rebuilt) == ["validation", "test"]
    assert rebuilt["validation"][0]["text"] == "a new line."
    assert sorted(re.split("[-.]", file.name)[0] for file in (folder / "yelp").iterdir()) == [
        "mine",
        "test",
        "validation",
    ]


def test_builds_are_identical_in_any_order(copies, tmp_path):
    for folder, names in (("a", ["yelp", "complexity"]), ("b", ["complexity", "yelp", "yelp"])):
        for name in names:
            build_benchmark(name, tmp_path / folder, copies)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_deleted_benchmark_leaves_the_card_at_the_next_build(copies, folder):
    build_benchmark("yelp", folder, copies)
    shutil.rmtree(folder / "yelp")
    with pytest.raises(RestyleError, match="is missing"):
        load_benchmark("yelp", folder)
    build_benchmark("shakespeare", folder, copies)
    assert len(datasets.load_dataset(str(folder), "shakespeare", split="test")) == 4


def test_the_command_says_what_it_left_out(restyle, copies, folder):
    (copies / "li2018/data/yelp/sentiment.train.0").unlink()
    run = restyle("data", "yelp", "--output", folder, "--source", copies / "li2018")
    assert run.status == 0
    assert "yelp validation: 4 rows" in run.out
    assert "yelp train is left out: data/yelp/sentiment.train.0" in run.err
    assert "one reference, not four" in run.err
    with pytest.raises(RestyleError, match=r"no train split \(data/yelp/sentiment\.train\.0"):
        load_benchmark("yelp", folder, split="train")


def test_a_train_split_that_could_not_be_checked_says_so(copies):
    (copies / "shakespeare/data/test.modern.nltktok").unlink()
    with pytest.warns(UserWarning, match="train may hold test sentences"):
        assert len(load_benchmark("shakespeare", split="train", source=copies)) == 4


def test_clones_are_found_under_githubs_names(built, copies):
    expected = built("yelp")
    (copies / "li2018").rename(copies / "Sentiment-and-Style-Transfer-master")
    (copies / "dualrl").rename(copies / "DualRL-f412d903de683cf00ca471a1e413f916911a811c")
    assert built("yelp") == expected


@pytest.mark.parametrize(
    ("resave", "modified"),
    [
        (lambda content: content.replace(b"\n", b"\r\n"), False),
        (lambda content: content.replace(b"\n", b"\r"), True),
        (lambda content: b"\xef\xbb\xbf" + content, True),
        (lambda content: content.rstrip(), True),
        (lambda content: content + b"\n \n", True),
    ],
    ids=["crlf", "cr", "bom", "no-final-newline", "blank-lines-at-the-end"],
)
def test_a_resaved_file_gives_the_same_rows(built, copies, folder, resave, modified):
    expected = built("shakespeare")["test"]
    file = copies / "shakespeare/data/test.modern.nltktok"
    file.write_bytes(resave(file.read_bytes()))
    assert [row | {"origin": "shakespeare test"} for row in built("shakespeare")["test"]] == expected
    assert bool(read_provenance(folder, "shakespeare").splits["test"].modified_files) == modified


def test_only_newlines_end_a_line_and_a_blank_one_shifts_nothing(built, copies):
    (copies / "shakespeare/data/test.original.nltktok").write_text("Lo\u2028there\x0c!\n\nFie !\n", encoding="utf-8")
    (copies / "shakespeare/data/test.modern.nltktok").write_text("Look !\nLost\nUgh !\n")
    rows = built("shakespeare")["test"][:2]
    assert [(row["text"], row["references"]) for row in rows] == [("Lo there!", ["Look!"]), ("Fie!", ["Ugh!"])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"One line .\n", r"has 2 lines but \S+ has 1"),
        (b"Fine .\nCaf\xe9 .\n", "line 2, is not UTF-8"),
        ("One .\nTwo .\n".encode("utf-16-le"), "NUL bytes"),
        (b"\n", "is empty"),
    ],
)
def test_a_broken_file_is_named_and_the_earlier_build_stays(copies, folder, content, cause):
    build_benchmark("shakespeare", folder, copies)
    before = contents(folder)
    (copies / "shakespeare/data/test.modern.nltktok").write_bytes(content)
    with pytest.raises(RestyleError, match=cause) as raised:
        build_benchmark("shakespeare", folder, copies)
    assert "test.modern.nltktok" in str(raised.value)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("imdb", {}, "Choose from yelp, amazon"),
        ("shakespeare", {"stand_in": True}, "has no stand-in"),
        ("yelp", {"domain": "Family_Relationships"}, "Only gyafc"),
        ("gyafc", {"domain": "Sports"}, "Entertainment_Music or"),
        ("gyafc", {"domain": "Family_Relationships", "stand_in": True}, "has no domains"),
        ("yelp", {"splits": "9:1"}, "standard or 8:1:1"),
        ("yelp", {"seed": 3}, "no effect"),
        ("yelp", {"source": "nowhere"}, "nowhere is not a folder"),
    ],
)
def test_bad_settings_name_their_cause(copies, folder, name, options, cause):
    with pytest.raises(RestyleError, match=cause):
        build_benchmark(name, folder, **{"source": copies, **options})


def test_somebody_elses_readme_is_not_overwritten(copies, folder):
    folder.mkdir()
    (folder / "README.md").write_text("mine")
    with pytest.raises(RestyleError, match="left alone"):
        build_benchmark("yelp", folder, copies)
    assert contents(folder) == {Path("README.md"): b"mine"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"format_version": 1', '"format_version": 2', "format 2"), ("{", "[", "damaged"), ('"yelp/', '"../', "damaged")],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(copies, folder, old, new, cause):
    build_benchmark("yelp", folder, copies)
    manifest = folder / "benchmarks.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(RestyleError, match=cause):
        load_benchmark("yelp", folder)


def test_loading_what_was_not_built_gives_the_command(copies, folder):
    build_benchmark("yelp", folder, copies)
    with pytest.raises(RestyleError, match=r"holds only yelp\. Run `restyle data amazon"):
        load_benchmark("amazon", folder)
    with pytest.raises(RestyleError, match="already built"):
        load_benchmark("yelp", folder, stand_in=True)


def test_an_export_holds_nothing_that_may_not_be_passed_on(copies, folder, tmp_path):
    for name in ("yelp", "gyafc", "shakespeare", "complexity"):
        build_benchmark(name, folder, copies, stand_in=name == "yelp")
    public = tmp_path / "public"
    exported = export_redistributable(folder, public, "team/benchmarks")
    assert all(provenance.redistributable for provenance in exported)
    assert sorted(f"{file.parent.name} {file.name.split('-')[0]}" for file in public.glob("*/*")) == [
        *("complexity test", "complexity train", "complexity validation", "yelp test", "yelp validation")
    ]
    assert list(datasets.load_dataset(str(public), "yelp")) == ["validation", "test"]
    card = DatasetCard.load(public / "README.md")
    assert 'load_dataset("team/benchmarks", "yelp")' in card.text
    assert "`restyle data shakespeare --output FOLDER`" in card.text
    with pytest.raises(RestyleError, match="onto itself"):
        export_redistributable(folder, folder)


def test_the_cards_snippet_runs(copies, folder):
    build_benchmark("amazon", folder, copies)
    snippet = re.search("```python(.*?)```", (folder / "README.md").read_text(), re.DOTALL)[1]
    names = {}
    exec(snippet.replace('"path/to/this/folder"', json.dumps(str(folder))), names)
    assert len(names["benchmark"]["test"]) == 5


def test_the_committed_repository_is_what_the_builder_writes_today(copies, folder):
    committed = ROOT / "hub_cards/datasets/style_transfer_benchmarks"
    build_benchmark("multi_style", folder)
    fix = f"run `restyle data multi_style --output {committed.relative_to(ROOT)}`"
    assert contents(committed).keys() == contents(folder).keys(), fix
    assert (committed / "README.md").read_text() == (folder / "README.md").read_text(), fix
    assert len(datasets.load_dataset(str(committed), "multi_style", split="test")) == 1200
