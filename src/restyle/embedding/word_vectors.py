"""Pretrained vectors for any word, from a model's input embeddings."""

from itertools import accumulate, chain

import torch
from torch.nn.functional import embedding_bag, layer_norm
from transformers import AutoModel

from restyle.loading import load_model, load_tokenizer


class WordVectors:
    def __init__(self, model: str) -> None:
        self.model = model
        self.tokenizer = load_tokenizer(model).backend_tokenizer
        self.tokenizer.no_padding()
        self.table = load_model(AutoModel, model, device="cpu", dtype=torch.float32).get_input_embeddings().weight.data
        self.width = self.table.shape[1]

    def __call__(self, words: list[str]) -> torch.Tensor:
        """[len(words), width]: the mean of each word's pieces, scaled to zero mean and unit variance."""
        pieces = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(words, add_special_tokens=False)]
        ids = torch.tensor(list(chain.from_iterable(pieces)), dtype=torch.long)
        offsets = torch.tensor(list(accumulate(map(len, pieces), initial=0)))
        means = embedding_bag(ids, self.table, offsets, mode="mean", include_last_offset=True)
        return layer_norm(means, [self.width])
