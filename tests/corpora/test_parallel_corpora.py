import pytest
from corpora import miniature

from restyle import RestyleError


def pairs(rows):
    return [(row["text"], *row["references"]) for row in rows]


def test_shakespeare_test_is_whole_cased_and_in_both_directions(built):
    test = built("shakespeare")["test"]
    assert pairs(test) == [
        ("Anon, sir!", "Coming, sir!"),
        ("Amen.", "Amen."),
        ("Coming, sir!", "Anon, sir!"),
        ("Amen.", "Amen."),
    ]
    assert [row["style"] for row in test] == ["elizabethan"] * 2 + ["modern"] * 2


def test_shakespeare_train_loses_identical_pairs_and_held_out_lines_on_either_side(built):
    assert sorted(pairs(built("shakespeare")["train"])) == [
        ("Where are you going?", "Whither goest thou?"),
        ("Whither goest thou?", "Where are you going?"),
    ]


def test_prompt_and_reranks_shakespeare_is_not_taken_for_the_test_split(built, copies):
    names = (f"gt_{style}_{side}.txt" for style in ("Shakespearean", "modern") for side in ("input", "output"))
    miniature.write(copies / "prompt_and_rerank/datasets/shakespeare_clean", dict.fromkeys(names, b"fie!\n"))
    with pytest.raises(RestyleError, match="No split of shakespeare"):
        built("shakespeare", copies / "prompt_and_rerank")


def test_turkcorpus_has_eight_references_and_reverses_a_rewrite_that_changed_something(built):
    test = built("complexity")["test"]
    assert [len(row["references"]) for row in test] == [8, 8, 1, 1]
    assert test[1]["references"][7] == "The test house 1 is big 6."
    assert pairs(test)[3] == ("The test house 1 is big 0.", "The test edifice 1 is vast.")
    assert (test[3]["style"], test[3]["target_style"]) == ("simple", "complex")


def test_the_tune_set_is_divided_with_both_directions_of_a_sentence_together(built):
    splits = built("complexity")
    train, validation = ({row["text"].split()[3] for row in splits[name]} for name in ("train", "validation"))
    assert (len(train), len(validation), len(train | validation)) == (8, 2, 10)


def test_the_authors_tokenised_crlf_tables_give_the_same_text(built, copies):
    easse, authors = built("complexity", copies / "easse"), built("complexity", copies / "turkcorpus")
    assert {name: pairs(rows) for name, rows in authors.items()} == {name: pairs(rows) for name, rows in easse.items()}
    assert authors["test"][0]["origin"] == "complexity test (authors' edition)"


def test_multi_style_needs_no_files_and_says_who_wrote_it(built):
    splits = built("multi_style", source=())
    assert {name: len(rows) for name, rows in splits.items()} == {"train": 400, "test": 1200}
    forward, backward = splits["test"][0], splits["test"][600]
    assert (forward["style"], forward["target_style"]) == ("negative_elizabethan", "positive_modern")
    assert ([backward["text"]], backward["references"]) == (forward["references"], [forward["text"]])
    assert "model-written" in forward["origin"]
