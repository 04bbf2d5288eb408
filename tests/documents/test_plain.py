import io
import itertools
import random
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.documents import UNITS, Piece, chunks, split
from restyle.documents.plain import CHUNK_LENGTH
from restyle.errors import RestyleError

PROSE = (
    "The ferry left the harbour an hour late because the crew had to wait for a spare part. Nobody on board seemed "
    "to mind, and the children ran from one rail to the other. We reached the island just before dark."
)
SENTENCES = [sentence + "." for sentence in PROSE[:-1].split(". ")]
FRAGMENTS = [
    *"ab .!?\n\r\t\"'`(->1。你😀\x0c\x00\x85\u2028\ufeff\ud800",
    "\r\n",
    ". ",
    "Dr. ",
    "http://a.b/",
    PROSE[:60],
]
texts_of_any_kind = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def texts(text, **options):
    return [piece.text for piece in split(text, **options).pieces]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor met Mrs. Lind at 5 p.m. on Monday.", "They left."],
        ["Ask Ms. Lau for approx. 30 copies.", "(She has plenty.)", "They said no.", "We left."],
        ["J. R. R. Tolkien wrote it.", "Read it!"],
        ["It costs $417.50, or 3.5% more.", "Version 1.2.3 is cheaper."],
        ["See https://example.com/a.B?q=1!x.", "Or write to first.Last@example.org.", "Thanks."],
        ["Some birds, e.g. Emus, cannot fly.", "See Fig. 3."],
        ["well... maybe not.", "we'll see"],
        ['She said "Stop. Right now."', "Then she left."],
        ['"Really?" she asked.', "Yes."],
        ["Run `make all. Then` first.", "It needs .NET and System.Text."],
        ["hey there.", "u coming?", "omg!!!", "i said no.", "ok.", "bye"],
        ["so good! :)", "Loved it. 😀", "Thanks"],
        ["great food .", "it was $ 5 . 50 though .", "mr. lee was kind !"],
        ["यह घर है।", "वह बड़ा है।"],
    ],
)
def test_sentences(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_sentences_without_spaces():
    sentences = ["他说：“你好。”", "然后走了！", "「はい。」と言った。", "真的吗？"]
    assert texts("".join(sentences)) == sentences
    assert texts("".join(sentences) * 5000) == sentences * 5000


@pytest.mark.parametrize("text", ["", " \r\n\t", "-----", "42", "3.14 + 2", "😀 🎉", "https://example.com/a", "a) 12"])
def test_text_without_prose_has_no_pieces(text):
    assert split(text).pieces == []
    assert split(text).join([]) == text


def test_layout_stays_outside_the_pieces():
    text = "\ufeff  one.  two\r\n\r\n\t- three \r\n2) four\r(b) five\n> > six\n• seven\x0c- [x] eight\n1.2. nine\n"
    document = split(text)
    assert "|".join(texts(text)) == "one.|two|three|four|five|six|seven|eight|nine"
    assert (
        document.join(list("ABCDEFGHI")) == "\ufeff  A  B\r\n\r\n\t- C \r\n2) D\r(b) E\n> > F\n• G\x0c- [x] H\n1.2. I\n"
    )


def test_literals_are_protected():
    text = "mail a@b.co, see http://a.b/c_(d), run `x y` for {{ user.name }}."
    assert split(text).pieces == [Piece(text, ("a@b.co", "http://a.b/c_(d)", "`x y`", "{{ user.name }}"))]


@pytest.mark.parametrize("width", [40, 60, 72, 80, 100, 120])
@pytest.mark.parametrize(("first", "rest"), [("", ""), ("    ", ""), ("> ", "> "), ("- ", "  ")])
def test_hard_wrapped_prose(width, first, rest):
    text = textwrap.fill(PROSE, width, initial_indent=first, subsequent_indent=rest).replace("\n", "\r\n")
    document = split(text)
    assert [piece.text for piece in document.pieces] == SENTENCES
    assert document.join([sentence.upper() for sentence in SENTENCES]) == text.upper()
    assert texts(text, unit="paragraph") == [PROSE]


def test_a_dash_at_the_start_of_a_line():
    text = "We reached the island just before dark that day\n— and nobody was there to meet us."
    assert texts(text) == [text.replace("\n", " ")]
    assert texts("Bring:\n– some bread\n– some tea") == ["Bring:", "some bread", "some tea"]


def test_a_greeting_is_not_part_of_the_wrapped_sentence_below_it():
    assert texts("Hi all,\n" + textwrap.fill(PROSE, 60) + "\nBest\n") == ["Hi all,", *SENTENCES, "Best"]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    "lines",
    [
        ["gonna be late lol the bus never came again", "can u start the meeting without me please", "ok thx."],
        ["the food was great and the staff were kind .", "we waited an hour for two cold sandwiches ."],
        ["Council approves a new bridge over the river", "Storm closes schools across the whole region"],
        ["Send me the report as soon as you possibly can", "thanks", "see you at the station tomorrow", "bye."],
    ],
)
def test_one_text_a_line(lines, unit):
    assert texts("\n".join(lines), unit=unit) == lines


def test_a_long_sentence_is_divided_at_its_best_boundary():
    clause = " ".join(["we walked on, and on and on"] * 10)
    assert texts(f"{clause}; {clause}.") == [f"{clause};", f"{clause}."]


def test_a_long_paragraph_is_divided_between_sentences():
    pieces = texts(" ".join([PROSE] * 12), unit="paragraph")
    assert len(pieces) == 3
    assert all(piece.endswith(".") and len(piece.split()) <= 200 for piece in pieces)


@pytest.mark.parametrize(("word", "gap", "longest"), [("word", " ", 600), ("你好", "", 240)])
@pytest.mark.parametrize("count", [121, 240, 241, 5000])
def test_text_without_punctuation_is_divided_and_nothing_is_dropped(word, gap, longest, count):
    text = gap.join([word] * count)
    assert gap.join(texts(text)) == text
    assert max(map(len, texts(text))) <= longest


@pytest.mark.parametrize("markdown", [False, True])
def test_limits_on_unbroken_runs(markdown):
    with pytest.raises(RestyleError, match="100,000 characters in a row without a space"):
        split("x" * 10_000_000, markdown=markdown)
    document = split(f"go to https://example.com/{'a' * 50_000} and sign in", markdown=markdown)
    assert document.join(["Visit", "to log on"]) == f"Visit https://example.com/{'a' * 50_000} to log on"


def test_bad_arguments():
    with pytest.raises(RestyleError, match="'sentence' or 'paragraph'"):
        split("a", unit="word")
    with pytest.raises(RestyleError, match="not NoneType"):
        split(None)
    for rewrites in (["one"], "ab"):
        with pytest.raises(RestyleError, match="list of 2 rewrites"):
            split("Go home. Stay there.").join(rewrites)


def test_a_rewrite_adds_no_lines_and_a_blank_one_loses_nothing():
    document = split("one\ntwo\n")
    assert document.join([" a\r\n\r\nb ", " "]) == "a b\ntwo\n"
    assert document.rejected(["a", " "]) == [1]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(texts_of_any_kind, st.sampled_from(UNITS), st.booleans())
def test_joining_the_pieces_gives_the_original(text, unit, markdown):
    document = split(text, unit=unit, markdown=markdown)
    assert document.join([piece.text for piece in document.pieces]) == text
    for piece in document.pieces:
        assert piece.text.splitlines() == [piece.text.strip()]
        assert any(map(str.isalpha, piece.text))
        assert all(part in piece.text for part in piece.protected)


@pytest.mark.parametrize("seed", range(6))
def test_chunks_split_like_the_whole(seed):
    generator = random.Random(seed)
    parts = ["\n", "short line\r\n" * 130, "Done.\n", "page\x0cbreak\r", "long line " * 2000 + "\n"]
    parts += [textwrap.fill(" ".join([PROSE] * count), 70) + "\n" for count in (1, 20, 90)]
    text = "".join(generator.choices(parts, k=30)) + "no line end"
    groups = list(chunks(io.StringIO(text, newline="")))
    assert len(groups) > 1
    assert "".join(groups) == text
    for unit in UNITS:
        assert [piece for group in groups for piece in texts(group, unit=unit)] == texts(text, unit=unit)


@pytest.mark.parametrize("line", ["no blank lines here\n", "\n", "word " * 1000 + "\n"], ids=["short", "blank", "long"])
def test_chunks_of_an_endless_stream_are_bounded(line):
    for chunk in itertools.islice(chunks(itertools.repeat(line)), 3):
        assert len(chunk) < 2 * CHUNK_LENGTH + len(line)


def test_no_heavy_imports():
    code = "import sys, restyle.documents as d; d.split('# a', markdown=True); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "spacy"} & set(modules)
