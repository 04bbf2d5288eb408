"""Turn a conversation into token ids, for chat and base models alike. What is said in it is only ever text."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from restyle.decoding.context import Context, Ids
from restyle.errors import RestyleError

Turn = tuple[str, str | Sequence[str]]
"""A role and what it says. Where that is a list of parts, a shared segment ends between each two."""

_SLOT = "RESTYLESLOT"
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
        self._controls = {
            index: token.content
            for index, token in tokenizer.added_tokens_decoder.items()
            if token.special or _CONTROL_TOKEN.fullmatch(token.content)
        }
        self._frames: dict[tuple[str, ...], list[str]] = {}
        self._segments: dict[Ids, Ids] = {}

    def context(self, turns: Sequence[Turn]) -> Context:
        """The conversation, left open at the end of its last turn: the start of the assistant's answer, or ""."""
        text, said, cuts = "", [], []
        for frame, (_, content) in zip(self._frame(tuple(role for role, _ in turns)), turns, strict=True):
            parts = [content] if isinstance(content, str) else content
            start, *inner, end = accumulate(map(len, parts), initial=len(text) + len(frame))
            text += frame + "".join(parts)
            said.append(range(start, end))
            cuts += inner
        ids: list[int] = []
        edges = [0]
        encoding = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        for token, (start, end) in zip(encoding["input_ids"], encoding["offset_mapping"], strict=True):
            while cuts and end > cuts[0]:
                edges.append(len(ids))
                cuts.pop(0)
            control = self._controls.get(token)
            if control and (at := text.find(control, start, end)) >= 0 and any(at in span for span in said):
                ids += self._encode(text[start : at + 1]) + self._encode(text[at + 1 : end])
            else:
                ids.append(token)
        segments = (tuple(ids[start:end]) for start, end in pairwise(edges) if end > start)
        shared = tuple(self._segments.setdefault(segment, segment) for segment in segments)
        return Context(shared, tuple(ids[edges[-1] :]))

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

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
