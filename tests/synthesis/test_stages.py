import numpy as np
import pytest

from restyle import RestyleError, Style
from restyle.embedding import load_embedder
from restyle.scorer import StyleScorer
from restyle.synthesis import Settings
from restyle.synthesis.analysis import supported
from restyle.synthesis.calibration import search
from restyle.synthesis.edits import edit_rate
from restyle.synthesis.negative import irrelevant_chunks, negative_sample
from restyle.synthesis.pairing import echoes, faithful, mine
from restyle.synthesis.selection import EmbeddedPairs, cluster_centres, select


def test_centres_are_the_means_of_separate_clusters():
    points = np.eye(3)[:, None] * 50 + np.random.default_rng(0).normal(size=(3, 40, 3))
    centres = cluster_centres(points.reshape(-1, 3), 3, seed=0)
    assert np.allclose(centres[centres.argmax(1).argsort()], points.mean(1))


@pytest.mark.parametrize("embedder", ["sentence", "dependency"])
def test_each_kind_of_pair_is_represented(embedder):
    frames = ["the {} soup was too salty", "can u fix the {} printer?", "i ran, swam and rode a {} bike"]
    sources = [frame.format(word) for frame in frames for word in ("old", "new", "red", "big")]
    embedded = EmbeddedPairs([(source, source.capitalize() + ".") for source in sources])
    selection = select(embedded, embedded.fit_scorer(), Settings(examples=3, embedder=embedder, screen=False))
    assert sorted(row // 4 for row in selection.rows) == [0, 1, 2]


def test_pairs_with_equal_vectors_still_give_distinct_examples():
    embedded = EmbeddedPairs([("hi", target) for target in ("Hi", "HI", "hI")])
    assert sorted(select(embedded, embedded.fit_scorer(), Settings(examples=3)).rows) == [0, 1, 2]


@pytest.mark.parametrize("selection", ["clusters", "random"])
def test_screening_passes_over_misaligned_and_reversed_pairs(formal_pairs, selection):
    misaligned = [(formal_pairs[row][0], formal_pairs[row + 7][1]) for row in range(10)]
    embedded = EmbeddedPairs([*formal_pairs, *misaligned, *(pair[::-1] for pair in formal_pairs[:5])])
    assert max(select(embedded, embedded.fit_scorer(), Settings(selection=selection)).rows) < len(formal_pairs)


def test_the_negative_sample_is_far_from_the_prompt():
    chunks = irrelevant_chunks()
    first = negative_sample(Style("a", chunks[0]))
    assert first in chunks[1:]
    assert negative_sample(Style("b", first)) != first
    assert negative_sample(Style("c", first), "none") == ""


@pytest.mark.parametrize(
    ("line", "finished", "kept"),
    [
        ('"Gonna" becomes "going to".', True, '"Gonna" becomes "going to".'),
        ('"Gonna" becomes "going to", and "lol" is dropped.', True, '"Gonna" becomes "going to".'),
        ('"Hey" becomes "hello".', True, ""),
        ('"Late" is replaced with "late".', True, ""),
        ("It is longer, and it also has a", False, "It is longer."),
    ],
)
def test_an_analysis_keeps_only_what_the_pair_supports(line, finished, kept):
    assert supported(line, finished, ("gonna be late", "I am going to be late.")) == kept


@pytest.mark.parametrize(("rewrite", "rate"), [("a b c d", 0), ("a b c e", 0.25), ("A b c d", 0.25), ("e", 1)])
def test_edit_rate(rewrite, rate):
    assert edit_rate("a b c d", rewrite) == rate


@pytest.mark.parametrize(("wanted", "bias"), [(0.3, 0), (0.2, 1.43), (0.05, 4), (0.38, -1.14), (0.95, -4)])
def test_calibration_finds_the_bias_or_the_nearest_limit(wanted, bias):
    assert search(lambda bias: 0.3 - 0.07 * bias, wanted)[0] == bias


def test_mining_recovers_pairs_that_were_shuffled(formal_pairs):
    sources, targets = [source for source, _ in formal_pairs], sorted(target for _, target in formal_pairs)
    vectors = load_embedder().embed([*sources, *targets]).numpy()
    mined = mine(sources, targets, vectors, StyleScorer.fit(sources, targets, vectors=vectors))
    assert len(mined) >= 10
    assert set(mined) <= set(formal_pairs)


def test_a_line_that_repeats_the_description_is_no_example():
    assert echoes("Tell me the rules, like a ship's log.", "Like a ship's log")
    assert not echoes("Noon: a printer has failed.", "Like a ship's log, very terse")


def test_made_pairs_are_filtered():
    text = "The train leaves at noon."
    made = [
        "The train departs at noon.",
        text,
        "",
        "My cat likes fresh fish.",
        "Does the train leave at noon?",
        f"{text} " * 4,
    ]
    assert faithful([(other, text) for other in made]) == [(made[0], text)]


@pytest.mark.parametrize(
    "options",
    [{"examples": 0}, {"seed": -1}, {"order": "best"}, {"preset": "x"}, {"k": 3}, {"screen": "no"}, {"alpha": -1}],
)
def test_bad_settings_are_refused_by_name(options):
    with pytest.raises(RestyleError, match=next(iter(options))):
        Settings.of(**options)
