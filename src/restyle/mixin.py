"""SynDec as methods of any causal LM."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor
from transformers import GenerationConfig, PreTrainedTokenizerBase

from restyle.chat import line_end_ids
from restyle.decoding.loop import decode, decode_stepwise
from restyle.decoding.models import causal_lm
from restyle.decoding.request import Request
from restyle.errors import RestyleError
from restyle.loading import tokenizer_of
from restyle.prompt import SOURCE_LABEL, Prompter, one_line
from restyle.stock import pad_token_id, padded
from restyle.style import Style, as_style
from restyle.texts import checked_texts

Model = TypeVar("Model")
_BOOKKEEPING = {"bos_token_id", "eos_token_id", "pad_token_id", "max_new_tokens", "transformers_version", "use_cache"}
_SAMPLING = {"do_sample", "temperature", "top_k", "top_p"}


class SynDecMixin:
    """Inherit from it ahead of the model's class, or `attach` it to a loaded model."""

    @staticmethod
    def attach(model: Model) -> Model:
        """Give this model, and no other of its class, the mixin's methods."""
        inner = causal_lm(model)
        if not isinstance(inner, SynDecMixin):
            inner.__class__ = _mixed(inner.__class__)
        return model

    def generate_styled(
        self,
        texts: str | Sequence[str],
        style: Style | str | Path,
        tokenizer: PreTrainedTokenizerBase | None = None,
        max_new_tokens: int | None = None,
        *,
        batch_size: int | None = None,
        streamer: Any = None,
    ) -> list[list[int]]:
        """Each text's new tokens by greedy equation 5, up to and with its first stop token. There are no guards."""
        tokenizer = tokenizer_of(self) if tokenizer is None else tokenizer
        requests = Prompter(as_style(style), tokenizer).requests(texts, max_new_tokens)
        if streamer is None:
            return decode(self, requests, line_end_ids(tokenizer), batch_size)
        if len(requests) != 1:
            raise RestyleError(f"A streamer takes one text at a time, not {len(requests)}.")
        return [_stream(self, requests[0], line_end_ids(tokenizer), streamer)]

    def generate(self, *arguments: Any, style: Style | str | Path | None = None, **options: Any) -> Any:
        """Without `style`, the model's own `generate`. With it, the inputs are what is to be rewritten.

        They are texts, and the result holds the new tokens; or they are the texts' token ids, and the result holds
        those and then the new tokens. Every option of `generate` applies; plain greedy decoding takes the fast loop.
        """
        if style is None:
            return super().generate(*arguments, **options)  # type: ignore[misc]
        model, style = causal_lm(self), as_style(style)
        tokenizer = options.pop("tokenizer", None) or tokenizer_of(model)
        given = [*arguments, *(options.pop(name) for name in ("inputs", "input_ids") if name in options)]
        if len(given) != 1 or "inputs_embeds" in options:
            raise RestyleError("With style=, give texts or input_ids (not inputs_embeds), and all else by keyword.")
        options.pop("token_type_ids", None)
        texts, head = _texts(given[0], options.pop("attention_mask", None), tokenizer, style)
        if (pad := options.get("pad_token_id")) is None:
            pad = options["pad_token_id"] = pad_token_id(model, tokenizer)
        config = options.get("generation_config") or model.generation_config
        if (limit := options.pop("max_new_tokens", None)) is None:
            limit = config.max_new_tokens
        if "max_length" in options or (limit is None and config is not model.generation_config and config.max_length):
            raise RestyleError("With style=, max_length would count a prompt that you do not see. Use max_new_tokens.")

        if _is_plain_greedy(config, options):
            rows = self.generate_styled(texts, style, tokenizer, limit, streamer=options.get("streamer"))
            return torch.cat([head.to(model.device), padded(rows, pad, "right", model.device)], 1)

        inputs, processor = style.prepare(model, tokenizer, texts)
        options["logits_processor"] = [processor, *(options.get("logits_processor") or ())]
        if limit is None:
            limit = max(request.max_new_tokens for request in Prompter(style, tokenizer).requests(texts))
        options["max_new_tokens"] = limit
        options.setdefault("eos_token_id", style.stop_token_ids(tokenizer))
        if options.get("streamer") is not None:
            options["streamer"] = _WithoutPrompt(options["streamer"])
        if options.get("stop_strings"):
            options["tokenizer"] = tokenizer
        result = super().generate(**inputs, **options)  # type: ignore[misc]
        new = getattr(result, "sequences", result)[:, inputs["input_ids"].shape[1] :]
        sequences = torch.cat([head.to(new.device).repeat_interleave(len(new) // len(head), 0), new], 1)
        if isinstance(result, Tensor):
            return sequences
        result.sequences = sequences
        return result


@cache
def _mixed(kind: type) -> type:
    """Named as the model's class is, since `save_pretrained` writes that name down."""

    def reduce(model: Any, protocol: int) -> tuple[Any, ...]:
        return _new_mixed, (kind,), model.__getstate__()

    return type(kind.__name__, (SynDecMixin, kind), {"__module__": kind.__module__, "__reduce_ex__": reduce})


def _new_mixed(kind: type) -> Any:
    return object.__new__(_mixed(kind))


def _texts(inputs: Any, mask: Tensor | None, tokenizer: Any, style: Style) -> tuple[list[str], Tensor]:
    """The texts, and the tokens that the result starts with."""
    if not isinstance(inputs, Tensor):
        texts = checked_texts(inputs)
        if not texts:
            raise RestyleError("There are no texts to rewrite. Give at least one.")
        return texts, torch.empty(len(texts), 0, dtype=torch.long)
    if inputs.ndim != 2:
        raise RestyleError(f"input_ids must be [texts, tokens], not of shape {list(inputs.shape)}.")
    rows = inputs if mask is None else [row[keep.bool()] for row, keep in zip(inputs, mask, strict=True)]
    texts = [tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False) for row in rows]
    if any(one_line(style.instruction) in text and f"\n{SOURCE_LABEL}" in text for text in texts):
        raise RestyleError("These inputs already hold the style's prompt. Use either style.prepare or style=.")
    return texts, inputs


def _is_plain_greedy(config: GenerationConfig, options: dict[str, Any]) -> bool:
    settings = config.to_diff_dict() | options
    harmless = _BOOKKEEPING | _SAMPLING | {"streamer", "max_length", "generation_config", "_from_model_config"}
    unusual = [name for name, value in settings.items() if name not in harmless and value not in (None, False)]
    return not (unusual or settings.get("do_sample") or "eos_token_id" in options)


class _WithoutPrompt:
    """Streamers expect the prompt first. They get an empty one, so the style's examples are never shown."""

    def __init__(self, streamer: Any) -> None:
        self._streamer, self._started = streamer, False

    def put(self, tokens: Tensor) -> None:
        self._streamer.put(tokens if self._started else tokens[:, :0])
        self._started = True

    def end(self) -> None:
        self._streamer.end()


def _stream(model: Any, request: Request, stop_ids: frozenset[int], streamer: Any) -> list[int]:
    output: list[int] = []
    try:
        streamer.put(torch.empty(1, 0, dtype=torch.long))
        for progress in decode_stepwise(model, [request], stop_ids):
            for token in progress.output[len(output) :]:
                output.append(token)
                streamer.put(torch.tensor([token]))
    finally:
        streamer.end()
    return output
