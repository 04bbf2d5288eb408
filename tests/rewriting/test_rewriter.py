from dataclasses import replace
from itertools import count, islice

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pandas import DataFrame
from tqdm import tqdm

from restyle import HouseRules, RestyleError, Rewrite, Rewriter, Style
from restyle.rewriting import progress
from restyle.rewriting.writer import Draft

DEBT = "u owe me $417.50 by 3 march"


def test_one_string_gives_one_result_and_a_list_a_list(writer):
    rewriter = Rewriter("formal")
    assert rewriter("I wanna go.") == Rewrite("I want to go.", "I wanna go.")
    assert rewriter(("I wanna go.", "Fine.")) == [rewriter("I wanna go."), Rewrite("Fine.", "Fine.", ("unchanged",))]
    assert rewriter([]) == []


@pytest.mark.parametrize("text", ["", " \t\r\n", "---", "42"])
def test_blank_input_comes_back_as_it_is(writer, text):
    assert Rewriter("formal")(text) == Rewrite(text, text) and not writer.calls


def test_strength_0_returns_the_input(writer):
    assert Rewriter("formal")("I wanna go.", strength=0).text == "I wanna go." and not writer.calls


def test_texts_keep_their_order_and_whitespace_and_repeats_are_written_once(writer):
    rewriter = Rewriter("formal")
    bits = st.sampled_from(["I wanna go. ", "We wanna stay.\n", "  ", "\r\n\r\n", "Fine! "])

    @given(st.lists(st.lists(bits).map("".join)))
    def check(texts):
        writer.calls.clear()
        assert [result.text for result in rewriter(texts)] == [text.replace("wanna", "want to") for text in texts]
        assert len(writer.seen) == len(set(writer.seen))

    check()


def test_an_endless_input_streams_and_repeats_far_apart_are_written_once(writer):
    texts = (f"I wanna have {number % 700} cats." if number % 3 else "" for number in count())
    assert list(islice(Rewriter("formal").stream(texts), 2101))[-2].text == "I want to have 699 cats."
    assert len(writer.seen) == 700


def test_a_faulty_draft_is_retried(writer):
    writer.script = lambda task: ["You owe me money.", "You owe me $417.50 by 3 March."][task.attempt]
    assert Rewriter("formal")(DEBT) == Rewrite("You owe me $417.50 by 3 March.", DEBT)


@pytest.mark.parametrize(
    ("drafts", "fault"),
    [
        (["You owe me $471.50 by 3 March."] * 3, "lost_fact"),
        (["You owe me $471.50 by 3 March.", DEBT, DEBT], "lost_fact"),
        ([Draft("You owe me $417.50 by 3 March and", ("cut_short",))] * 3, "cut_short"),
        ([""] * 3, "empty"),
    ],
)
def test_failing_that_the_source_comes_back_flagged(writer, drafts, fault):
    writer.script = lambda task: drafts[task.attempt]
    result = Rewriter("formal")(DEBT)
    assert result.text == DEBT and result.flags[0] == "fallback" and fault in result.flags


def test_one_failed_sentence_leaves_the_others_rewritten(writer):
    writer.script = lambda task: task.text.replace("wanna", "want to").replace("12", "13")
    result = Rewriter("formal")("I wanna go. Bring 12 cups. Fine.")
    assert result.text == "I want to go. Bring 12 cups. Fine."
    assert "fallback" in result.flags and "unchanged" not in result.flags
    assert [part.flags[:1] for part in result.parts] == [(), ("fallback",), ("unchanged",)]


def test_without_guards_the_first_draft_stands(writer):
    writer.script = lambda task: "You owe me money."
    assert Rewriter("formal", guards=False)(DEBT) == Rewrite("You owe me money.", DEBT)


def test_house_rules_are_enforced(writer):
    rules = HouseRules(keep=("smart plan",), avoid=("cheap",), replace=(("client", "customer"),))
    rewriter = Rewriter(replace(Style.from_pretrained("formal"), rules=rules))
    writer.script = lambda task: task.text.replace("smart", "clever").replace("buyer", "client")
    assert rewriter("The client and the buyer left.").text == "The customer and the customer left."
    assert rewriter("We sell the smart plan.").flags == ("fallback", "lost_fact")
    assert rewriter("It is cheap.").flags == ("fallback", "avoided_word")


def test_markdown_keeps_its_structure(writer):
    text = "# I wanna go\n\n- we wanna [stay](http://a.example/wanna)\n\n```\nwanna\n```\n"
    writer.script = lambda task: task.text.replace(" wanna", " want to")
    assert Rewriter("formal")(text, markdown=True).text == text.replace(" wanna", " want to")


def test_out_of_memory_shrinks_the_batch(writer):
    def script(task):
        if writer.calls[-1].batch_size > 10:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return "I want to go."

    writer.script = script
    assert Rewriter("formal")("I wanna go.").text == "I want to go."
    assert [call.batch_size for call in writer.calls] == [64, 32, 16, 8]


def test_a_job_of_hours_says_so_once_and_early(writer, monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", lambda: 10.0 * len(writer.seen))
    results = Rewriter("formal").stream([f"I wanna have {number} cats." for number in range(1000)])
    next(results)
    assert "936 sentences left, about 2.6 hours" in capsys.readouterr().err
    assert len(list(results)) == 999 and not capsys.readouterr().err


def test_long_work_shows_a_bar(writer, monkeypatch, capsys):
    monkeypatch.setattr(progress, "BAR_DELAY_SECONDS", 0)
    Rewriter("formal")(["One.", "Two. Three."], progress=True)
    assert "/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["fine", None], {}, "Text 2 is None, not a string"),
        (b"bytes", {}, "not bytes"),
        (5, {}, "not int"),
        (DataFrame({"text": ["hi"]}), {}, "not DataFrame"),
        ("half \ud83d", {}, "not a whole character"),
        (["fine", "x" * 10_000_000], {}, "Text 2: .*100,000"),
        ("fine", {"strength": -1}, "strength must be a number from 0 to 10"),
        ("fine", {"strength": float("nan")}, "strength must be"),
        ("fine", {"unit": "word"}, "'sentence' or 'paragraph'"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_before_any_work(writer, texts, options, message):
    with pytest.raises(RestyleError, match=message):
        Rewriter("formal")(texts, **options)
    assert not writer.calls


def test_a_translation_is_not_retried(writer):
    writer.script = lambda task: "I am writing to tell you that the shop is closed."
    result = Rewriter("formal")("Le escribo para decirle que la tienda está cerrada.")
    assert result.text == result.source and "language" in result.flags and len(writer.seen) == 1


def test_an_iterable_with_a_length_is_read_only_once(writer):
    texts = tqdm((text for text in ["One.", "Two."]), total=2, disable=True)
    assert [result.text for result in Rewriter("formal").stream(texts)] == ["One.", "Two."]


@pytest.mark.parametrize(
    ("source", "draft", "fault"),
    [
        ("ok", 'OK is replaced by the standard word "okay".', "leaked"),
        (DEBT, "I owe you $417.50 by 3 March.", "swapped"),
        ("we didn't call you", "You did not call us.", "swapped"),
        ("my parcel is late", "Your parcel is late.", "swapped"),
        ("i owe u and u owe me", "You owe me, and I owe you.", None),
    ],
)
def test_quoted_analyses_and_swapped_roles_are_faults(writer, source, draft, fault):
    writer.script = lambda task: draft
    assert Rewriter("formal")(source).flags == (("fallback", fault) if fault else ())


def test_no_break_spaces_and_decomposed_accents_give_the_clean_result(writer):
    rewriter = Rewriter("formal")
    assert rewriter("I\u00a0wanna\u00a0cafe\u0301 `a\u00a0b`").text == "I want to café `a\u00a0b`"
    assert rewriter("A\u00a0cafe\u0301.") == Rewrite("A\u00a0cafe\u0301.", "A\u00a0cafe\u0301.", ("unchanged",))
