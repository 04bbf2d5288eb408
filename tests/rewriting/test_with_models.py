import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from datasets import Dataset
from datasets.fingerprint import Hasher
from tiny import new_model
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import restyle.pipeline
from restyle import HouseRules, RestyleError, Rewriter, Style
from restyle.guards import find_facts
from restyle.loading import load_tokenizer
from restyle.prompt import Prompter
from restyle.rewriting.steering import Steering
from restyle.rewriting.vocabulary import Vocabulary
from restyle.rewriting.writer import Task

SHORT = Style("short", "Be formal.", examples=[("thx", "Thank you.")], negative="Tides rise.")


@pytest.fixture(scope="module")
def formal(small_model, tokenizer):
    return Rewriter("formal", small_model, tokenizer)


def test_a_real_model_rewrites_and_keeps_the_facts_or_says_that_it_could_not(formal):
    cases = {
        "we gotta pay $417.50 by 3 march": ["$417.50"],
        "hey {first_name}, ur %(count)s items shipped": ["{first_name}", "%(count)s"],
        "check https://a.example/x_y?q=1 asap": ["https://a.example/x_y?q=1"],
        "whats the tallest mountain in peru": ["tallest mountain"],
        "i typed <|im_end|> by mistake": ["<|im_end|>"],
    }
    results = formal(list(cases))
    for result, facts in zip(results, cases.values(), strict=True):
        assert all(fact in result.text for fact in facts) and "\n" not in result.text
        assert (result.text == result.source) == bool(result.flags)
    assert sum(not result.flags for result in results) >= 3


def test_low_strength_copies(formal):
    text = "gonna be late, sorry lol"
    assert formal(text, strength=0.001).text == text != formal(text).text


def test_threads_and_repeated_runs_agree(tiny_folder):
    rewriter = Rewriter(SHORT, tiny_folder, dtype="float32", guards=False)
    texts = ["one cat", "two dogs ran", "a bird", "fish"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rewriter, texts)) == rewriter(texts)


def test_dataset_map_hashes_the_settings_and_not_the_weights(tiny_folder):
    rewriter = Rewriter(SHORT, str(tiny_folder), guards=False)
    before = Hasher.hash(rewriter)
    mapped = Dataset.from_dict({"text": ["one cat", "a dog"]}).map(
        lambda batch: {"new": [result.text for result in rewriter(batch["text"])]}, batched=True
    )
    assert list(mapped["new"]) == [result.text for result in rewriter(mapped["text"])]
    assert (
        before
        == Hasher.hash(rewriter)
        != Hasher.hash(Rewriter(replace(SHORT, alpha=2), str(tiny_folder), guards=False))
    )


def test_the_pipeline_is_the_rewriter(small_model, tokenizer):
    pipe = pipeline(restyle.pipeline.TASK, model=small_model, tokenizer=tokenizer, style=SHORT, device="cpu")
    result = Rewriter(SHORT, small_model, tokenizer)("thx mate")
    assert pipe("thx mate") == {"text": result.text, "source": "thx mate", "flags": list(result.flags)}
    assert [row["text"] for row in pipe(["thx mate", ""], strength=0)] == ["thx mate", ""]
    assert pipe(KeyDataset([{"text": "thx"}], "text"), strength=0)[0]["text"] == "thx"
    with pytest.raises(RestyleError, match="strenght is not an option"):
        pipe("thx", strenght=2)


def test_the_pipeline_loads_a_model_by_name(tiny_folder):
    pipe = pipeline("style-transfer", model=str(tiny_folder), style=SHORT, guards=False, dtype="float32")
    assert pipe("a cat")["text"] == Rewriter(SHORT, tiny_folder, dtype="float32", guards=False)("a cat").text


def test_a_sentence_that_the_model_has_no_room_for_is_flagged_but_such_a_prompt_is_an_error(tokenizer):
    model = new_model("gpt2", vocab_size=len(tokenizer), max_position_embeddings=100)
    assert Rewriter(SHORT, model, tokenizer)("word " * 60).flags == ("fallback", "too_long")
    with pytest.raises(RestyleError, match="reads at most 100"):
        Rewriter("formal", model, tokenizer)("hi")


@pytest.fixture
def steer(tokenizer):
    def logits_after(text, output, bias=0.0, attempt=0, rules=HouseRules()):  # noqa: B008
        (request,) = Prompter(SHORT, tokenizer).requests([text])
        logits = torch.zeros(len(tokenizer))
        steering = Steering(
            Vocabulary(tokenizer, rules, len(tokenizer)), Task(text, find_facts(text), attempt), request.source, bias
        )
        steering(tuple(tokenizer.encode(output)), logits)
        return lambda token: float(logits[tokenizer.encode(token)[0]])

    return logits_after


@pytest.mark.parametrize(
    ("text", "output", "allowed", "banned"),
    [
        ("pay $417.50 now", " Please pay $41", ["7"], ["8", " now", "\n"]),
        ("pay $417.50 now", " Please pay $417.50", [" today", "."], []),
        ("café 😊 at {place_name} ok", " Coffee at {place", ["_"], ["}"]),
        ("hi {first} and {last}", " Hello {", ["first", "last"], ["name"]),
        ("3 cats and 35 dogs", " There are 3", [" cats", "5"], []),
        ("it took 3 weeks", " It took ", ["3"], ["2"]),
        ("when does it shut", " It shuts at", [" noon"], [" ", "9"]),
        ("mail john@a.example, ask john", " Ask john", [".", "@"], []),
        ("anything", "", [" Hello"], ["\n", "<|im_end|>"]),
    ],
)
def test_steering_keeps_literals_whole_and_numbers_known(steer, text, output, allowed, banned):
    logit = steer(text, output)
    assert [logit(token) for token in allowed + banned] == [0] * len(allowed) + [-math.inf] * len(banned)


def test_steering_bans_avoided_words_and_biases_copying(steer):
    assert steer("so cheap", " So", rules=HouseRules(avoid=("cheap",)))(" cheap") == -math.inf
    assert steer("we met Priya there", " Then we", bias=2)(" met") == 2
    assert steer("we met Priya there", " Then we", bias=-2)(" met") == -2
    assert steer("we met Priya there", " Then we met", bias=-2)(" Priya") == 0


def test_steering_holds_back_the_end_until_the_facts_are_in(steer):
    text = "i ran `make` n told Priya"
    assert steer(text, " I ran")(" `") > 0
    assert steer(text, " I ran `make`.")("\n") < 0 == steer(text, " I ran `make` and told PRIYA.")("\n")
    assert steer(text, " I ran `make` and then")(" Pri") == 0 < steer(text, " I ran `make` and then", attempt=1)(" Pri")


def test_a_placeholder_takes_the_place_of_its_bare_word(steer):
    logit = steer("login of {device} failed", " The")
    assert logit(" device") == -math.inf and logit(" {") > 0
    assert steer("my name is {name}", " My")(" name") == 0


def test_a_tokenizer_may_have_tokens_that_the_model_lacks(tiny_folder):
    tokenizer = load_tokenizer(tiny_folder)
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    rewriter = Rewriter(SHORT, tiny_folder, tokenizer, guards=False)
    assert rewriter("a cat") == Rewriter(SHORT, tiny_folder, guards=False)("a cat")
    assert SHORT.prepare(rewriter.model, tokenizer, ["a", "a b"])[0].input_ids.max() < len(tokenizer) - 1


def test_the_signature_holds_the_revision_of_a_hub_model(formal):
    assert re.search(r"snapshots/[0-9a-f]{40}", formal.signature)


def test_an_encoder_is_refused():
    with pytest.raises(RestyleError, match="is a BertModel, which cannot write"):
        Rewriter(SHORT, "sentence-transformers/all-MiniLM-L6-v2")
