"""Fluency: how surprised a causal language model is by each text, read after a start token."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, PreTrainedTokenizerBase

from restyle.errors import RestyleError
from restyle.metrics.inference import context_length, describe, judging, model_and_tokenizer, unpadded_batches


def encode_after_start(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str]) -> list[list[int]]:
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if start is None:
        raise RestyleError(
            f"'{tokenizer.name_or_path}' has no start token. Name a causal language model, such as GPT-2."
        )
    encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False)
    return [[start, *ids] for ids in encoded["input_ids"]]


def _windows(ids: list[int], context: int) -> Iterator[tuple[list[int], int]]:
    """Pieces that fit the model, each with how many of its last tokens it scores. They overlap by half."""
    done = 1
    while done < len(ids):
        end = min(len(ids), max(context + 1, done + max(1, context // 2)))
        yield ids[max(0, end - context - 1) : end], end - done
        done = end


class LanguageModel:
    """A causal LM from a name, a folder, a pipeline, a model or a (model, tokenizer) pair."""

    def __init__(self, model: Any) -> None:
        self.model, self.tokenizer = model_and_tokenizer(model, AutoModelForCausalLM)
        if not self.model.can_generate() or not getattr(self.model.config, "is_decoder", True):
            raise RestyleError(f"'{self.model.name_or_path}' is not a causal language model. Name one such as GPT-2.")

    @property
    def name(self) -> str:
        return describe(self.model)

    def surprisal(self, texts: Sequence[str], batch_size: int = 64) -> np.ndarray:
        """[texts, 2]: each text's negative log-likelihood in nats, and its number of tokens."""
        context = context_length(self.model, self.tokenizer)
        pieces = [
            (row, window, scored)
            for row, ids in enumerate(encode_after_start(self.tokenizer, texts))
            for window, scored in _windows(ids, context)
        ]
        totals = np.zeros((len(texts), 2))
        with judging(self.model):
            for batch, ids in unpadded_batches([window for _, window, _ in pieces], batch_size, "Perplexity"):
                ids = ids.to(self.model.device)
                logits = self.model(input_ids=ids[:, :-1], use_cache=False).logits
                for piece, piece_logits, piece_ids in zip(batch, logits, ids, strict=True):
                    row, _, scored = pieces[piece]
                    loss = cross_entropy(piece_logits[-scored:].float(), piece_ids[-scored:], reduction="sum")
                    totals[row] += loss.item(), scored
        return totals
