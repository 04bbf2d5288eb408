"""The scripts behind the docs' correlations and bracket scores, on small files with their corpora's quirks."""

import csv
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from restyle.metrics import score


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module


@pytest.fixture
def correlation(script, monkeypatch):
    """With the metrics that need no large model."""

    def cheap_score(*rows, metrics, **options):
        cheap = ["chrf" if rows[2] else "self_chrf", "accuracy"] if metrics == "all" else metrics
        return score(*rows, metrics=cheap, **options)

    module = script("metrics_correlation")
    monkeypatch.setattr(module, "score", cheap_score)
    return module


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")  # no final newline


def test_mir_ratings_follow_negative_then_positive_sources_and_pickles_stay_unread(correlation, tmp_path, capsys):
    sources = [f"{mood} day {number}" for mood in ("sad", "glad") for number in range(122)]
    human = tmp_path / "evaluations/human"
    for aspect in correlation.MIR_ASPECTS:
        (human / aspect).mkdir(parents=True)
    for kept, setting in enumerate(["rho_0", "rho_0_1", "rho_1"], 1):
        outputs = [text if row < 50 * kept else "glad" for row, text in enumerate(sources)]
        for digit, rows in enumerate([slice(122), slice(122, None)]):
            write(tmp_path / f"data/sentiment.test.{digit}", sources[rows])
            write(tmp_path / f"transfer_model_outputs/AE/{setting}/sentiment.test.{digit}.tsf", outputs[rows])
        content = 1 + np.array(score(outputs, sources, metrics="self_chrf").per_sentence()["self_chrf"]) / 25
        changed = [5.0 if (row < 122) == ("glad" in text) else 1.0 for row, text in enumerate(outputs)]
        np.save(human / f"content_preservation/AE_{setting}.npy", content)
        np.save(human / f"style_transfer_intensity/AE_{setting}.npy", changed)
        if setting != "rho_0":  # not every setting was rated for naturalness
            np.savez(human / f"naturalness/AE_{setting}.npz", absolute=content, relative=np.array([{}]))

    def judge(texts):
        return ["positive" if "glad" in text else "negative" for text in texts]

    correlation.mir(tmp_path, {"words": judge}, None)
    header, _, *rows = (line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:])
    assert header[2:4] == ["content_preservation (732)", "naturalness (488)"]
    assert rows[0][0] == "| `self_chrf`" and rows[0][2:4] == ["1.00 / 1.00"] * 2
    assert rows[1][0] == "| `accuracy` by `words`" and rows[1][1] == "1.00 / 1.00"


def write_asset(root, first_id):
    originals = ["The hall, built of oak, fell.", "Otters swim upstream.", "Frost killed the vines."]
    references = ["The hall fell.", "Otters swim.", "The vines died."]
    write(root / "dataset/asset.test.orig", originals)
    for number in range(10):
        write(root / f"dataset/asset.test.simp.{number}", references)
    (root / "human_ratings").mkdir()
    with (root / "human_ratings/human_ratings.csv").open("w", encoding="utf-8", newline="") as file:
        votes = csv.writer(file)
        votes.writerow(["original", "simplification", "original_sentence_id", "aspect", "worker_id", "rating"])
        for line, output, rating in [(2, "The vines died.", 9), (0, "The hall, it fell.", 5), (1, "Beasts move.", 1)]:
            for aspect in ("simplicity", "meaning", "fluency"):
                votes.writerow([originals[line], output, (line + first_id) % 3, aspect, "harsh", rating])
                if line == 1:  # unstandardised, this one vote would put the worst output first
                    votes.writerow([originals[line], output, (line + first_id) % 3, aspect, "lenient", 100])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_asset_ratings_meet_their_own_references_and_each_raters_scale(correlation, tmp_path, capsys):
    write_asset(tmp_path, first_id=0)
    correlation.asset(tmp_path, lambda texts: ["simple"] * len(texts), None)
    assert "| `chrf` | 1.00 | 1.00 | 1.00 |" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_asset_ratings_that_name_other_lines_are_refused(correlation, tmp_path):
    write_asset(tmp_path, first_id=1)
    with pytest.raises(SystemExit, match="not at their stated lines"):
        correlation.asset(tmp_path, None, None)


def test_treebanks_score_alike_whatever_their_notation_and_markup_is_no_sentence(script, tmp_path, monkeypatch, capsys):
    gum = ["(ROOT", "  (S", "    (NP-SBJ (PRP We))", "    (VP (VBD left))", "    (. .)))"]
    write(
        tmp_path / "gum/splits.md", ["## dev", "* GUM_a", "## test", "* GUM_b", "* GUM_absent", "## train", "* GUM_c"]
    )
    for name in "abc":
        write(tmp_path / f"gum/const/GUM_{name}.ptb", gum)
    masc = [
        "( (CODE <TURN>))",
        "( (S (CODE <PAUSE>) (NP (PRP I)) (VP (VBP agree))))",
        "( (S (-NONE- *)))",
        "( (S (NP-SBJ-1 (PRP We)) (VP (VBD left) (NP (-NONE- *T*-1))) (. .)))",
    ]
    write(tmp_path / "masc/deep/talk.mrg", masc)
    monkeypatch.setattr("sys.argv", ["script", "--gum", str(tmp_path / "gum"), "--masc", str(tmp_path / "masc")])
    script("metrics_brackets").main()
    assert capsys.readouterr().out.splitlines()[2:] == [
        "| GUM dev and test | 2 | 100.0 | 100.0 |",
        "| MASC | 1 | 100.0 | 100.0 |",
    ]
