import csv
import json

import pytest

from restyle.metrics import load_classifier, score
from restyle.tables import write_table

SOURCES = ["the soup was awful", "the room was poor", "the view was dreadful"]
OUTPUTS = ["the soup was great", "", "the view was dreadful"]
FIRST = ["the soup was superb", "the room was lovely", "the view was great"]
SECOND = ["great soup, really", "a lovely room", "a superb view"]
REFERENCES = [list(pair) for pair in zip(FIRST, SECOND, strict=True)]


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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate out.txt --sources short.txt", "short.txt has 2 rows, but there are 3 outputs"),
        ("evaluate out.txt --references short.txt", "short.txt has 2 rows"),
        ("evaluate out.txt short.txt", "short.txt has 2 outputs for 3 inputs"),
        ("evaluate shuffled.csv --sources in.txt", "same order"),
        ("evaluate tabs.txt", "holds a tab"),
        ("evaluate pairs.csv", "Choose one with --column"),
        ("evaluate pandas.csv", "is not JSON"),
        ("evaluate out.txt --per-sentence out.txt", "never overwritten"),
        ("evaluate out.txt --per-sentence scores.txt", "plain text"),
        ("evaluate out.txt --label positive", "STYLE=LABEL"),
        ("evaluate missing.txt", "no file missing.txt"),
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
    (tmp_path / "tabs.txt").write_text("it was a bad day for us\tit was good\nso poor\tso good\n")
    result = restyle(*arguments.split())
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
