import copy
import pickle
from dataclasses import replace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from tiny import greedy, new_model
from transformers import AutoModelForCausalLM, GenerationConfig, LlamaForCausalLM, TextIteratorStreamer

from restyle import RestyleError, Style, SynDecMixin
from restyle.chat import first_line
from restyle.loading import load_tokenizer

TEXTS = ["gonna be late, sorry", "whats the time"]
EXAMPLES = [("thx a lot", "Thank you very much."), ("i wanna go", "I would like to go.")]
STYLE = Style("formal", "Be formal.", label="Formal", examples=EXAMPLES, negative="Tides rise.", alpha=0.3, beta=0.2)


def tiny(tokenizer, kind="llama"):
    return new_model(kind, vocab_size=len(tokenizer))


def reference(model, tokenizer, style, texts, limit):
    stop_ids, weights = set(style.stop_token_ids(tokenizer)), (style.alpha, style.beta, style.plausibility)
    return [greedy(model, style.contexts(tokenizer, text), *weights, stop_ids, limit) for text in texts]


@pytest.fixture(scope="module")
def real(small_model):
    return SynDecMixin.attach(copy.copy(small_model))


@pytest.fixture(scope="module")
def expected(small_model, tokenizer):
    return reference(small_model, tokenizer, STYLE, TEXTS, 12)


def test_the_fast_loop_equals_the_reference_on_a_real_model(real, tokenizer, expected):
    assert real.generate_styled(TEXTS, style=STYLE, tokenizer=tokenizer, max_new_tokens=12) == expected
    assert real.generate_styled(TEXTS[0], STYLE, max_new_tokens=12) == expected[:1]
    assert real.generate_styled([], STYLE, tokenizer) == []


def test_stock_generate_equals_it_too_and_stops_after_the_rewrite(small_model, tokenizer, expected):
    inputs, processor = STYLE.prepare(small_model, tokenizer, TEXTS)
    rows = small_model.generate(**inputs, logits_processor=[processor], max_new_tokens=30)[
        :, inputs.input_ids.shape[1] :
    ]
    for row, tokens in zip(rows.tolist(), expected, strict=True):
        assert row[: len(tokens)] == tokens
        assert tokenizer.decode(row, skip_special_tokens=True).strip() == first_line(tokenizer, tokens)
    with pytest.raises(RestyleError, match="prepared for other inputs"):
        small_model.generate(inputs.input_ids.flip(0), logits_processor=[processor], max_new_tokens=1)


@pytest.mark.parametrize("options", [{}, {"prompt_lookup_num_tokens": 3}], ids=["fast", "stock"])
def test_generate_streams_the_rewrite_alone(real, tokenizer, expected, options):
    streamer = TextIteratorStreamer(tokenizer, skip_special_tokens=True, timeout=5)
    output = real.generate(TEXTS[0], style=STYLE, tokenizer=tokenizer, streamer=streamer, max_new_tokens=12, **options)
    assert output.tolist() == expected[:1]
    assert "".join(streamer).strip() == first_line(tokenizer, expected[0])


@pytest.mark.parametrize("kind", ["gpt2", "llama", "qwen2", "mistral", "lfm2"])
@pytest.mark.parametrize(("order", "layout"), [("fixed", "continuation"), ("similarity", "system")])
def test_tiny_models_equal_the_reference(tokenizer, kind, order, layout):
    tokenizer = load_tokenizer("openai-community/gpt2") if kind == "gpt2" else tokenizer
    model, style = SynDecMixin.attach(tiny(tokenizer, kind)), replace(STYLE, order=order, layout=layout)
    assert model.generate_styled(TEXTS, style, tokenizer, 4) == reference(model, tokenizer, style, TEXTS, 4)


def test_generate_takes_token_ids_and_any_option(tokenizer):
    model = SynDecMixin.attach(tiny(tokenizer))
    inputs = tokenizer(TEXTS, return_tensors="pt", padding=True, padding_side="left")
    common, width = {"style": STYLE, "tokenizer": tokenizer, "max_new_tokens": 3}, inputs.input_ids.shape[1]
    fast = model.generate(**inputs, **common)
    assert torch.equal(fast[:, :width], inputs.input_ids)
    assert fast[:, width:].tolist() == reference(model, tokenizer, STYLE, TEXTS, 3)
    assert torch.equal(model.generate(**inputs, **common, return_dict_in_generate=True).sequences, fast)
    beams = model.generate(**inputs, **common, num_beams=3, num_return_sequences=2)
    assert torch.equal(beams[:, :width], inputs.input_ids.repeat_interleave(2, 0)) and beams.shape[1] == width + 3
    with pytest.raises(RestyleError, match="already hold the style's prompt"):
        model.generate(**STYLE.prepare(model, tokenizer, TEXTS)[0], **common)


def test_inheriting_works_and_attaching_does_not_show_in_a_saved_model(tokenizer, tmp_path):
    class Styled(SynDecMixin, LlamaForCausalLM):
        pass

    model = SynDecMixin.attach(SynDecMixin.attach(tiny(tokenizer)))
    model.save_pretrained(tmp_path)
    assert AutoModelForCausalLM.from_pretrained(tmp_path).config.architectures == ["LlamaForCausalLM"]
    assert not hasattr(LlamaForCausalLM, "generate_styled")
    inherited = Styled.from_pretrained(tmp_path)
    assert inherited.generate_styled(TEXTS, STYLE, tokenizer, 3) == reference(model, tokenizer, STYLE, TEXTS, 3)


def test_a_peft_model_works_through_both_methods(tokenizer):
    lora = LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False, task_type="CAUSAL_LM")
    model = SynDecMixin.attach(get_peft_model(tiny(tokenizer), lora).eval())
    expected = reference(model, tokenizer, STYLE, TEXTS, 3)
    assert (
        model.generate_styled(TEXTS, STYLE, tokenizer, 3)
        == expected
        != reference(tiny(tokenizer), tokenizer, STYLE, TEXTS, 3)
    )
    for options in ({}, {"use_cache": True, "min_new_tokens": 1}):
        assert model.generate(TEXTS, style=STYLE, tokenizer=tokenizer, max_new_tokens=3, **options).tolist() == expected


def test_plain_generate_is_as_it_was_even_after_an_exception(tokenizer):
    model, ids = tiny(tokenizer), torch.tensor([[0, 5, 6], [7, 8, 9]])
    plain = {"input_ids": ids, "attention_mask": (ids > 0).long(), "max_new_tokens": 4}
    before, attention = model.generate(**plain), model.config._attn_implementation
    SynDecMixin.attach(model)

    def fail(*_):
        raise KeyboardInterrupt

    with model.model.layers[1].mlp.register_forward_hook(fail), pytest.raises(KeyboardInterrupt):
        model.generate_styled(TEXTS, STYLE, tokenizer)
    assert torch.equal(model.generate(**plain), before) and model.config._attn_implementation == attention
    assert model.generate_styled(TEXTS, STYLE, tokenizer, 3) == reference(model, tokenizer, STYLE, TEXTS, 3)


def test_an_attached_model_can_be_copied_to_another_process(tokenizer):
    model = SynDecMixin.attach(tiny(tokenizer))
    copied = pickle.loads(pickle.dumps(model))
    assert copied.generate_styled(TEXTS, STYLE, tokenizer, 2) == model.generate_styled(TEXTS, STYLE, tokenizer, 2)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ({"input_ids": [5]}, {}, "not dict"),
        (torch.tensor([5, 6]), {}, r"\[texts, tokens\]"),
        ("hi", {"max_new_tokens": 0}, "at least 1"),
        ("hi", {"generation_config": GenerationConfig(max_length=6)}, "Use max_new_tokens"),
    ],
)
def test_generate_refuses_what_it_cannot_honour(tokenizer, inputs, options, message):
    with pytest.raises(RestyleError, match=message):
        SynDecMixin.attach(tiny(tokenizer)).generate(inputs, style=STYLE, tokenizer=tokenizer, **options)
