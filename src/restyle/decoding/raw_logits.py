"""Recover a model's own logits, which `generate` changes (by penalties, for one) before a processor sees them."""

import threading
import weakref
from collections import deque
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True, slots=True)
class _Call:
    tokens: Tensor  # [rows, fed]
    logits: Tensor  # [rows, kept, vocabulary]
    end: int  # the sequences' length, with what was cached


class RawLogits:
    """Watches the model's forward calls through a hook, which goes when this object does."""

    def __init__(self, model: nn.Module) -> None:
        self._thread = thread = threading.local()
        watched = weakref.ref(model)

        def record(module: nn.Module, arguments: tuple[Any, ...], options: dict[str, Any], output: Any) -> None:
            tokens = options.get("input_ids", arguments[0] if arguments else None)
            if module is not watched() or tokens is None or getattr(output, "logits", None) is None:
                return
            mask, cache = options.get("attention_mask"), output.get("cache")
            if isinstance(mask, Tensor) and mask.ndim == 2:
                end = mask.shape[1]
            else:
                end = tokens.shape[1] if cache is None else _cached_length(cache)
            # Two are kept, because `guidance_scale` makes a call of its own before the processors that follow it.
            vars(thread).setdefault("calls", deque(maxlen=2)).append(_Call(tokens, output.logits.detach(), end))

        weakref.finalize(self, model.register_forward_hook(record, with_kwargs=True).remove)

    def after(self, input_ids: Tensor) -> Tensor | None:
        """The logits [rows, vocabulary] that the model just gave for these sequences, if it did."""
        for call in reversed(vars(self._thread).get("calls", ())):
            beyond = call.end - input_ids.shape[1] if call.end else 0  # draft tokens that were read with them
            if 0 <= beyond < call.logits.shape[1]:
                fed = call.tokens[:, : call.tokens.shape[1] - beyond]
                if torch.equal(fed.to(input_ids.device), input_ids[:, -fed.shape[1] :]):
                    return call.logits[:, -1 - beyond]
        return None


def _cached_length(cache: Any) -> int:
    """0 for a purely recurrent cache, which does not count its tokens."""
    return 0 if all(getattr(cache, "is_linear", [False])) else int(cache.get_seq_length())
