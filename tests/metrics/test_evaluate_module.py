import re
from pathlib import Path

import datasets
import evaluate
import pytest

from restyle import RestyleError
from restyle.metrics import intervals, score

FOLDER = Path(__file__).parents[2] / "hub_cards/metrics/style_transfer"
ROWS = {
    "predictions": ["the soup was great", "the room was poor", "the view was awful"],
    "sources": ["the soup was awful", "the room was poor", "the view was lovely"],
    "references": [["the soup was superb", "great soup"], "the room was lovely", ["the view was poor"]],
    "target_style": ["positive", "positive", "negative"],
}


@pytest.fixture
def load(sentiment, tiny, tmp_path):
    judges = {"classifier": sentiment, "language_model": tiny["lm"]}
    return lambda **options: evaluate.load(str(FOLDER), cache_dir=str(tmp_path), **judges | options)


@pytest.fixture
def expected(sentiment, tiny):
    return score(**ROWS, classifier=sentiment, language_model=tiny["lm"])


def test_compute_gives_the_plain_functions_result(load, expected):
    result = load().compute(**ROWS)
    assert result == expected
    assert all(result[key] for key in ("accuracy", "reference_bleu", "self_bleu", "perplexity", "joint", "copy_rate"))


def test_rows_can_be_added_singly_and_in_batches(load, expected):
    metric = load()
    first = {name: column[0] for name, column in ROWS.items()}
    metric.add(prediction=first.pop("predictions"), reference=first.pop("references"), **first)
    metric.add_batch(**{name: column[1:] for name, column in ROWS.items()})
    assert metric.compute() == expected
    metric.add_batch(predictions=ROWS["predictions"], sources=ROWS["sources"], references=ROWS["references"])
    assert metric.compute(target_style=ROWS["target_style"]) == expected


def test_dataset_columns_without_references(load):
    rows = datasets.Dataset.from_dict(ROWS | {"references": [[], [], []]})
    result = load().compute(**{name: rows[name] for name in ROWS})
    assert result["reference_bleu"] is None and result["joint"] > 0


def test_per_sentence_intervals_and_baseline(load, expected):
    result = load().compute(**ROWS, per_sentence=True, confidence_intervals=True, baseline=ROWS["sources"])
    assert result["per_sentence"] == expected.per_sentence()
    assert result["intervals"] == intervals(expected)
    assert result["paired_test"]["joint"]["difference"] == expected["joint"]


def test_errors_are_clear_and_leave_no_rows_behind(load, expected):
    metric = load()
    with pytest.raises(RestyleError, match="references for 1"):
        metric.compute(**ROWS | {"references": [ROWS["sources"]]})
    with pytest.raises(RestyleError, match="exactly one label"):
        metric.compute(**ROWS | {"target_style": "formal"})
    metric.add(prediction="a row without a source")
    with pytest.raises(RestyleError, match="Only some of the added rows have sources"):
        metric.compute(**ROWS)
    with pytest.raises(RestyleError, match="no predictions"):
        metric.compute()
    assert metric.compute(**ROWS) == expected
    with pytest.raises(RestyleError, match="no setting 'clasifier'"):
        load(clasifier="x")


def test_the_cards_example_runs(monkeypatch):
    monkeypatch.chdir(FOLDER.parents[2])
    example = re.search(r"```python\n(.*?)```", (FOLDER / "README.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    exec(example, names)
    assert 20 < names["result"]["perplexity"] < 2000
