import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.documents import word_diff


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("same text", "same text", "same text"),
        ("u owe me $4.50", "You owe me $4.50.", "[-u-]{+You+} owe me $4.50{+.+}"),
        ("its super bad here", "its quite poor here", "its [-super bad-]{+quite poor+} here"),
        ("i don't know", "i do not know", "i [-don't-]{+do not+} know"),
        ("你好世界", "您好世界", "[-你-]{+您+}好世界"),
        ("", "new", "{+new+}"),
        ("a\r\nb", "a\r\nc", "a\n[-b-]{+c+}"),
        ("a \x1b[2J\x07\u202e", "b \x1b[2J\x07\u202e", "[-a-]{+b+} \\x1b[2J\\x07\\u202e"),
    ],
)
def test_without_colour(source, rewrite, expected):
    assert word_diff(source, rewrite, colour=False) == expected


def test_with_colour():
    assert word_diff("u win", "You win", colour=True) == "\x1b[9;31mu\x1b[0m\x1b[32mYou\x1b[0m win"


def test_a_long_text_stays_aligned():
    source, rewrite, expected = (
        "".join(f"Line {n} is {word} here.\n" for n in range(500))
        for word in ("ok", "quite fine", "[-ok-]{+quite fine+}")
    )
    assert word_diff(source, rewrite, colour=False) == expected


@settings(derandomize=True, deadline=None)
@given(st.text("ab .\n"), st.text("ab .\n"))
def test_both_texts_can_be_read_back(source, rewrite):
    diff = word_diff(source, rewrite, colour=False)
    assert re.sub(r"\{\+[^+]*\+\}|\[-|-\]", "", diff) == source
    assert re.sub(r"\[-[^-]*-\]|\{\+|\+\}", "", diff) == rewrite


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(max_codepoint=0xA0)), st.text())
def test_no_control_character_gets_through(source, rewrite):
    controls = {character for character in word_diff(source, rewrite, False) if unicodedata.category(character) == "Cc"}
    assert controls <= {"\n", "\t"}
