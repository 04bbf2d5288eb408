from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.corpora.rows import both_ways
from restyle.corpora.splitting import divide


def sentences(rows):
    return {sentence for row in rows for sentence in (row["text"], *row["references"])}


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 80)), max_size=40), st.integers())
def test_dividing_loses_no_row_and_shares_no_sentence(numbers, seed):
    rows = both_ways([(f"line {a}", f"LINE  {b}") for a, b in numbers], ("old", "new"), str)
    parts = divide(rows, {"train": 8, "validation": 1, "test": 1}, seed)
    assert sorted((row for part in parts.values() for row in part), key=repr) == sorted(rows, key=repr)
    keys = [{key for row in part for key in row.sentence_keys()} for part in parts.values()]
    assert all(first.isdisjoint(second) for first, second in combinations(keys, 2))


def test_syndecs_split_pools_everything_and_depends_only_on_the_seed(built):
    splits = built("yelp", splits="8:1:1")
    assert [len(rows) for rows in splits.values()] == [74, 9, 9]
    assert all(sentences(a).isdisjoint(sentences(b)) for a, b in combinations(splits.values(), 2))
    assert splits["test"][0]["origin"] == "yelp test (8:1:1, seed 0)"
    assert built("yelp", splits="8:1:1") == splits
    assert sentences(built("yelp", splits="8:1:1", seed=1)["test"]) != sentences(splits["test"])


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_pooling_a_stand_in_makes_every_split_one(built, split):
    assert "stand-in" in built("yelp", stand_in=True, splits="8:1:1")[split][0]["origin"]
