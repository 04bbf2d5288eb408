import json
import subprocess
import sys

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from restyle import RestyleError
from restyle.metrics import METRICS, score
from restyle.metrics.similarity import _common_subsequence, weighted_rouge

SOURCES = ["The soup was awful.", "The staff was poor, as ever.", "The view was dreadful today."]
REFERENCES = [
    ["The soup was great.", "The soup was superb."],
    ["The staff was lovely, as ever.", "Great staff, as ever."],
    ["The view was superb today.", "What a lovely view today."],
]
OUTPUTS = ["The soup was great.", "The staff was lovely.", "The view was awful today."]
ROWS = OUTPUTS, SOURCES, REFERENCES
sentences = st.lists(st.sampled_from(["a", "The", "the", "soup", "was", ",", "é."]), min_size=1, max_size=8).map(
    " ".join
)


@given(st.lists(st.tuples(sentences, sentences, st.lists(sentences, min_size=4, max_size=4)), min_size=1, max_size=3))
def test_overlap_is_sacrebleus(rows):
    outputs, sources, references = map(list, zip(*rows, strict=True))
    by_annotator = list(zip(*references, strict=True))
    scores = score(outputs, sources, references, language_model=None)
    assert scores["reference_bleu"] == sacrebleu.corpus_bleu(outputs, by_annotator).score
    assert scores["self_bleu"] == sacrebleu.corpus_bleu(outputs, [sources]).score
    assert scores["bleu2"] == sacrebleu.BLEU(max_ngram_order=2).corpus_score(outputs, by_annotator).score
    assert scores["chrf"] == sacrebleu.corpus_chrf(outputs, by_annotator).score
    assert scores["self_chrf"] == sacrebleu.corpus_chrf(outputs, [sources]).score
    assert scores.per_sentence()["reference_bleu"][0] == sacrebleu.sentence_bleu(outputs[0], references[0]).score


def test_joint_is_style_times_change_times_chrf(sentiment):
    scores = score(*ROWS, "positive", classifier=sentiment, language_model=None)
    second = sacrebleu.sentence_chrf(OUTPUTS[1], REFERENCES[1]).score
    assert scores.per_sentence()["joint"] == [100, second, 0]
    assert scores["joint"] == pytest.approx((100 + second) / 3)
    assert scores["accuracy"] == pytest.approx(2 / 3)
    assert json.loads(json.dumps(scores)) == scores


def test_joint_falls_back_on_the_source_row_by_row(sentiment):
    scores = score(OUTPUTS, SOURCES, [REFERENCES[0], [], None], "positive", classifier=sentiment, metrics="joint")
    assert scores.per_sentence()["joint"] == [100, sacrebleu.sentence_chrf(OUTPUTS[1], [SOURCES[1]]).score, 0]


@pytest.mark.parametrize("copy", ["it 's great .", "It's great.", " IT’S  GREAT. "])
def test_a_copy_cannot_win_even_when_it_is_the_reference(copy, sentiment):
    scores = score([copy], ["it 's great ."], [copy], "positive", classifier=sentiment, language_model=None)
    assert (scores["accuracy"], scores["copy_rate"], scores["joint"]) == (1, 1, 0)


def test_an_empty_output_fails_every_metric(tiny):
    scores = score(
        [" ", *OUTPUTS[1:]],
        SOURCES,
        REFERENCES,
        "positive",
        metrics="all",
        classifier=lambda texts: ["positive"] * len(texts),
        language_model=tiny["lm"],
    )
    first = {name: values[0] for name, values in scores.per_sentence().items()}
    assert first == dict.fromkeys(METRICS, 0) | {"perplexity": float("inf"), "empty_rate": 1}


@pytest.mark.parametrize(
    ("output", "source", "references", "expected"),
    [
        ("a b c d e f x", "a b c d e f g", ["a b c d e f x"], 100),
        ("a b c d e f g", "a b c d e f g", ["a b c d e f g"], 100 / 3),  # only keeping can score
        # Unigrams: add 1, keep 2*1/(2+2), delete 2*1/(2+2). Bigrams: add 0, keep 0, delete 1.
        ("a x", "a b", ["a", "x b"], 100 * (1 + 0.5 + 0.5 + 1) / 12),
        ("", "a b c d e", ["a b"], 0),
    ],
)
def test_sari_of_cases_worked_from_the_definition(output, source, references, expected):
    assert score([output], [source], [references], metrics="sari")["sari"] == pytest.approx(expected)


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_common_subsequence_equals_the_plain_table(first, second):
    row = [0] * (len(second) + 1)
    for letter in first:
        above = row[:]
        for at, other in enumerate(second, 1):
            row[at] = above[at - 1] + 1 if letter == other else max(above[at], row[at - 1])
    assert _common_subsequence(first, second) == row[-1]


def test_rouge_weights():
    assert weighted_rouge("abcd", "abdc") == pytest.approx(20 * 1 + 30 / 3 + 50 * 3 / 4)


def test_syntax_and_meaning_are_told_apart():
    outputs = ["The bridge was old.", "What awful soup we had!"]
    rows = score(outputs, [SOURCES[0]] * 2, metrics=["syntax_similarity", "embedding_similarity"]).per_sentence()
    assert rows["syntax_similarity"][0] == 100 > 70 > rows["syntax_similarity"][1]
    assert rows["embedding_similarity"][0] < 0.4 < 0.7 < rows["embedding_similarity"][1]


def test_no_score_depends_on_order_or_neighbours(sentiment, tiny):
    settings = {"metrics": "all", "classifier": sentiment, "language_model": tiny["lm"]}
    together = score(*ROWS, "positive", **settings)
    assert score(*(column[::-1] for column in ROWS), "positive", **settings) == pytest.approx(together)
    alone = score(*(column[:1] for column in ROWS), "positive", **settings).per_sentence()
    for name, values in together.per_sentence().items():
        assert alone[name][0] == pytest.approx(values[0], rel=1e-5)


def test_case_and_spacing_settings_apply_and_sign():
    rows = ["i did n't like the soup , sorry ."], None, ["I didn’t like the soup, sorry."]
    plain = score(*rows, metrics="reference_bleu")
    even = score(*rows, metrics="reference_bleu", lowercase=True, detokenize=True)
    assert plain["reference_bleu"] < 70 and even["reference_bleu"] == pytest.approx(100)
    assert "rows:1|refs:1|case:lower|detok:yes|tok:13a" in even["signature"]


def test_decomposed_accents_are_the_same_text():
    assert score(["cafe\u0301"], ["caf\u00e9"], metrics="self_chrf")["self_chrf"] == 100


def test_each_direction_is_scored_as_if_alone(sentiment):
    settings = {"classifier": sentiment, "language_model": None}
    both = score(*ROWS, ["positive", "Positive", "negative"], **settings).by_target_style()
    alone = score(*(column[:2] for column in ROWS), "positive", **settings)
    assert both["positive"] == {name: alone[name] for name in alone.measures}
    assert both["negative"]["accuracy"] == 1


def test_missing_inputs_give_none_by_default():
    scores = score(OUTPUTS, SOURCES, [[], [], []], language_model=None)
    assert [name for name, value in scores.items() if value is not None] == [
        *("self_bleu", "self_chrf", "copy_rate", "empty_rate", "signature")
    ]


def test_a_blank_reference_does_not_lift_the_brevity_penalty():
    short = ["The soup was great"], None
    long = "The soup was great and so was everything that came after it"
    assert score(*short, [[long, ""]], metrics="reference_bleu") == score(*short, [long], metrics="reference_bleu")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"references": list(zip(*REFERENCES, strict=True))}, "3 predictions but references for 2"),
        ({"references": [SOURCES, OUTPUTS, [row[0] for row in REFERENCES]]}, "only when transposed"),
        ({"references": [*REFERENCES[:2], []]}, "Prediction 3 has no reference"),
        ({"references": [[["nested"]], [], []]}, r"references\[0\]\[0\] is a list"),
        ({"sources": SOURCES[:2]}, "3 predictions but 2 sources"),
        ({"sources": ["", " ", ""]}, "Every source is empty"),
        ({"predictions": "abc"}, "must be a list, not a str"),
        ({"predictions": []}, "no predictions"),
        ({"predictions": ["a", None, "c"]}, r"predictions\[1\] is a NoneType"),
        ({"predictions": ["a", "b" * 60_000, "c"]}, "the limit is 50,000"),
        ({"predictions": ["a", "half \ud83d", "c"]}, "half a character"),
        ({"target_style": ["positive"]}, "3 predictions but 1 target_style"),
        ({"metrics": ["blue"]}, "Choose 'all' or from"),
        ({"metrics": "accuracy"}, "without classifier"),
        ({"classifier": len}, "needs to know the target style"),
        ({"clasifier": "x"}, "no setting 'clasifier'"),
        ({"batch_size": 0}, "batch_size"),
        ({"tokenize": "spaces"}, "tokenize is 'spaces'"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    arguments = {"predictions": OUTPUTS, "sources": SOURCES, "references": REFERENCES, "language_model": None}
    with pytest.raises(RestyleError, match=message):
        score(**arguments | changes)


def test_a_square_of_references_the_right_way_round_is_accepted():
    references = [[*row, source] for row, source in zip(REFERENCES, SOURCES, strict=True)]
    assert score(SOURCES, SOURCES, references, metrics="chrf")["chrf"] == 100


def test_text_metrics_load_no_model_library(sentiment):
    program = (
        "import sys; from restyle.metrics import score;"
        f"score(['a'], ['b'], ['c'], 'positive', classifier={str(sentiment)!r}, metrics=['joint', 'sari']);"
        "print(sorted({'torch', 'transformers', 'spacy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": ("one", "two")}, "Give several classifiers as a list"),
        ({"labels": ["positive"]}, "labels must be a dict"),
        ({"metrics": 5}, "Cannot compute 5"),
    ],
)
def test_settings_of_the_wrong_kind_are_named(options, message):
    with pytest.raises(RestyleError, match=message):
        score(*ROWS, "positive", language_model=None, **options)


def test_no_labels_may_be_spelled_none(sentiment):
    scores = score(*ROWS, "positive", classifier=sentiment, metrics="accuracy", labels=None)
    assert scores["accuracy"] == pytest.approx(2 / 3)
