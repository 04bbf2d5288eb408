"""The default embedder: MiniLM's token states, averaged."""

from collections.abc import Iterator

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from restyle.embedding.base import Embedder
from restyle.loading import load_model, load_tokenizer

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # the model's published limit
BATCH_TOKENS = 1_024  # padding included


class SentenceEmbedder(Embedder):
    def __init__(self, *, device: str | torch.device | None = None, dtype: torch.dtype | None = None) -> None:
        self.tokenizer = load_tokenizer(SENTENCE_MODEL)
        self.model = load_model(AutoModel, SENTENCE_MODEL, device=device, dtype=dtype)
        super().__init__(self.model.config.hidden_size)

    def _encode(self, texts: list[str]) -> torch.Tensor:
        token_ids = self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        vectors = torch.empty(len(texts), self.dimension, dtype=torch.float32)
        for rows in _batches_by_length([len(ids) for ids in token_ids]):
            padded = pad_sequence([torch.tensor(token_ids[row]) for row in rows], batch_first=True, padding_value=-1)
            padded = padded.to(self.model.device)
            real = padded >= 0
            states = self.model(input_ids=padded.clamp(min=0), attention_mask=real).last_hidden_state.float()
            vectors[rows] = ((states * real[..., None]).sum(1) / real.sum(1, keepdim=True)).cpu()
        return vectors


def _batches_by_length(lengths: list[int]) -> Iterator[list[int]]:
    """Row numbers, longest first, so that a batch holds little padding."""
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(order):
        size = BATCH_TOKENS // lengths[order[start]]
        yield order[start : start + size]
        start += size
