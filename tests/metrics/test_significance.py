import random

import pytest
from scipy.stats import binom, binomtest

from restyle import RestyleError
from restyle.metrics import intervals, paired_test, score


def empties(flags):
    """Scores whose empty_rate is the mean of `flags`, so that exact binomial results apply."""
    sources = [f"source {number}" for number in range(len(flags))]
    return score(["" if flag else "text" for flag in flags], sources, metrics="empty_rate")


def test_interval_of_a_rate_is_the_binomials():
    low, high = intervals(empties([1] * 60 + [0] * 140), resamples=4000)["empty_rate"]
    assert (low * 200, high * 200) == pytest.approx(binom.interval(0.95, 200, 0.3), abs=1)


def test_p_value_is_the_sign_tests_and_ignores_shared_rows():
    shared = [1] * 40 + [0] * 40
    system, baseline = empties([1] * 14 + [0] * 6 + shared), empties([0] * 14 + [1] * 6 + shared)
    result = paired_test(system, baseline, resamples=4000)["empty_rate"]
    assert result.difference == pytest.approx(0.08)
    assert result.p_value == pytest.approx(binomtest(14, 20).pvalue, abs=0.015)
    assert (result.low, result.high) == pytest.approx((-0.005, 0.165), abs=0.015)


def test_a_system_does_not_differ_from_itself():
    scores = score(["a b c d", "e f"], ["a b c x", "e g"], ["a b c d", "e h"], language_model=None)
    assert {(c.difference, c.low, c.high, c.p_value) for c in paired_test(scores, scores).values()} == {(0, 0, 0, 1)}


def test_shuffling_the_rows_changes_nothing():
    chooser = random.Random(0)
    rows = [[" ".join(chooser.choices("abcd", k=6)) for _ in range(3)] for _ in range(30)]

    def results():
        ours, theirs, sources = zip(*rows, strict=True)
        first, second = (score(outputs, sources, metrics="self_bleu") for outputs in (ours, theirs))
        return intervals(first, resamples=200), paired_test(first, second, resamples=200)

    before = results()
    chooser.shuffle(rows)
    assert results() == before


def test_a_baseline_with_no_text_has_infinite_perplexity_and_no_nan(tiny):
    ours, theirs = (score(texts, metrics="perplexity", language_model=tiny["lm"]) for texts in (["the soup"], [""]))
    assert intervals(theirs)["perplexity"] == (float("inf"),) * 2
    assert paired_test(ours, theirs)["perplexity"].p_value == 1


def test_unlike_runs_are_not_compared():
    scores = score(["a", "b"], ["x", "y"], metrics="self_bleu")
    with pytest.raises(RestyleError, match="different metrics or settings"):
        paired_test(scores, score(["a", "b"], ["x", "y"], metrics="self_bleu", lowercase=True))
    with pytest.raises(RestyleError, match="differ at row 0"):
        paired_test(scores, score(["b", "a"], ["y", "x"], metrics="self_bleu"))
    with pytest.raises(RestyleError, match="confidence"):
        intervals(scores, confidence=95)
