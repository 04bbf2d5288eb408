"""Turn a conversation into token ids, for chat and base models alike. What is said in it is only ever text."""

import json
import re
import secrets
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

from jinja2 import TemplateError
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerBase

from restyle.decoding.context import Context, Ids
from restyle.errors import RestyleError

Turn = tuple[str, str | Sequence[str]]
"""A role and what it says. Where that is a list of parts, a shared segment ends between each two."""

_SLOT = "RESTYLESLOT"
_MARK = secrets.token_hex(16)  # no text holds it, and it never reaches the model
_CONTROL_TOKEN = re.compile(r"[<\[].+[>\]]")
# Some templates print today's date, which would change the output daily.
_FIXED_DATE = "{% macro strftime_now(format) %}1 January 2025{% endmacro %}"


class Chat:
    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise RestyleError(
                f"A tokenizer from AutoTokenizer is needed, with a tokenizer.json, not {type(tokenizer)}."
            )
        self.tokenizer = tokenizer
        if not tokenizer.encode("a", add_special_tokens=False):
            raise RestyleError(f"'{tokenizer.name_or_path}' has no tokenizer files. Save the tokenizer with the model.")
        added = tokenizer.added_tokens_decoder.values()
        self._controls = {token.content for token in added if token.special or _CONTROL_TOKEN.fullmatch(token.content)}
        self._control = re.compile("|".join(map(re.escape, sorted(self._controls, key=len, reverse=True))) or "(?!)")
        self._frames: dict[tuple[str, ...], list[str]] = {}
        self._segments: dict[Ids, Ids] = {}

    def context(self, turns: Sequence[Turn]) -> Context:
        """The conversation, left open at the end of its last turn: the start of the assistant's answer, or ""."""
        contents = [[content] if isinstance(content, str) else content for _, content in turns]
        frames = self._frame(tuple(role for role, _ in turns))
        escape = any(self._control.search("".join(parts)) for parts in contents)
        text, cuts = "", []
        for frame, parts in zip(frames, contents, strict=True):
            text += self._control.sub(lambda control: _MARK + control[0], frame) if escape else frame
            cuts += list(accumulate(map(len, parts), initial=len(text)))[1:-1]
            text += "".join(parts)
        ids, offsets = self._encode_escaped(text) if escape else self._encode(text)
        edges = [0, *(next((at for at, (_, end) in enumerate(offsets) if end > cut), len(ids) - 1) for cut in cuts)]
        segments = (tuple(ids[start:end]) for start, end in pairwise(edges) if end > start)
        shared = tuple(self._segments.setdefault(segment, segment) for segment in segments)
        return Context(shared, tuple(ids[edges[-1] :]))

    def _encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        return encoding["input_ids"], encoding["offset_mapping"]

    def _encode_escaped(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        backend, original_ids = self._escaping
        encoding = backend.encode(text, add_special_tokens=False)
        return [original_ids.get(token, token) for token in encoding.ids], encoding.offsets

    @cached_property
    def _escaping(self) -> tuple[Tokenizer, dict[int | None, int]]:
        """A copy of the tokenizer that knows control tokens only after `_MARK`, and its added tokens' real ids."""
        settings = json.loads(self.tokenizer.backend_tokenizer.to_str()) | {"truncation": None, "padding": None}
        for token in settings["added_tokens"]:
            if token["content"] in self._controls:
                token["content"] = _MARK + token["content"]
        backend = Tokenizer.from_str(json.dumps(settings))
        return backend, {backend.token_to_id(token["content"]): token["id"] for token in settings["added_tokens"]}

    def _frame(self, roles: tuple[str, ...]) -> list[str]:
        """What stands before each turn's content."""
        if roles not in self._frames:
            self._frames[roles] = self._render(roles) if self.tokenizer.chat_template else self._plain(roles)
        return self._frames[roles]

    def _plain(self, roles: tuple[str, ...]) -> list[str]:
        starts_texts = self.tokenizer.encode("a")[0] == self.tokenizer.bos_token_id
        return [self.tokenizer.bos_token if starts_texts else "", *["\n\n"] * (len(roles) - 1)]

    def _render(self, roles: tuple[str, ...]) -> list[str]:
        # The answer is rendered as a finished turn, so no template leaves a thinking block open before it.
        messages = [{"role": role, "content": _SLOT} for role in roles]
        template = _FIXED_DATE + self.tokenizer.get_chat_template()
        try:
            frames = self.tokenizer.apply_chat_template(
                messages, tokenize=False, enable_thinking=False, chat_template=template
            ).split(_SLOT)[:-1]
        except TemplateError:
            frames = []
        if len(frames) == len(roles):
            return frames
        if roles[0] == "system":  # not every model has this role: its text then opens the user's turn
            first, *others = self._render(roles[1:])
            return [first, "\n\n", *others]
        raise RestyleError("The model's chat template does not render a user's turn and an answer. Use another model.")


_TOKENS: WeakKeyDictionary[PreTrainedTokenizerBase, tuple[list[str], frozenset[int]]] = WeakKeyDictionary()


def _tokens(tokenizer: PreTrainedTokenizerBase) -> tuple[list[str], frozenset[int]]:
    if tokenizer not in _TOKENS or len(_TOKENS[tokenizer][0]) != len(tokenizer):
        # Decoded after another token, since some tokenizers drop the space that opens a text.
        lead = tokenizer.encode("a", add_special_tokens=False)
        opening, *texts = tokenizer.backend_tokenizer.decode_batch([lead, *([*lead, t] for t in range(len(tokenizer)))])
        texts = [text[len(opening) :] for text in texts]
        breaks = {token for token, text in enumerate(texts) if "\n" in text or "\r" in text}
        special = {index for index, token in tokenizer.added_tokens_decoder.items() if token.special}
        _TOKENS[tokenizer] = texts, frozenset(breaks | special | set(tokenizer.all_special_ids))
    return _TOKENS[tokenizer]


def token_texts(tokenizer: PreTrainedTokenizerBase) -> list[str]:
    """What each token adds to a text; nothing for special tokens."""
    return _tokens(tokenizer)[0]


def line_end_ids(tokenizer: PreTrainedTokenizerBase) -> frozenset[int]:
    """The tokens that end a one-line answer: special tokens, and all that hold a line break."""
    return _tokens(tokenizer)[1]


def first_line(tokenizer: PreTrainedTokenizerBase, ids: Sequence[int]) -> str:
    """The text of a one-line answer. Its last token may hold both punctuation and the line break."""
    text = tokenizer.decode(list(ids), skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return re.split(r"[\r\n]", text)[0].strip()
