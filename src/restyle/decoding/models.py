"""Which reader a model gets."""

from typing import Any

from transformers import PreTrainedModel

from restyle.decoding.packed import PackedReader, can_pack
from restyle.decoding.plain import PlainReader
from restyle.decoding.reader import Reader
from restyle.errors import RestyleError


def causal_lm(model: Any) -> PreTrainedModel:
    """The transformers model inside any PEFT or `torch.compile` wrapper; its layers still hold the adapters."""
    model = getattr(model, "_orig_mod", model)
    if hasattr(model, "get_base_model"):
        if model.active_peft_config.is_prompt_learning:
            raise RestyleError("Prompt-tuning and prefix-tuning adapters are not supported by SynDec. Use LoRA.")
        model = model.get_base_model()
    if not isinstance(model, PreTrainedModel) or model.config.is_encoder_decoder or not model.can_generate():
        raise RestyleError(f"SynDec needs a causal LM, not a {type(model).__name__}. Load it by AutoModelForCausalLM.")
    return model


def reader_for(model: Any) -> Reader:
    model = causal_lm(model)
    return PackedReader(model) if can_pack(model) else PlainReader(model)
