"""Tiny random models, and the slow, obvious twin of the decoder."""

import math
from functools import cache

import torch
from transformers import AutoConfig, AutoModelForCausalLM

VOCABULARY = 61
_SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 512,
    "initializer_range": 0.3,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
_GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
_MIXED_WINDOWS = {"sliding_window": 6, "layer_types": ["sliding_attention", "full_attention"]}
PACKED = {
    "gemma": _GROUPED,
    "gemma2": _GROUPED | _MIXED_WINDOWS | {"attn_logit_softcapping": 1.0, "attn_implementation": "eager"},
    "gemma3_text": _GROUPED | _MIXED_WINDOWS,
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
    "gpt_neox": {},
    "granite": {"num_key_value_heads": 2},
    "llama": _GROUPED,
    "mistral": _GROUPED | {"sliding_window": 6},
    "mixtral": _GROUPED | {"num_local_experts": 3},
    "olmo2": {"num_key_value_heads": 2},
    "phi": {},
    "phi3": {"num_key_value_heads": 2, "sliding_window": 6},
    "qwen2": {"num_key_value_heads": 2, "use_sliding_window": True} | _MIXED_WINDOWS,
    "qwen3": _GROUPED,
    "qwen3_moe": _GROUPED | {"num_experts": 3, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
    "smollm3": {"num_key_value_heads": 2, "no_rope_layer_interval": 2},
}
PLAIN = {
    "bloom": {},
    "lfm2": {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]},
    "mamba": {},
    "starcoder2": {"num_key_value_heads": 2, "sliding_window": 6},
}


def new_model(kind, seed=0, **changes):
    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, **_SIZES | (PACKED | PLAIN)[kind] | changes)
    return AutoModelForCausalLM.from_config(config).eval()


tiny_model = cache(new_model)


@torch.inference_mode()
def log_probabilities(model, ids):
    return model(torch.tensor([ids]), use_cache=False, logits_to_keep=1).logits[0, -1].float().log_softmax(-1)


def equation_5(model, contexts, output, alpha, beta, plausibility=0.0):
    """Log-probabilities of the next token, with every context read from its start."""
    prompted, bare, negative = (log_probabilities(model, [*context, *output]) for context in contexts)
    scores = (1 + alpha + beta) * prompted - alpha * bare - beta * negative
    if plausibility:
        scores[prompted < prompted.max() + math.log(plausibility)] = -math.inf
    return scores.log_softmax(-1)


def greedy(model, contexts, alpha, beta, plausibility, stop_ids, max_new_tokens):
    output = []
    while len(output) < max_new_tokens and not (output and output[-1] in stop_ids):
        output.append(int(equation_5(model, contexts, output, alpha, beta, plausibility).argmax()))
    return output
