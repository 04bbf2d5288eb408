"""The reader for any causal LM: one sequence a call, on the model's own cache."""

import copy
import inspect
from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedModel

from restyle.decoding.context import Ids, Segments
from restyle.decoding.reader import Query, Reader, Stream

KEPT_PREFIXES = 4


class PlainReader(Reader):
    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self._options = {"logits_to_keep": 1} if "logits_to_keep" in inspect.signature(model.forward).parameters else {}
        # Recurrent layers are only trusted to do what `generate` asks of them: a whole prompt, then single tokens.
        self._recurrent = any(DynamicCache(config=model.config).is_linear)
        self._prefixes: dict[Ids, Any] = {}

    def open(self, shared: Segments) -> Stream:
        return Stream(tuple(chain(*shared)))

    @torch.inference_mode()
    def fork(self, stream: Stream) -> Stream:
        return Stream(stream.prefix, stream.tokens, copy.deepcopy(stream.memory))

    def close(self, stream: Stream) -> None:
        stream.tokens, stream.memory = (), None

    @torch.inference_mode()
    def read(self, queries: Sequence[Query]) -> list[Tensor]:
        return [
            torch.cat([self._advance(stream, tokens[: len(tokens) - back]) for back in reversed(range(keep))])
            for stream, tokens, keep in queries
        ]

    def _advance(self, stream: Stream, tokens: Ids) -> Tensor:
        if stream.memory is not None and tokens[:-1] == stream.tokens:
            logits, stream.memory = self._forward(tokens[-1:], stream.memory)
        elif stream.prefix and not self._recurrent and (cache := self._prefix_cache(stream.prefix)) is not None:
            logits, stream.memory = self._forward(tokens, copy.deepcopy(cache))
        else:
            logits, stream.memory = self._forward(stream.prefix + tokens, None)
        stream.tokens = tokens
        return logits

    def _prefix_cache(self, prefix: Ids) -> Any:
        cache = self._prefixes.pop(prefix) if prefix in self._prefixes else self._forward(prefix, None)[1]
        self._prefixes = dict([*self._prefixes.items(), (prefix, cache)][-KEPT_PREFIXES:])
        return cache

    def _forward(self, tokens: Ids, cache: Any) -> tuple[Tensor, Any]:
        # `forward`, not the call: hooks that watch `generate` are not meant for these contexts.
        ids = torch.tensor([tokens], device=self.model.device)
        output = self.model.forward(input_ids=ids, cache=cache, use_cache=True, **self._options)
        return output.logits[0, -1:], output.get("cache")
