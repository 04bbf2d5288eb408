import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle import RestyleError
from restyle.autoencoder.alignment import apply_edits, join_words, split_words
from restyle.autoencoder.processing import END_ID, MASK_ID, normalize


@given(text=st.text() | st.sampled_from(["a <mask> b", "</s>", "<pad><s>", "naïve 寿司 🍣"]))
def test_any_text_survives_the_tokenizer_as_text(corpus, text):
    ((*tokens, end),) = corpus.processor.token_ids([text])
    assert end == END_ID
    assert all(token > MASK_ID for token in tokens)
    assert corpus.processor.decode(tokens) == normalize(text, lowercase=True)


def test_the_parse_has_tags_and_brackets_but_no_words(processor):
    (ids,) = processor("The soup was icy.").syntax_ids
    assert " ".join(processor.syntax_vocabulary[i] for i in ids) == "(ROOT (S (NP DT NN ) (VP VBD (ADJP JJ ) ) . ) )"


def test_a_users_own_parse_is_used(processor):
    (ids,) = processor("soup", parses="(NP-SBJ (NN soup) (ODD x))").syntax_ids
    assert [processor.syntax_vocabulary[i] for i in ids] == ["(ROOT", "(NP", "NN", "<unknown>", ")", ")"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": ["cake", "soup " * 41]}, "Text 2 .* has 41 tokens, and this model reads at most 40"),
        ({"text": "soup", "parses": "(S " + "(NN soup)" * 200 + ")"}, "parse tokens, and this model reads at most 180"),
        ({"text": "soup", "parses": "(S (NN soup)"}, "bracket still open"),
        ({"text": "soup", "style": "warm"}, "trained on: cold, hot, mild"),
        ({"text": "soup", "weight": float("nan")}, "number from 0 up"),
        ({"text": ["soup", "cake"], "weight": [1, 2, 3]}, "2 texts but 3 weights"),
        ({"text": []}, "one or more strings"),
    ],
)
def test_bad_input_is_refused(processor, arguments, message):
    with pytest.raises(RestyleError, match=message):
        processor(**arguments)


KNOWN = {"the", "soup", "was", "wasn't", "not", "good", "bad", "i", "love", "hate", "it", "very", "at", ".", ",", "!"}


def words_of(text):
    return [word._replace(pinned=word.key not in KNOWN) for word in split_words(text)]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("The soup at McRae’s was bad.", "the soup at mcrae's was good.", "The soup at McRae’s was good."),
        ("the soup was n't good .", "the soup wasn't good!", "the soup was n't good!"),
        ("the soup was n't good .", "the soup was good.", "the soup was good ."),
        ("Bad soup.", "very bad soup.", "Very bad soup."),
        ("Not good.", "good.", "Good."),
        ("Love it.", "i hate it.", "I hate it."),
        ("It was bad.", "it was good, i love it.", "It was good, I love it."),
        ("THE SOUP WAS BAD", "the soup was good", "THE SOUP WAS GOOD"),
        ("The pho was bad.", "the soup was good.", "The pho was good."),
        ("iPad was bad.", "ipad was good.", "iPad was good."),
        ("The soup was bad.", "the soop was good.", "The soup was good."),
    ],
)
def test_edits_are_carried_over_to_the_source(source, output, expected):
    assert apply_edits(words_of(source), output, KNOWN, recase=True) == expected


PHRASES = st.lists(st.sampled_from([*sorted(KNOWN), "Zoë", "$4", "寿司"]), min_size=1, max_size=8).map(" ".join)


@given(source=PHRASES, output=PHRASES)
def test_no_output_loses_a_pinned_word(source, output):
    result = split_words(apply_edits(words_of(source), output.lower(), KNOWN, recase=True))
    pinned = [word.text for word in words_of(source) if word.pinned]
    assert [word.text for word in result if word.key not in KNOWN] == pinned


@given(st.text())
def test_words_join_up_again(text):
    assert join_words(split_words(text)) == text.strip()
