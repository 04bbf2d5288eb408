import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.guards import Fact, HouseRules, check, find_facts

EXACT = {
    "url": "https://example.com/a?b=1&c=2#d www.example.org example.com/help https://example.org/wiki/Mercury_(planet)",
    "email": "bo.li+news@mail.example.com",
    "handle": "@sam_k #launch @sam@example.social",
    "code": "`ls` ``a`b``",
    "path": r"/etc/hosts ~/notes/todo C:\Users\bo\a.txt src/app/main.py report_v2.xlsx .env",
    "identifier": "user_id getUser os.getcwd() v2.1 1.2.3 --dry-run __init__",
    "placeholder": "{first_name} {} {x:.2f} {{x}} ${X} $HOME %(count)s %s %05d %.2f %1$s %@ %NAME% %{n} [NAME] :id_1",
    "markup": "<|im_end|> </s> <b> <br/> [INST] <end_of_turn> &amp; <<SYS>>",
}
INEXACT = {
    "number": ["42", "1,250.5", "3rd", "twenty-five", "10k", "007", "½", "-5"],
    "amount": ["$417.50", "£4,100", "20 bucks", "€1.5m", "USD 30", "12,50 €"],
    "percentage": ["15%", "15 per cent"],
    "time": ["5pm", "5 p.m.", "17:00", "15h30", "six o'clock"],
    "date": ["3 march", "March 3rd, 2024", "2024-03-14", "thursday", "August"],
    "name": ["Priya", "priya", "peru", "Lucía", "O'Brien", "Dr. Moreau", "Coastline Vans", "NASA", "Anne-Marie"],
    "identifier": ["Q3", "A320"],
}


@pytest.mark.parametrize("template", ["it is {} now", "it is {}.", "(it is {}), ok"])
@pytest.mark.parametrize(
    ("kind", "text", "exact"),
    [(kind, text, True) for kind, texts in EXACT.items() for text in texts.split()]
    + [(kind, text, False) for kind, texts in INEXACT.items() for text in texts],
)
def test_each_kind_is_found_whole(kind, text, exact, template):
    start = template.index("{")
    assert find_facts(template.format(text)) == [Fact(kind, text, start, start + len(text), exact)]


@pytest.mark.parametrize("text", ["{{ user.name }}", "{% if x %}", "<%= x %>", "{n, plural, one {# a} other {# b}}"])
def test_a_template_tag_is_one_placeholder(text):
    assert [(fact.kind, fact.text) for fact in find_facts(f"so {text} ok")] == [("placeholder", text)]


@pytest.mark.parametrize(
    "text",
    [
        "gr8, thx 4 that, want 2 go b4 2morrow <3",
        "THIS IS NOT WHAT I ORDERED",
        "How To Clean Your Oven Without Chemicals",
        "Prithee, good Sir, hie thee hence, And let the Morning come.",
        "Notwithstanding that, no one may march first.",
        "Mark the page and/or the file(s), e.g. w/o a < b > c",
        "Srsly, Thanks for the bill",
    ],
)
def test_ordinary_text_has_no_facts(text):
    assert find_facts(text) == []


def test_a_number_of_any_length_is_one_fact():
    assert [fact.kind for fact in find_facts("9" * 5000 + " cents")] == ["amount"]


def test_overlapping_facts_become_one():
    text = "the Plan 9 page is https://example.com/a, see **Priya**"
    facts = find_facts(text, HouseRules(keep=("plan 9",)), protected=["example", "**Priya**", "absent", ""])
    assert [(fact.kind, fact.text, fact.exact) for fact in facts] == [
        ("keep", "Plan 9", False),
        ("url", "https://example.com/a", True),
        ("protected", "**Priya**", True),
    ]


WORDS = "5 07 2024 pm march of one hundred and k cents Priya Dr İ ß ٣ ² ½ x.com half past not"
PIECES = [*" ,.-:/'{}%$<>`@_", *WORDS.split()]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES + [" "] * 10), max_size=16).map("".join) | st.text(max_size=30))
def test_facts_are_ordered_slices_that_survive_a_longer_text(text):
    facts = find_facts(text)
    assert all(fact.text and fact.text == text[fact.start : fact.end] for fact in facts)
    assert all(first.end <= second.start for first, second in pairwise(facts))
    assert "lost_fact" not in check(text, text + "\n")


def test_importing_loads_no_heavy_library():
    code = "import sys, restyle.guards; print({'torch', 'spacy', 'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
