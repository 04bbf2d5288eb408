"""A style as arguments for transformers' own `generate`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import BatchEncoding, PreTrainedTokenizerBase

from restyle.chat import line_end_ids
from restyle.decoding.models import causal_lm
from restyle.decoding.processor import SynDecLogitsProcessor
from restyle.decoding.reader import check_length
from restyle.errors import RestyleError
from restyle.prompt import Prompter
from restyle.style import Style


def padded(rows: Sequence[Sequence[int]], pad: int, side: str, device: torch.device) -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=pad, padding_side=side).to(device)


def pad_token_id(model: Any, tokenizer: PreTrainedTokenizerBase) -> int:
    known = range(model.get_input_embeddings().weight.shape[0])
    return next(
        token for token in (tokenizer.pad_token_id, tokenizer.eos_token_id, 0) if token is not None and token in known
    )


def prepare(
    style: Style, model: Any, tokenizer: PreTrainedTokenizerBase, texts: str | Sequence[str]
) -> tuple[BatchEncoding, SynDecLogitsProcessor]:
    model, contexts = causal_lm(model), Prompter(style, tokenizer).contexts(texts)
    if not contexts:
        raise RestyleError("There are no texts to prepare. Give at least one.")
    prompted, bare, negative = zip(*contexts, strict=True)
    check_length(model, max(map(len, prompted)))
    input_ids = padded([context.ids for context in prompted], pad_token_id(model, tokenizer), "left", model.device)
    attention_mask = padded([[1] * len(context) for context in prompted], 0, "left", model.device)
    weights = style.alpha, style.beta, style.plausibility
    processor = SynDecLogitsProcessor(
        model, bare, negative, *weights, prompts=input_ids, end_after=line_end_ids(tokenizer)
    )
    return BatchEncoding({"input_ids": input_ids, "attention_mask": attention_mask}), processor
