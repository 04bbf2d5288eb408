import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.corpora.cleaning import clean_amazon, detokenise, sentence_key


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("i ca n't say it 's good , we 'll see .", "i can't say it's good, we'll see."),
        ("you ' re late ! ! !", "you're late!!!"),
        ("the `` fresh '' cod ( frozen ) cost $ _num_ ...", 'the "fresh" cod (frozen) cost $_num_...'),
        ('He said , " go home " and left .', 'He said, "go home" and left.'),
        ("Oslo -LRB- Norway -RRB- : 40 % water ; cold .", "Oslo (Norway): 40% water; cold."),
        ("the cooks ' hats do n't fit", "the cooks' hats don't fit"),
        ("so - called ' specials ' here", "so - called ' specials ' here"),
        ("we 're gon na go ,  soon . ", "we're gonna go, soon."),
        ("add .5 cups :) see shop .com", "add .5 cups :) see shop .com"),
        ("But 'tis 'strange' , love 'em .", "But 'tis 'strange', love 'em."),
    ],
)
def test_detokenising(raw, clean):
    assert detokenise(raw) == clean


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("it won t fit and i ve had num_num . ", "it won't fit and i've had num_num."),
        ("My son s phone is a Galaxy s num_extend", "my son's phone is a galaxy s num_extend"),
        ("i d skip the vitamin d and the t shirt", "i'd skip the vitamin d and the t shirt"),
        ("it s num_num inches , the galaxy s is not", "it's num_num inches, the galaxy s is not"),
    ],
)
def test_amazon_gets_its_apostrophes_back(raw, clean):
    assert clean_amazon(raw) == clean


@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "a",
                    "It",
                    "cooks",
                    "n't",
                    "'s",
                    "'",
                    '"',
                    "(",
                    ")",
                    ".",
                    ",",
                    "!",
                    ":",
                    "$",
                    "5",
                    "%",
                    "é",
                    "-",
                    "...",
                ],
                "\t",
            ]
        )
    ).map(" ".join)
)
def test_detokenising_only_takes_spaces_away(text):
    assert sentence_key(detokenise(text)) == sentence_key(text)


def test_copies_of_a_sentence_share_a_key():
    assert sentence_key("The cafe\u0301 is n't open .") == sentence_key("the café isn't open.")
    assert sentence_key("the café is open.") != sentence_key("the café isn't open.")
