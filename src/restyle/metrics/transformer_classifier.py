"""A transformers sequence classifier as a judge of style."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import AutoModelForSequenceClassification

from restyle.errors import RestyleError
from restyle.metrics.inference import context_length, describe, judging, model_and_tokenizer, unpadded_batches


class TransformerClassifier:
    """From a name, a folder, a pipeline, a model or a (model, tokenizer) pair."""

    def __init__(self, model: Any) -> None:
        self.model, self.tokenizer = model_and_tokenizer(model, AutoModelForSequenceClassification)
        names = self.model.config.id2label
        if len(names) < 2 or self.model.can_generate():
            raise RestyleError(f"'{self.model.name_or_path}' does not choose among labels. Give a text classifier.")
        self.labels: tuple[str, ...] = tuple(names[number] for number in range(len(names)))

    @property
    def name(self) -> str:
        return describe(self.model)

    def probabilities(self, texts: Sequence[str], batch_size: int = 64) -> np.ndarray:
        """[texts, labels]. A text too long for the model is judged by its start, with a warning."""
        probabilities = np.full((len(texts), len(self.labels)), 1 / len(self.labels))
        if not len(texts):
            return probabilities
        limit = context_length(self.model, self.tokenizer)
        encoded = self.tokenizer(list(texts), truncation=True, max_length=limit, split_special_tokens=True)["input_ids"]
        if cut := sum(len(ids) == limit for ids in encoded):
            warnings.warn(f"The classifier read only the first {limit} tokens of {cut} of the texts.", stacklevel=2)
        if self.model.config.pad_token_id is None:
            batch_size = 1  # such models refuse larger batches
        with judging(self.model):
            for batch, ids in unpadded_batches(encoded, batch_size, "Style"):
                if ids.numel():
                    logits = self.model(input_ids=ids.to(self.model.device)).logits
                    probabilities[batch] = logits.float().softmax(-1).cpu().numpy()
        return probabilities

    def predict(self, texts: Sequence[str], batch_size: int = 64) -> list[str]:
        return [self.labels[best] for best in self.probabilities(texts, batch_size).argmax(axis=1)]
