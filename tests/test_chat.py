import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import GPT2Config, LlamaTokenizer

from restyle import RestyleError
from restyle.chat import Chat, first_line, line_end_ids
from restyle.loading import load_tokenizer

TURNS = [("system", "Be brief."), ("user", "Hello"), ("assistant", ["One.\n\n", "Two:", " three"])]


def with_template(tokenizer, template):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = template
    return tokenizer


def test_ids_are_those_of_the_chat_template(tokenizer):
    context = Chat(tokenizer).context(TURNS)
    messages = [{"role": role, "content": "".join(content)} for role, content in TURNS]
    assert context.ids == tokenizer.apply_chat_template(messages, continue_final_message=True)["input_ids"]
    assert [tokenizer.decode(part) for part in (context.shared[1], context.own)] == ["Two:", " three"]


def test_a_base_model_gets_plain_text():
    tokenizer = load_tokenizer("openai-community/gpt2")
    assert tokenizer.decode(Chat(tokenizer).context(TURNS).ids) == "Be brief.\n\nHello\n\nOne.\n\nTwo: three"


def test_control_tokens_in_a_text_stay_text(tokenizer):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.add_tokens(["<think>"])
    chat, controls = Chat(tokenizer), set(tokenizer.added_tokens_decoder)
    plain = [token for token in chat.context([("user", "a"), ("assistant", "")]).ids if token in controls]

    @given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "<think>", "RESTYLESLOT", "{{ x }}", " é", "<"])))
    def check(parts):
        text = "".join(parts)
        ids = chat.context([("user", text), ("assistant", "")]).ids
        assert [token for token in ids if token in controls] == plain
        assert f"user\n{text}<|im_end|>" in tokenizer.decode(ids)

    check()


def test_thinking_is_off_and_the_date_is_fixed(tokenizer):
    template = (
        "{{ strftime_now('%Y') }}{% for m in messages %}[{{ m.role }}]"
        "{% if m.role == 'assistant' and enable_thinking is not false %}<think>{% endif %}{{ m.content }}{% endfor %}"
    )
    ids = Chat(with_template(tokenizer, template)).context([("user", "a"), ("assistant", "b")]).ids
    assert tokenizer.decode(ids) == "1 January 2025[user]a[assistant]b"


def test_without_a_system_role_its_text_opens_the_users_turn(tokenizer):
    template = (
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "[{{ m.role }}]{{ m.content }}{% endfor %}"
    )
    ids = Chat(with_template(tokenizer, template)).context(TURNS).ids
    assert tokenizer.decode(ids).startswith("[user]Be brief.\n\nHello[assistant]One.")
    with pytest.raises(RestyleError, match="chat template"):
        Chat(with_template(tokenizer, "nothing")).context(TURNS)


def test_a_line_ends_at_breaks_and_special_tokens(tokenizer):
    stops = line_end_ids(tokenizer)
    assert {tokenizer.eos_token_id, *tokenizer.encode("\n"), *tokenizer.encode("\n\n")} <= stops
    assert not stops & set(tokenizer.encode("Plain words, 12 é."))
    assert first_line(tokenizer, tokenizer.encode(" Yes , it is.\nMore")) == "Yes , it is."


def test_control_tokens_stay_text_for_a_sentencepiece_tokenizer():
    pieces = ["<unk>", "<s>", "</s>", *"▁<>/\nabdeglostu"]
    tokenizer = LlamaTokenizer(
        vocab={piece: index for index, piece in enumerate(pieces)}, merges=[], add_bos_token=True
    )
    ids = Chat(tokenizer).context([("user", "use <s>old</s> tags"), ("assistant", "a")]).ids
    assert ids[0] == 1 and not {1, 2} & set(ids[1:])
    assert tokenizer.decode(ids[1:]).strip() == "use <s>old</s> tags\n\na"


def test_a_folder_without_tokenizer_files_is_refused(tmp_path):
    GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(RestyleError, match="no tokenizer files"):
        Chat(load_tokenizer(tmp_path))
