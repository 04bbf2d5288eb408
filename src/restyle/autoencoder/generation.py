"""Greedy rewriting of many texts, in batches of similar length."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor

from restyle.autoencoder.processing import END_ID, padded

ROOM_TO_GROW = 10  # tokens past the source's length


class _Bias(LogitsProcessor):
    def __init__(self, bias: Tensor) -> None:
        self.bias = bias

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        return scores + self.bias


def batches_by_length(rows: Sequence[Sequence[int]], size: int) -> Iterator[list[int]]:
    order = sorted(range(len(rows)), key=lambda number: len(rows[number]))
    return (order[start : start + size] for start in range(0, len(order), size))


def generate_ids(
    model: Any,
    sources: Sequence[list[int]],
    parses: Sequence[list[int]],
    styles: Sequence[int],
    weights: Sequence[float],
    batch_size: int = 256,
    bias: Tensor | None = None,
) -> list[list[int]]:
    """Each source's rewrite, which lacks the end token if it ran on too long.

    Empty `parses` leave the syntax free. `bias` [styles, vocabulary] is added to the logits of tokens that the
    source does not have.
    """
    outputs: list[list[int]] = [[] for _ in sources]
    for batch in batches_by_length(sources, batch_size):
        ids = padded([sources[row] for row in batch]).to(model.device)
        style_ids = torch.tensor([styles[row] for row in batch], device=model.device)
        written = model.generate(
            input_ids=ids,
            syntax_ids=padded([parses[row] for row in batch]).to(model.device) if parses and parses[0] else None,
            style_ids=style_ids,
            style_weight=torch.tensor([weights[row] for row in batch]),
            logits_processor=[] if bias is None else [_Bias(bias.to(model.device)[style_ids].scatter(1, ids, 0))],
            max_new_tokens=ids.shape[1] + ROOM_TO_GROW,
            do_sample=False,
            num_beams=1,
        )
        for row, tokens in zip(batch, written[:, 1:].tolist(), strict=True):
            tokens = tokens[: len(sources[row]) + ROOM_TO_GROW]  # the same limit in any batch
            outputs[row] = tokens[: tokens.index(END_ID) + 1] if END_ID in tokens else tokens
    return outputs
