import shutil
from collections import Counter

import pytest

from restyle import RestyleError


def test_gyafc_references_are_named_by_their_own_style_and_the_directions_are_unaligned(built, copies):
    test = built("gyafc", copies / "GYAFC_Corpus")["test"]
    sources = [f"informal test {tag}" for tag in ("E0", "E1", "F0", "F1")] + ["formal test E0", "formal test F0"]
    assert [row["text"] for row in test] == sources
    for row in test:
        assert row["text"].startswith(row["style"])
        assert row["references"] == [f"{row['target_style']} rewrite {n} of test {row['text'][-2:]}" for n in range(4)]


def test_gyafc_train_is_paired_both_ways_and_keeps_the_case_and_spacing_that_are_its_style(built):
    pairs = {row["text"]: row["references"] for row in built("gyafc")["train"]}
    assert len(pairs) == 12
    assert pairs["informal Train F2 !!"] == ["formal Train F2 !!"]
    assert pairs["formal Train F2 !!"] == ["informal Train F2 !!"]


def test_one_domain_is_never_passed_off_as_both(built, copies):
    shutil.rmtree(copies / "GYAFC_Corpus/Entertainment_Music")
    with pytest.raises(RestyleError, match="--domain"):
        built("gyafc")
    validation = built("gyafc", domain="Family_Relationships")["validation"]
    assert [row["text"] for row in validation] == ["informal tune F0", "informal tune F1", "formal tune F0"]
    assert validation[0]["origin"] == "gyafc validation (Family_Relationships)"


def test_without_a_licensed_copy_the_command_says_how_to_get_one(restyle, copies, tmp_path):
    run = restyle("data", "gyafc", "--output", tmp_path / "built")
    assert run.status == 1
    assert "https://github.com/raosudha89/GYAFC-corpus" in run.err
    assert "--stand-in" in run.err
    assert not (tmp_path / "built").exists()


def test_the_stand_ins_references_are_named_by_their_sources_style(built):
    informal, formal = built("gyafc", stand_in=True)["test"]
    assert (informal["text"], informal["references"][3]) == ("informal question?", "formal answer 3")
    assert (formal["text"], formal["references"][0]) == ("formal question?", "informal answer 0")
    assert formal["origin"] == "gyafc test (stand-in)"


def test_neither_genre_nor_tokenisation_predicts_the_style_of_rated_sentences(built):
    splits = built("gyafc", stand_in=True)
    assert (len(splits["train"]), len(splits["validation"])) == (18, 2)
    rows = splits["train"] + splits["validation"]
    assert Counter((row["text"].split()[0], row["style"]) for row in rows) == {
        (genre, style): count
        for genre, count in {"answers": 4, "blog": 3, "email": 2, "news": 1}.items()
        for style in ("informal", "formal")
    }
    assert {row["text"].split(maxsplit=3)[3] for row in rows} == {"isn't an e-mail.", "isn't a café."}
    assert {(row["text"].split()[1], row["style"]) for row in rows} == {('"-2.0', "informal"), ('"1.5', "formal")}


@pytest.mark.parametrize("score", ["1,5", "nan"])
def test_a_score_that_is_no_number_is_named(built, copies, score):
    (copies / "formality_pavlick/data/email").write_text(f"{score}\t1\tid\tHello.\n")
    with pytest.raises(RestyleError, match=f"email: the score '{score}' is not a number"):
        built("gyafc", stand_in=True)
