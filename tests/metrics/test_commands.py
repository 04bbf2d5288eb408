import csv
import json

import pytest

from restyle.metrics import load_classifier, score
from restyle.tables import extend_table, read_table, write_table

SOURCES = ["the soup was awful", "the room was poor", "the view was dreadful"]
OUTPUTS = ["the soup was great", "", "the view was dreadful"]
FIRST = ["the soup was superb", "the room was lovely", "the view was great"]
SECOND = ["great soup, really", "a lovely room", "a superb view"]
REFERENCES = [list(pair) for pair in zip(FIRST, SECOND, strict=True)]
NO_MODELS = "--language-model", "none"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"in": SOURCES, "out": OUTPUTS, "first": FIRST, "second": SECOND, "short": FIRST[:2]}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")


@pytest.fixture
def evaluate(restyle, sentiment):
    def run(*arguments):
        result = restyle("evaluate", *arguments, "--classifier", sentiment, "--language-model", "none", "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


@pytest.fixture
def expected(sentiment):
    return score(OUTPUTS, SOURCES, REFERENCES, "positive", classifier=sentiment, language_model=None)


def test_one_file_per_column(evaluate, expected):
    references = "--references", "first.txt", "--references", "second.txt"
    assert (
        evaluate("out.txt", "--sources", "in.txt", *references, "--to", "positive")["out.txt"].items()
        >= expected.items()
    )


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet", "t.xlsx"])
@pytest.mark.parametrize(
    "columns",
    [
        {"review": SOURCES, "review_restyled": OUTPUTS, "references": REFERENCES},
        {"Source": SOURCES, "Prediction": OUTPUTS, "Reference 1": FIRST, "Reference 2": SECOND},
    ],
)
def test_one_table_with_everything(name, columns, evaluate, expected):
    write_table(name, [*columns, "target_style"], zip(*columns.values(), ["positive"] * 3, strict=True))
    assert evaluate(name)[name].items() >= expected.items()


def test_the_printed_table_baseline_and_per_sentence_file(restyle, sentiment):
    arguments = "first.txt --baseline in.txt --sources in.txt --to positive --metrics accuracy --per-sentence rows.csv"
    result = restyle("evaluate", *arguments.split(), "--classifier", sentiment)
    assert result.out.splitlines()[3].split()[:6] == ["accuracy", "1.000", "1.000", "to", "1.000", "+1.000"]
    with open("rows.csv", encoding="utf-8-sig") as file:
        rows = [(row["system"], row["prediction"], float(row["accuracy"])) for row in csv.DictReader(file)]
    assert rows == [("first.txt", text, 1) for text in FIRST] + [("in.txt", text, 0) for text in SOURCES]


def test_a_benchmark_gives_the_inputs_and_one_direction_can_be_scored(restyle):
    from restyle.corpora import load_benchmark

    assert restyle("data", "multi_style", "--output", "data").status == 0
    rows = [row for row in load_benchmark("multi_style", "data", split="test") if row["style"] == "positive_modern"]
    write_table("human.txt", ["text"], [row["references"][:1] for row in rows])
    trained = restyle("classifier", "--benchmark", "multi_style", "--data", "data", "--output", "judge")
    assert "classified correctly" in trained.out
    command = [
        "evaluate",
        "human.txt",
        "--benchmark",
        "multi_style",
        "--data",
        "data",
        "--classifier",
        "judge",
        "--metrics",
        "joint",
        "--json",
    ]
    assert json.loads(restyle(*command, "--to", "negative_elizabethan").out)["human.txt"]["joint"] > 90
    assert f"{len(rows)} outputs for {2 * len(rows)} inputs" in restyle(*command).err


def test_empty_outputs_on_the_last_lines_count_as_failures(evaluate, tmp_path):
    (tmp_path / "gave_up.txt").write_text(f"{FIRST[0]}\n\n\n")
    for inputs in (["--sources", "in.txt"], ["--references", "first.txt"], ["--baseline", "first.txt"]):
        scores = evaluate("gave_up.txt", *inputs, "--to", "positive")["gave_up.txt"]
        assert (scores["accuracy"], scores["empty_rate"]) == pytest.approx((1 / 3, 2 / 3))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_the_apostrophe_that_disarms_a_formula_is_not_scored(name, evaluate, tmp_path):
    (tmp_path / f"in.{name}").write_text("text\n@ann the soup was awful\n- the room was poor\n'tis poor\n")
    table = read_table(f"in.{name}")
    extend_table(table, name, ["text_restyled", "reference"], ([text, text] for text in table.texts()))
    scores = evaluate(name, "--to", "positive")[name]
    assert (scores["copy_rate"], scores["chrf"]) == (1, 100)


@pytest.mark.parametrize("heading", ["Prediction", "output", "target", "text"])
def test_a_lone_column_is_read_under_any_usual_heading(heading, evaluate):
    write_table("lone.csv", [heading], FIRST)
    assert evaluate("lone.csv", "--references", "lone.csv", "--to", "positive")["lone.csv"]["chrf"] == 100


def test_a_totals_row_is_pointed_out(restyle, tmp_path):
    write_table("sums.csv", ["id", "output", "stars"], [[1, "Total bliss", 4], [2, "fine", 3], ["Total", "", 7]])
    write_table("words.csv", ["source", "output"], [["so poor", "great"], ["Total", "Grand total"]])
    assert "sums.csv, line 4 looks like totals" in restyle("evaluate", "sums.csv", "--metrics", "empty_rate").err
    assert "totals" not in restyle("evaluate", "words.csv", "--metrics", "empty_rate").err


def test_a_workbook_named_with_its_sheet_is_never_overwritten(restyle, tmp_path):
    write_table("book.xlsx", ["source"], SOURCES)
    before = (tmp_path / "book.xlsx").read_bytes()
    result = restyle("evaluate", "out.txt", "--sources", "book.xlsx#Sheet1", "--per-sentence", "book.xlsx", *NO_MODELS)
    assert "never overwritten" in result.err and (tmp_path / "book.xlsx").read_bytes() == before


def test_raw_scores_against_upstreams_text_and_the_result_names_the_split(restyle, tmp_path):
    folder = tmp_path / "copy/data/amazon"
    folder.mkdir(parents=True)
    for digit, (text, rewrite) in enumerate([("it won t start", "it s fine"), ("i m glad", "i m sad")]):
        (folder / f"sentiment.test.{digit}").write_text(f"{text}\n")
        (folder / f"reference.{digit}").write_text(f"{text}\t{rewrite}\n")
    assert restyle("data", "amazon", "--output", "data", "--source", "copy").status == 0
    write_table("ours.txt", ["text"], ["it won t start", "i m sad"])
    command = "evaluate", "ours.txt", "--benchmark", "amazon", "--data", "data", *NO_MODELS
    assert restyle(*command).out.startswith("ours.txt, on amazon test (modified files)\n")
    raw = json.loads(restyle(*command, "--raw", "--json").out)["ours.txt"]
    assert (raw["benchmark"], raw["copy_rate"]) == ("amazon test (modified files), raw text", 0.5)
    assert raw["by_target_style"]["negative"]["chrf"] == 100
    assert "--raw" in restyle(*command).err and "--raw" not in restyle(*command, "--raw").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate out.txt --sources short.txt", "short.txt has 2 rows, but there are 3 outputs"),
        ("evaluate out.txt --references short.txt", "short.txt has 2 rows"),
        ("evaluate out.txt short.txt", "short.txt has 2 outputs for 3 inputs"),
        ("evaluate shuffled.csv --sources in.txt", "same order"),
        ("evaluate swapped.csv --sources five.txt", "row 4 has the source of row 5"),
        ("evaluate headless.csv", "If line 1 is not the header"),
        ("evaluate short.txt --references headless.csv", "If line 1 is not the header"),
        ("evaluate gaps.txt --sources in.txt", "there are 2 outputs"),
        ("evaluate out.txt --raw", "--raw needs --benchmark"),
        ("evaluate out.txt --split train", "--split needs --benchmark"),
        ("evaluate out.txt --benchmark gyafc", "pass its folder as --data"),
        ("evaluate tabs.txt", "holds a tab"),
        ("evaluate pairs.csv", "Choose one with --column"),
        ("evaluate pandas.csv", "is not JSON"),
        ("evaluate out.txt --per-sentence out.txt", "never overwritten"),
        ("evaluate out.txt --per-sentence scores.txt", "plain text"),
        ("evaluate out.txt --label positive", "STYLE=LABEL"),
        ("evaluate missing.txt", "no file missing.txt"),
        ("classifier --input units.csv --output judge", "line 2 is the only one with the style '(mood)'"),
        ("classifier --input units.csv --data data --output judge", "--data needs --benchmark"),
        ("classifier --output judge", "exactly one of"),
        ("classifier --texts in.txt --output judge", "STYLE=FILE"),
        ("classifier --texts a=in.txt --output judge", "the texts have 1"),
        ("classifier --texts a=in.txt --texts b=first.txt --output .", "not empty"),
        ("classifier --texts a=in.txt --texts b=first.txt --output judge --epochs 3", "go with --kind roberta"),
    ],
)
def test_bad_input_ends_in_one_line(arguments, message, restyle, tmp_path):
    write_table("shuffled.csv", ["source", "output"], zip(SOURCES[::-1], FIRST[::-1], strict=True))
    write_table("pairs.csv", ["text", "target"], zip(SOURCES, FIRST, strict=True))
    write_table("pandas.csv", ["output", "references"], zip(FIRST, map(str, REFERENCES), strict=True))
    write_table("swapped.csv", ["source", "output"], zip("abced", "ABCED", strict=True))
    write_table("five.txt", ["text"], "abcde")
    labelled = [(text, style) for style, texts in {"bad": SOURCES, "good": FIRST}.items() for text in texts]
    write_table("units.csv", ["text", "style"], [("(words)", "(mood)"), *labelled])
    (tmp_path / "headless.csv").write_text("\n".join(FIRST))
    (tmp_path / "gaps.txt").write_text("one\ntwo\n\n\n\n")
    (tmp_path / "tabs.txt").write_text("it was a bad day for us\tit was good\nso poor\tso good\n")
    result = restyle(*arguments.split(), *(NO_MODELS if arguments.startswith("evaluate") else ()))
    assert result.status and not result.out and message in result.err and result.err.count("\n") == 1


@pytest.mark.parametrize("kind", ["fasttext", "roberta"])
def test_a_trained_classifier_has_learned_the_styles(kind, restyle, reviews, tiny):
    write_table("reviews.csv", ["review", "label"], zip(*reviews, strict=True))
    options = ["--model", tiny["encoder"], "--epochs", 80, "--learning-rate", 0.003] if kind == "roberta" else []
    result = restyle("classifier", "--input", "reviews.csv", "--kind", kind, "--output", "judge", *options)
    assert result.status == 0 and "18 negative, 18 positive" in result.err
    assert load_classifier("judge").predict(reviews[0]) == reviews[1]


def test_a_fine_tuned_language_model_finds_its_corpus_less_surprising(restyle, tiny):
    options = "--kind", "gpt2", "--model", tiny["lm"], "--epochs", 20, "--learning-rate", 0.01
    assert restyle("classifier", "--input", "in.txt", "--output", "lm", *options).status == 0
    before, after = (score(SOURCES, metrics="perplexity", language_model=lm) for lm in (tiny["lm"], "lm"))
    assert after["perplexity"] < 3 < 15 < before["perplexity"]
