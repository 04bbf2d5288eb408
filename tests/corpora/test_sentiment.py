import shutil
from collections import Counter

import pytest
from corpora.miniature import YELP_TEST, text

from restyle import RestyleError
from restyle.corpora import read_provenance


def test_yelp_has_four_references_and_the_digit_is_the_source_style(built):
    test = built("yelp")["test"]
    assert [(row["style"], row["target_style"]) for row in test[1:3]] == [
        ("negative", "positive"),
        ("positive", "negative"),
    ]
    assert test[2] == {
        "text": "we loved the _num_ pies!",
        "style": "positive",
        "target_style": "negative",
        "references": [f"rewrite {index} of 10." for index in range(4)],
        "raw_text": "we loved the _num_ pies !",
        "raw_references": [f"rewrite {index} of 10 ." for index in range(4)],
        "origin": "yelp test",
    }


def test_the_reference_that_is_not_utf8_keeps_its_accent(built):
    assert built("yelp")["test"][1]["references"][2] == "the décor is fine."


@pytest.mark.parametrize(("word", "read"), [("décor".encode(), "décor"), (b"d\xa8\xa6cor", "d\ufffd\ufffdcor")])
def test_an_edited_copy_of_that_reference_is_read_as_utf8(built, copies, word, read):
    (copies / "dualrl/references/yelp/reference2.0").write_bytes(b"edited\n" + word)
    row = built("yelp")["test"][1]
    assert (row["references"][2], row["origin"]) == (read, "yelp test (modified files)")


def test_without_dualrl_there_is_one_reference_and_results_say_so(built, copies):
    row = built("yelp", copies / "li2018")["test"][0]
    assert (row["references"], row["raw_references"]) == (["li's 00"], ["Li's 00"])
    assert row["origin"] == "yelp test (one reference)"


def test_amazon_references_are_joined_on_their_source_not_by_line(built):
    assert [(row["text"], row["references"]) for row in built("amazon")["test"]] == [
        ("it won't charge.", ["it charges."]),
        ("i've returned it.", ["i've kept it."]),
        ("the lid leaks.", ["the lid seals"]),
        ("it's sturdy.", ["it's flimsy"]),
        ("fits well.", ["fits badly."]),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("reference.1", text("fits well .\tno"), "no rewrite of the test sentence 'it s sturdy"),
        ("reference.1", text("fits well .\tno", "it s sturdy ."), "line 2 has 1 tab-separated columns, not 2"),
        ("reference.1", text('fits well .\t"so ""well"""'), "line 1 has the doubled quotation marks"),
        ("sentiment.test.1", text("fits well ."), "lacks 1 of the sentences"),
    ],
)
def test_references_that_do_not_match_the_test_set_are_refused(built, copies, name, content, cause):
    (copies / "li2018/data/amazon" / name).write_bytes(content)
    with pytest.raises(RestyleError, match=cause):
        built("amazon")


@pytest.mark.parametrize("name", ["yelp", "amazon"])
def test_held_out_sentences_leave_the_published_train_split(built, name):
    splits = built(name)
    assert {row["text"] for row in splits["train"]} == {f"{m} dish {n}." for m in ("bad", "good") for n in range(40)}
    assert {row["style"] for row in splits["train"][:10]} == {"negative", "positive"}
    assert [row["references"] for row in splits["validation"]] == [[]] * 4


def test_the_yelp_stand_in_loses_the_test_set_inside_shens_dev_files(built, copies, tmp_path):
    assert YELP_TEST[0][0] in (copies / "yelp_shen2017/data/yelp/sentiment.dev.0").read_text()
    train = built("yelp", stand_in=True)["train"]
    # Also gone: repeats, a validation sentence, a test reference, and a sentence that has both labels.
    expected = [f"{mood}{dish}." for mood in ("bad", "good") for dish in (" cake", " tea", "")]
    assert sorted(row["text"] for row in train) == expected
    assert {row["origin"] for row in train} == {"yelp train (stand-in)"}
    provenance = read_provenance(tmp_path / "built", "yelp")
    assert [split.stand_in for split in provenance.splits.values()] == [True, False, False]
    assert not provenance.redistributable


def test_the_stand_in_is_refused_when_the_test_set_cannot_be_taken_out_of_it(built, copies):
    with pytest.raises(RestyleError, match="holds test sentences"):
        built("yelp", [copies / "yelp_shen2017", copies / "yelp_train_subset"], stand_in=True)


def test_a_stand_in_is_never_used_unasked(built, copies):
    (copies / "li2018/data/yelp/sentiment.train.1").unlink()
    assert list(built("yelp")) == ["validation", "test"]


def test_shens_files_are_not_taken_for_lis_of_the_same_names(built, copies, tmp_path):
    shen = shutil.move(copies / "yelp_shen2017", tmp_path / "renamed")
    with pytest.raises(RestyleError, match="another corpus with the same file names"):
        built("yelp", shen)
    splits = built("yelp", [shen, copies], stand_in=True)
    assert [len(rows) for rows in splits.values()] == [6, 4, 4]


def test_the_amazon_stand_in_is_unpaired_distinct_and_balanced(built):
    train = built("amazon", stand_in=True)["train"]
    assert Counter(row["style"] for row in train) == {"negative": 2, "positive": 2}
    assert sorted(row["text"] for row in train if row["style"] == "positive") == ["it lasts.", "strong, thick."]
    assert not any(row["references"] or "\r" in row["raw_text"] for row in train)
