import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.errors import RestyleError
from restyle.guards import HouseRules

RULES = HouseRules(
    keep=("Customer Hub",),
    avoid=("simply",),
    replace=(("customer", "client"), ("github", "GitHub"), ("Acme", "Acme Ltd"), ("log on", "sign in"), ("can", "may")),
)
SMALL = HouseRules(keep=("Acme", "007"), avoid=("simply",), replace=(("user", "member"),))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Customer, CUSTOMER, customer's", "Client, CLIENT, client's"),
        ("customers, customer-facing, can't", "customers, customer-facing, can't"),
        ("Github and GITHUB", "GitHub and GitHub"),
        ("acme or Acme Ltd", "Acme Ltd or Acme Ltd"),
        ("Log  on, or Log On", "Sign in, or Sign In"),
        ("the Customer Hub", "the Customer Hub"),
        ("{customer} `customer` customer_id @customer https://github.com/customer", None),
    ],
)
def test_replacements(text, expected):
    assert RULES.apply(text) == (expected or text)


def test_protected_text_is_not_replaced():
    assert RULES.apply("[customer](customer)", protected=["](customer)"]) == "[client](customer)"


def test_terms_are_found_in_a_script_without_spaces():
    assert HouseRules(replace={"用户": "客户"}).apply("这位用户很好") == "这位客户很好"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["customer", "Customer", "Hub", "ACME", "Ltd", "log", "on", "Github", ".", "`", "-"])))
def test_applying_twice_changes_nothing_more(words):
    once = RULES.apply(" ".join(words))
    assert RULES.apply(once) == once


def test_rules_are_values():
    copy = HouseRules.from_dict(json.loads(json.dumps(RULES.to_dict())))
    assert (copy, hash(copy)) == (RULES, hash(RULES))
    assert RULES and not HouseRules()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"keep": ["Acme"], "avoid": ["acme"]}, "both kept and avoided"),
        ({"keep": ["Acme"], "replace": [["acme", "x"]]}, "both kept and replaced"),
        ({"avoid": ["cheap"], "replace": [["budget", "very cheap"]]}, "'cheap' is to be avoided"),
        ({"replace": [["a", "b"], ["A", "c"]]}, "both 'b' and 'c'"),
        ({"replace": [["a", "b"], ["b", "a"]]}, "itself to be replaced"),
        ({"replace": ["ab"]}, "must be a pair"),
        ({"keep": "Acme"}, "takes a list"),
        ({"avoid": [" "]}, "not empty"),
        ({"ban": []}, "not a house rule"),
    ],
)
def test_bad_rules_are_refused(rules, message):
    with pytest.raises(RestyleError, match=message):
        HouseRules.from_dict(rules)


@pytest.mark.parametrize(
    "sheet",
    [
        "keep,avoid,replace,with\nAcme,simply,user,member\n007,,,\n",
        "\ufeffOur terms\r\n\r\nKeep;Avoid;Replace;Replace with;Notes\r\n Acme ;simply;user;member;x\r\n007;;;;\r\n",
        "rule,term,with\nKeep,Acme,\nkeep,007,\navoid,simply,\nreplace,user,member\n",
    ],
)
def test_a_sheet_in_either_layout(tmp_path, sheet):
    (path := tmp_path / "rules.csv").write_bytes(sheet.encode())
    assert HouseRules.from_table(path) == SMALL


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["keep", "avoid", "replace", "with"], ["Acme", "simply", "user", "member"], ["007"]):
        book.active.append(row)
    book.save(tmp_path / "rules.xlsx")
    assert HouseRules.from_table(tmp_path / "rules.xlsx") == SMALL


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("word,other\na,b\n", "has the columns 'word', 'other'"),
        ("keep,aviod\na,b\n", "'aviod'"),
        ("keep,avoid\n", "no rules"),
        ("replace,with\nuser,\n", "line 2: 'user' has no replacement"),
        ("replace,with\n,member\n", "line 2: 'member' replaces nothing"),
        ("rule,term\nban,x\n", "line 2: 'ban' is not a rule"),
        ("keep,avoid\nAcme,acme\n", "rules.csv: 'acme' is to be both"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_place(tmp_path, sheet, message):
    (path := tmp_path / "rules.csv").write_text(sheet)
    with pytest.raises(RestyleError, match=message):
        HouseRules.from_table(path)
