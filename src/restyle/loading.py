"""Load pretrained models by name or folder, with errors that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from restyle.errors import RestyleError
from restyle.hardware import best_device, best_dtype


@contextmanager
def _explained(name: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise RestyleError(
            f"Cannot load the model '{name}'. Give the Hub id or folder of a model with safetensors weights. ({reason})"
        ) from error


def load_model(
    auto_class: Any,
    name: str | PathLike[str],
    *,
    device: str | torch.device | None = None,
    dtype: torch.dtype | None = None,
    **options: Any,
) -> PreTrainedModel:
    """Load with a transformers Auto class, for inference. Pickles and remote code are never read."""
    device = best_device() if device is None else torch.device(device)
    with _explained(name):
        model = auto_class.from_pretrained(
            name, dtype=dtype or best_dtype(device), use_safetensors=True, trust_remote_code=False, **options
        )
    return model.to(device).eval()


def load_tokenizer(name: str | PathLike[str]) -> PreTrainedTokenizerBase:
    with _explained(name):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)
