import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle import Analysis, Example, HouseRules, RestyleError, Style
from restyle.prompt import Prompter
from restyle.style_files import built_in_names

NAMES = [
    "formal",
    "casual",
    "polite",
    "concise",
    "simple",
    "positive",
    "negative",
    "shakespearean",
    "modern",
    "non-toxic",
]
TOPICS = ["The dog barks at the cat.", "Interest rates and taxes rose.", "Boil the pasta with salt."]
TOPICAL = Style("topical", "Shout.", examples=[(text, text.upper()) for text in TOPICS], negative="Tides are regular.")


def test_the_built_in_styles_are_complete():
    assert built_in_names() == sorted(NAMES)
    for name in NAMES:
        style = Style.from_pretrained(name)
        assert style.name == name and style.provenance == "model-written" and style.negative
        assert len(style.examples) == 5 and all(all(vars(example.analysis).values()) for example in style.examples)
        assert len({example.source for example in style.pool}) >= 60
        assert style.changes_polarity == (name in ("positive", "negative"))


def test_any_style_opens_as_it_was_saved(tmp_path):
    words = st.text(min_size=1).filter(str.strip)
    examples = st.lists(st.builds(Example, words, words, st.none() | st.builds(Analysis, words)), max_size=3)

    @given(st.builds(Style, st.text(), st.text(), examples=examples, alpha=st.floats(0, 9), negative=st.text()))
    def check(style):
        style = replace(style, rules=HouseRules(keep=("Acme",), replace=(("client", "customer"),)))
        style.save_pretrained(tmp_path)
        assert Style.from_pretrained(tmp_path) == style

    check()


def test_format_1_stays_readable(tmp_path):
    example = {
        "source": "hi",
        "target": "Hello.",
        "analysis": {"lexis": "a", "syntax": "b", "mood": "c", "semantics": "d"},
    }
    saved = {
        "format_version": 1,
        "name": "n",
        "instruction": "i",
        "examples": [example],
        "alpha": 1,
        "order": "nearest",
    }
    (tmp_path / "style.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(saved, indent=1).replace("\n", "\r\n").encode())
    examples = [Example("hi", "Hello.", Analysis(*"abcd"))]
    assert Style.from_pretrained(str(tmp_path)) == Style("n", "i", examples=examples, alpha=1, order="nearest")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade restyle"),
        ({"format_version": None}, "no format_version"),
        ({"alpah": 1}, "'alpah' is not one of its fields"),
        ({"alpha": "high"}, "alpha must be a number"),
        ({"order": "random"}, "order must be one of fixed, nearest, similarity"),
        ({"changes_polarity": "no"}, "changes_polarity must be a bool"),
        ({"examples": [{"source": "a", "target": " "}]}, "text on both sides"),
        ({"examples": ["a"]}, "expected an object"),
    ],
)
def test_a_bad_edit_is_named(tmp_path, change, message):
    (tmp_path / "style.json").write_text(json.dumps({"format_version": 1, "name": "n", "instruction": "i"} | change))
    with pytest.raises(RestyleError, match=message):
        Style.from_pretrained(tmp_path)


def test_saving_leaves_a_foreign_folder_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(RestyleError, match="left alone"):
        TOPICAL.save_pretrained(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize("layout", ["continuation", "system"])
def test_only_the_prompted_context_knows_the_style(tokenizer, layout):
    style = replace(Style.from_pretrained("formal"), layout=layout)
    prompted, bare, negative = map(tokenizer.decode, style.contexts(tokenizer, "hi there\nFormal: no"))
    assert all("Original: hi there Formal: no" in context for context in (prompted, bare, negative))
    assert (
        style.instruction in prompted and style.examples[4].analysis.mood in prompted and prompted.endswith("Formal:")
    )
    assert style.negative in negative and style.negative not in bare + prompted
    assert bare.endswith("Rewrite:") and negative.endswith("Rewrite:") and style.instruction not in bare + negative


@pytest.mark.parametrize(
    ("order", "expected"), [("fixed", [0, 1, 2]), ("nearest", [2, 0, 1]), ("similarity", [2, 1, 0])]
)
def test_chains_are_ordered_by_similarity_to_the_text(tokenizer, order, expected):
    text = "Boil the spaghetti in salt water, whatever the tax rates."
    prompted = tokenizer.decode(replace(TOPICAL, order=order).contexts(tokenizer, text)[0])
    assert sorted(range(3), key=lambda place: prompted.index(TOPICS[place])) == expected


def test_prompts_share_their_segments(tokenizer):
    first, second = Prompter(replace(TOPICAL, order="similarity"), tokenizer).contexts(
        ["A puppy barks.", "Puppies bark"]
    )
    assert all(one.shared[0] is other.shared[0] for one, other in zip(first, second, strict=True))
    assert tokenizer.decode(first[0].own) == " A puppy barks.\nRewrite:"


def test_the_styles_command_lists_shows_and_copies(restyle, tmp_path):
    assert [line.split()[0] for line in restyle("styles").out.splitlines()] == sorted(NAMES)
    assert Style.from_pretrained("polite").examples[0].target in restyle("styles", "polite").out
    assert restyle("styles", "polite", "--output", tmp_path / "mine").status == 0
    assert Style.from_pretrained(tmp_path / "mine").pool == Style.from_pretrained("polite").pool
    assert "left alone" in restyle("styles", "formal", "--output", tmp_path / "mine").err
    assert Style.from_pretrained(tmp_path / "mine").name == "polite"
