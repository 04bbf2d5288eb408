"""With a real model."""

from dataclasses import replace

import pytest

from restyle import Rewriter, Style
from restyle.synthesis import learn_from_pairs, learn_from_texts, pairing, plot_clusters
from restyle.synthesis.author import Author
from restyle.synthesis.edits import mean_edit_rate
from restyle.synthesis.objective import Objective

QUICK = {"examples": 3, "analyse": False, "alpha": 0.0, "beta": 0.0}


def test_pairs_give_an_analysed_style_that_another_model_can_use(
    formal_pairs, small_model, tokenizer, terse_model, tmp_path
):
    learned = learn_from_pairs(formal_pairs, small_model, tokenizer=tokenizer, examples=2, calibrate=False)
    for example in learned.style.examples:
        assert (example.source, example.target) in formal_pairs
        assert example.analysis.mood.endswith(".")
    assert not learned.style.changes_polarity
    learned.style.save_pretrained(tmp_path)
    assert Style.from_pretrained(tmp_path) == learned.style
    assert Rewriter(tmp_path, terse_model)("hey there").source == "hey there"
    marks = plot_clusters(learned, manual=formal_pairs[:4]).axes[0].collections[1:]
    assert [(m.get_label(), len(m.get_offsets())) for m in marks] == [("chosen", 2), ("random", 2), ("manual", 4)]


def test_light_pairs_give_light_edits_and_heavy_pairs_heavy_ones(formal_pairs, small_model, tokenizer):
    heavy = sorted(formal_pairs, key=lambda pair: len(pair[1]))[:14]
    light = [(target[0].lower() + target[1:], target) for _, target in heavy]
    rates = []
    for pairs in (light, heavy):
        style = Style.from_pairs(pairs[:10], small_model, tokenizer=tokenizer, **QUICK)
        results = Rewriter(style, small_model, tokenizer)([source for source, _ in pairs[10:]])
        rates.append(mean_edit_rate((result.source, result.text) for result in results))
    assert rates[0] < 0.25
    assert rates[1] > 0.4


def test_texts_alone_give_pairs_whose_targets_are_the_texts(formal_pairs, small_model, tokenizer):
    texts = [target for _, target in formal_pairs[:12]]
    style = Style.from_texts(texts, model=small_model, tokenizer=tokenizer, calibrate=False, **QUICK)
    assert len(style.examples) >= 2
    assert all(example.target in texts and example.source != example.target for example in style.examples)
    assert style.pool == ()


def test_two_corpora_are_mined(formal_pairs, terse_model, monkeypatch):
    monkeypatch.setattr(pairing, "NEUTRALISED", 0)
    sources, targets = zip(*formal_pairs, strict=True)
    learned = learn_from_texts(sorted(targets)[:30], sources, terse_model, calibrate=False, **QUICK)
    assert {(example.source, example.target) for example in learned.style.examples} <= set(formal_pairs)


def test_a_description_gives_examples(small_model, tokenizer, monkeypatch):
    monkeypatch.setattr(pairing, "IMAGINED", 8)
    style = Style.from_description("very formal,\nlike a lawyer.", small_model, tokenizer=tokenizer, **QUICK)
    assert "this style: very formal, like a lawyer. Keep" in style.instruction
    assert style.examples
    assert "model-written" in style.provenance


def test_a_description_stands_alone_if_the_model_writes_nothing_usable(terse_model, monkeypatch):
    monkeypatch.setattr(pairing, "IMAGINED", 2)
    style = Style.from_description("like a ship's log", terse_model)
    assert (style.examples, style.description) == ((), "like a ship's log")


def test_sentiment_pairs_may_change_polarity(positive_pairs, terse_model):
    assert Style.from_pairs(positive_pairs, terse_model, calibrate=False, **QUICK).changes_polarity


def test_neither_copying_nor_drifting_nor_word_salad_wins(small_model, tokenizer):
    source, target = "gonna be late, sorry", "I apologise; I will be late."
    rewrites = {
        "good": "I am sorry, but I will be late.",
        "copy": source,
        "drift": "We would be grateful if you could review the enclosed invoice.",
        "salad": "late be will I apologise I;",
        "empty": "",
    }
    scorer = replace(Style.from_pretrained("formal"), examples=()).scorer
    objective = Objective([source] * 5, [target] * 5, scorer, Author(small_model, tokenizer))
    scores = dict(zip(rewrites, objective(list(rewrites.values())).prod(0), strict=True))
    assert scores["copy"] == pytest.approx(0)
    assert scores.pop("good") > 2 * max(scores.values())
