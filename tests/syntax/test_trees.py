import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from restyle import RestyleError
from restyle.syntax import parse, phrase_tree, read_trees

VOCAB = Vocab()
TAGS = ["NN", "VBD", "VBG", "JJ", "RB", "IN", "CC", "TO", "WDT", "MD", ","]
RELATIONS = [
    "nsubj",
    "aux",
    "conj",
    "cc",
    "punct",
    "mark",
    "prep",
    "pobj",
    "dobj",
    "det",
    "compound",
    "amod",
    "ccomp",
    "relcl",
    "acl",
    "case",
    "advmod",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The soup was very cold.", "(S (NP DT NN ) (VP VBD (ADJP RB JJ ) ) . )"),
        ("She did not sit on the floor.", "(S (NP PRP ) (VP VBD RB (VP VB (PP IN (NP DT NN ) ) ) ) . )"),
        ("We ate bread and cheese.", "(S (NP PRP ) (VP VBD (NP NN CC NN ) ) . )"),
        ("He stood up and spoke.", "(S (NP PRP ) (VP (VP VBD (PRT RP ) ) CC (VP VBD ) ) . )"),
        ("I cooked and she ate.", "(S (S (NP PRP ) (VP VBD ) ) CC (S (NP PRP ) (VP VBD ) . ) )"),
        ("I know that she left.", "(S (NP PRP ) (VP VBP (SBAR IN (S (NP PRP ) (VP VBD ) ) ) ) . )"),
        ("I met a man who sings.", "(S (NP PRP ) (VP VBD (NP (NP DT NN ) (SBAR (WHNP WP ) (S (VP VBZ ) ) ) ) ) . )"),
    ],
)
def test_phrases_of_plain_sentences(text, expected):
    (tree,) = parse([text])
    assert " ".join(tree.linearize()[1:-1]) == expected


@st.composite
def documents(draw):
    """Any dependency tree, crossing arcs included."""
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = {word: draw(st.sampled_from(order[:place] or [word])) for place, word in enumerate(order)}
    tags, relations = ([draw(st.sampled_from(choices)) for _ in order] for choices in (TAGS, RELATIONS))
    words = range(len(order))
    return Doc(VOCAB, [f"w{n}" for n in words], heads=[heads[n] for n in words], deps=relations, tags=tags)


@settings(max_examples=400)
@given(documents())
def test_every_word_is_kept_in_order_and_the_notation_round_trips(doc):
    tree = phrase_tree(doc)
    assert [leaf.word for leaf in tree.leaves()] == [token.text for token in doc]
    assert read_trees(str(tree)) == [tree]


def test_a_very_deep_parse_does_not_overflow_the_stack():
    doc = Doc(VOCAB, ["of"] * 1500, heads=[0, *range(1499)], deps=["prep"] * 1500, tags=["IN"] * 1500)
    assert len(read_trees(str(phrase_tree(doc)))[0].leaves()) == 1500


def test_one_tree_per_text_whatever_it_holds():
    empty, two, bracketed = parse(["", "It rained.\n\nWe left.", "It (mostly) works."])
    assert str(empty) == "(ROOT)"
    assert [child.label for child in two.children] == ["S", "S"]
    assert read_trees(str(bracketed)) == [bracketed]


def test_treebank_notation_loses_function_tags_and_empty_elements():
    first, second = read_trees("( (S (NP-SBJ-1 (-NONE- *))\n (VP (VB Go) (ADVP-DIR (RB home)))))\n(NP (-LRB- -LRB-))")
    assert str(first) == "(ROOT (S (VP (VB Go) (ADVP (RB home)))))"
    assert list(first.spans()) == [("ADVP", 1, 2), ("VP", 0, 2), ("S", 0, 2), ("ROOT", 0, 2)]
    assert second.leaves()[0].word == "("


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a)", "still open"),
        ("(NN a)\n)", "outside any bracket, on line 2"),
        ("(NP the cat)", "without a tag"),
        ("(X " * 5000, "more than 200 deep"),
    ],
    ids=range(4),
)
def test_malformed_brackets_are_refused(text, message):
    with pytest.raises(RestyleError, match=message):
        read_trees(text)
