import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle import Example, RestyleError
from restyle.synthesis import cleaning
from restyle.synthesis.cleaning import clean_pairs, clean_texts, held_out_order
from restyle.synthesis.learning import split_held_out


def test_everything_left_out_is_counted():
    rows = [("hi", "Hello."), (" hi\n", "Hello. "), ("", "x"), ("x", None), (float("nan"), "x"), ("a  b", "a b")]
    cleaned = clean_pairs([*rows, ("x" * 1001, "y"), ("ok", "OK")])
    assert cleaned.items == [("hi", "Hello."), ("ok", "OK")]
    assert str(cleaned) == (
        "Read 8 pairs; left out 3 with an empty side, 1 with identical sides, 1 over 1,000 characters long, "
        "1 repeated; 2 usable."
    )


def test_a_long_pair_is_split_only_where_its_sentences_match():
    source, target = (" ".join(f"{start} order number {n} today." for n in range(12)) for start in ("Send", "We send"))
    cleaned = clean_pairs([(source, target), (source, "Send them all.")])
    assert cleaned.items[0] == ("Send order number 0 today.", "We send order number 0 today.")
    assert (len(cleaned.items), cleaned.split, cleaned.items[-1]) == (13, 1, (source, "Send them all."))


def test_texts_are_split_and_counted():
    cleaned = clean_texts(["The wind rose. " * 30, "", "---", "Calm.", "x" * 200_000])
    assert cleaned.items == ["The wind rose.", "Calm."]
    assert cleaned.left_out == {"without words": 2, "over 1,000 characters long": 1, "repeated": 29}


def test_a_surplus_is_sampled(monkeypatch):
    monkeypatch.setattr(cleaning, "MAX_USABLE", 10)
    cleaned = clean_pairs((f"a{n}", f"b{n}") for n in range(25))
    assert len(cleaned.items) == 10
    assert "15 at random, beyond 10" in str(cleaned)


@pytest.mark.parametrize("pair", [["a", "b"], Example("a", "b"), {"source": "a", "target": "b"}, np.array(["a", "b"])])
def test_forms_of_a_pair(pair):
    assert clean_pairs([pair]).items == [("a", "b")]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("pairs.csv", "must be a list"),
        (["ab"], "Example 1 is 'ab'"),
        ([("a", "b"), ("a", "b", "c")], "Example 2"),
        ([{"a": "b", "c": "d"}], "pair"),
        ([("a", 3)], "3"),
        ([("a", "\ud83d")], "whole character"),
    ],
)
def test_what_is_no_pair_is_refused(pairs, message):
    with pytest.raises(RestyleError, match=message):
        clean_pairs(pairs)


@given(st.lists(st.tuples(st.text("ab \n", max_size=4), st.text("ab \n", max_size=4))))
def test_every_row_is_kept_or_counted(pairs):
    cleaned = clean_pairs(pairs)
    assert len(cleaned.items) + cleaned.left_out.total() == cleaned.read == len(pairs)


def test_held_out_sources_are_unseen_and_do_not_depend_on_row_order():
    pairs = [(f"source {n % 40}", f"target {n}") for n in range(120)]
    learned_from, held = split_held_out(pairs, 5)
    assert (len(learned_from), len(held)) == (90, 10)
    assert not dict(learned_from).keys() & dict(held).keys()
    reordered = [source for source, _ in reversed(pairs)]
    assert [reordered[row] for row in held_out_order(reordered)[:10]] == [source for source, _ in held]
