import json

import pytest
from corpora.miniature import AMAZON_TEST, YELP_TEST, text, write

from restyle import RestyleError
from restyle.corpora import published_outputs

YELP = [["n0", "n1"], ["p0", "p1"]]
AMAZON = [["n0", "n1", "n2"], ["p0", "p1"]]


def per_digit(pattern, lines, end="\n"):
    return {pattern.format(digit): text(*lines(digit), end=end) for digit in (0, 1)}


def amazon_in_reference_order(line):
    return lambda d: [line.format(s.strip(), o) for s, o in zip(AMAZON_TEST[d], AMAZON[d], strict=True)][::-1]


GPT_J = "prompt_and_rerank/outputs/yelp_clean/contrastive/gptj_6B/4_shot_3_samples/gptj_6B_{}_curly_bracket.jsonl"
CASES = {
    ("yelp", "DeleteAndRetrieve"): per_digit(
        "li2018/evaluation/outputs/yelp/sentiment.test.{}.orgin",
        lambda d: [f"{source}\t{output}\t{d}" for source, output in zip(YELP_TEST[d], YELP[d], strict=True)],
    ),
    ("yelp", "DualRL"): per_digit("dualrl/outputs/yelp/DualRL/test.{}.tsf", YELP.__getitem__),
    ("yelp", "FGIM (yelp1)"): {"outputs_wang2019/outputs/my-model-yelp1.txt": text(*YELP[0], *YELP[1])},
    ("yelp", "NAST (stytrans_simple)"): {
        "outputs_nast/outputs/YELP/stytrans_simple/neg2pos.txt": text(*YELP[0]),
        "outputs_nast/outputs/YELP/stytrans_simple/pos2neg.txt": text(*YELP[1]),
    },
    ("yelp", "RACoLN"): {
        "outputs_racoln/output/yelp_racoln.jsonl": text(
            *(json.dumps({"X": output, "C": 1 - digit}) for digit in (0, 1) for output in YELP[digit])
        )
    },
    ("yelp", "LEWIS"): {
        "outputs_lewis/model_outputs/yelp/pos.out": text(*YELP[0]),
        "outputs_lewis/model_outputs/yelp/neg.out": text(*YELP[1]),
    },
    ("amazon", "LEWIS"): {
        "outputs_lewis/model_outputs/amazon/neg.out": text(*AMAZON[0]),
        "outputs_lewis/model_outputs/amazon/pos.out": text(*AMAZON[1]),
    },
    ("yelp", "GPT-J (four-shot, first candidate)"): {
        GPT_J.format(style): text(*(json.dumps({"output": ["prompt"], "generated_output": [o, "x"]}) for o in outputs))
        for style, outputs in zip(("negative", "positive"), YELP, strict=True)
    },
    ("amazon", "DIRR (cycle)"): per_digit(
        "outputs_dirr/output/amazon.cycle.{}.txt", amazon_in_reference_order("{}\treference\t{}")
    ),
    ("amazon", "GST (BERT_DEL)"): per_digit(
        "outputs_gst/results/amazon/amazon_all_model_prediction_{}.csv",
        lambda d: ["Source,HUMAN,BERT_DEL", *amazon_in_reference_order('{},"a , b",{}')(d)],
        end="\r\n",
    ),
    ("amazon", "OpenAI chat (zero-shot)"): per_digit(
        "outputs_tstbench_chatgpt/Algorithms/CHATGPT/outputs/amazon/output_cleaned.{}", amazon_in_reference_order("{1}")
    ),
}


@pytest.mark.parametrize(("name", "system"), CASES)
def test_each_convention_comes_out_in_test_order(copies, name, system):
    write(copies, CASES[name, system])
    negative, positive = YELP if name == "yelp" else AMAZON
    assert published_outputs(name, copies, [system]) == {system: negative + positive}


def test_a_skipped_sentence_is_an_empty_output_and_shifts_nothing(copies):
    files = per_digit(
        "li2018/evaluation/outputs/amazon/sentiment.test.{}.label",
        lambda d: [f"{s}\t{o}\t{d}" for s, o in zip(AMAZON_TEST[d], AMAZON[d], strict=True) if o != "n1"],
    )
    write(copies, files)
    assert published_outputs("amazon", copies) == {"DeleteOnly": ["n0", "", "n2", "p0", "p1"]}


@pytest.mark.parametrize("outputs", [["", "Small."], ["Small.", ""]])
def test_empty_lines_keep_their_places(copies, outputs):
    write(copies, {"easse/easse/resources/data/system_outputs/turkcorpus/test/RM+EX": text(*outputs)})
    assert published_outputs("complexity", copies) == {"RM+EX": outputs}


@pytest.mark.parametrize(
    ("name", "system", "cause"),
    [
        ("yelp", "DualRL", "1 outputs for 2 test sentences"),
        ("yelp", "DeleteOnly", "1 of its sources are not in the test set"),
        ("yelp", "RACoLN", "not in the local copy"),
        ("yelp", "Ours", "Choose from CrossAlignment"),
        ("gyafc", "DualRL", "No published outputs"),
    ],
)
def test_outputs_that_cannot_be_aligned_are_refused(copies, name, system, cause):
    write(copies, per_digit("dualrl/outputs/yelp/DualRL/test.{}.tsf", lambda digit: ["one"]))
    write(copies, per_digit("li2018/evaluation/outputs/yelp/sentiment.test.{}.label", lambda digit: ["a\tb\t0"]))
    with pytest.raises(RestyleError, match=cause):
        published_outputs(name, copies, [system])
