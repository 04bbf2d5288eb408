import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from restyle import RestyleError, Style
from restyle.scorer import BUCKETS, StyleScorer
from restyle.style_files import SCORER_FILE, built_in_names


@pytest.fixture(scope="module")
def scorer(formal_pairs):
    return StyleScorer.fit(*zip(*formal_pairs, strict=True))


@pytest.mark.parametrize("name", built_in_names())
def test_a_pool_teaches_a_scorer_to_rank_unseen_examples(name):
    style = Style.from_pretrained(name)
    scorer = replace(style, examples=()).scorer
    pairs = [(example.source, example.target) for example in style.examples if example.source != example.target]
    before, after = (scorer.probabilities(side) for side in zip(*pairs, strict=True))
    assert np.mean(after > before) >= 0.75


def test_a_style_without_examples_scores_everything_alike():
    assert Style("bare", "Rewrite it.").scorer.probabilities(["a", "b c"]).tolist() == [0.5, 0.5]


def test_odd_texts_get_a_probability(scorer):
    scores = scorer.probabilities(["", " ", "\ud83d", "字" * 100_000])
    assert ((scores > 0) & (scores < 1)).all()
    assert len(scorer.probabilities([])) == 0


def test_a_rare_phrase_gets_no_weight_of_its_own(formal_pairs, scorer):
    sources, targets = zip(*formal_pairs, strict=True)
    with_secret = StyleScorer.fit(sources, [f"Zorblatt Quexley {targets[0]}", *targets[1:]])
    assert set(with_secret.weights[:BUCKETS].nonzero()[0]) <= set(scorer.weights[:BUCKETS].nonzero()[0])


def test_a_learned_scorer_is_saved_and_an_outdated_one_is_removed(tmp_path, scorer):
    style = replace(Style.from_pretrained("casual"), learned_scorer=scorer)
    style.save_pretrained(tmp_path)
    loaded = Style.from_pretrained(tmp_path)
    assert loaded == style
    assert np.array_equal(replace(loaded, alpha=1).scorer.weights, scorer.weights)
    Style.from_pretrained("casual").save_pretrained(tmp_path)
    assert not (tmp_path / SCORER_FILE).exists()


def test_a_damaged_or_newer_scorer_is_refused(tmp_path, scorer):
    Style.from_pretrained("casual").save_pretrained(tmp_path)
    (tmp_path / SCORER_FILE).write_bytes(b"cut short")
    with pytest.raises(RestyleError, match="Cannot read the scorer"):
        Style.from_pretrained(tmp_path)
    save_file({"weights": scorer.weights}, tmp_path / SCORER_FILE, metadata={"format_version": "2"})
    with pytest.raises(RestyleError, match="has format 2"):
        Style.from_pretrained(tmp_path)


def test_opening_a_learned_style_imports_no_torch(tmp_path, scorer):
    replace(Style.from_pretrained("casual"), learned_scorer=scorer).save_pretrained(tmp_path)
    script = "import sys, restyle; restyle.Style.from_pretrained(sys.argv[1]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
