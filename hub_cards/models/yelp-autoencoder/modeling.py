# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""The syntax-guided style autoencoder of Han & Sohn 2023, "Fluency Matters!". Section numbers are that paper's."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from .configuration import SyntaxGuidedStyleAEConfig
from .layers import Stack, sinusoids
from .remote_code import export_code
from .errors import RestyleError

IGNORED_LABEL = -100


@dataclass
class StyleEncoderOutput(BaseModelOutput):
    """`last_hidden_state` [batch, memory, width] is the shifted z_sem, then z_syn, then the style embedding.

    `memory_mask` [batch, memory] marks what is not padding. `source_ids` [batch, tokens] is what z_sem stands for.
    `style_logits` [batch, styles] classifies the source, and `pooler_output` [batch, width] averages the shifted z_sem.
    """

    memory_mask: Tensor | None = None
    source_ids: Tensor | None = None
    style_logits: Tensor | None = None
    pooler_output: Tensor | None = None


@dataclass
class StyleAEOutput(Seq2SeqLMOutput):
    style_logits: Tensor | None = None


class StyleSelector(nn.Module):
    def __init__(self, config: SyntaxGuidedStyleAEConfig) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(len(config.styles), config.hidden_size)
        self.classifier = nn.Linear(len(config.styles), len(config.styles))

    def forward(self, semantic: Tensor, mask: Tensor) -> Tensor:
        """[batch, styles]: the classifier's reading of the dot products of z_sem with each style embedding."""
        pooled = (semantic * mask[..., None]).sum(1)
        return self.classifier(linear(pooled, self.embeddings.weight) * semantic.shape[-1] ** -0.5)


class StyleEncoder(nn.Module):
    """The semantic encoder, the syntactic encoder and the style selector of section 3.1."""

    main_input_name = "input_ids"

    def __init__(self, config: SyntaxGuidedStyleAEConfig) -> None:
        super().__init__()
        self.config = config
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size)
        self.semantic = Stack(config, config.semantic_layers)
        self.selector = StyleSelector(config)
        if config.word_order:
            self.previous_token = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        if config.use_syntax:
            self.embed_syntax = nn.Embedding(config.syntax_vocab_size, config.hidden_size)
            self.syntactic = Stack(config, config.syntactic_layers)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        syntax_ids: Tensor | None = None,
        style_ids: Tensor | int | None = None,
        style_weight: Tensor | float | None = None,
        **kwargs: Any,
    ) -> StyleEncoderOutput:
        mask = input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()
        semantic = self._semantic(input_ids, mask)
        style_logits = self.selector(semantic, mask)
        if style_weight is None:
            style_weight = 0.0 if style_ids is None else self.config.default_weight
        chosen = style_logits.argmax(-1) if style_ids is None else _per_row(style_ids, input_ids, "style_ids")
        style = self.selector.embeddings(chosen)[:, None].to(semantic.dtype)
        weight = _per_row(style_weight, input_ids, "style_weight").to(semantic.dtype)
        shifted = semantic + weight[:, None, None] * style  # section 3.3

        parts = [(shifted, mask)]
        if self.config.use_syntax and syntax_ids is not None:
            parts.append(self._syntactic(syntax_ids))
        if self.config.use_style_embedding:
            parts.append((style * self.config.hidden_size**0.5, mask.new_ones(len(mask), 1)))
        return StyleEncoderOutput(
            last_hidden_state=torch.cat([states for states, _ in parts], dim=1),
            memory_mask=torch.cat([visible for _, visible in parts], dim=1),
            source_ids=input_ids,
            style_logits=style_logits,
            pooler_output=(shifted * mask[..., None]).sum(1) / mask.sum(1, keepdim=True),
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.embed_tokens(ids) * self.config.hidden_size**0.5

    def _semantic(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.embed(ids)
        if self.config.word_order:
            # A token that knows its predecessor is easy to find for a decoder that has just written that predecessor.
            states = states + self.previous_token(pad(states[:, :-1], (0, 0, 1, 0))) + sinusoids(0, states)
        return self.semantic(states, mask[:, None, None])

    def _syntactic(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        mask = ids != self.config.pad_token_id
        states = self.embed_syntax(ids) * self.config.hidden_size**0.5
        return self.syntactic(states + sinusoids(0, states), mask[:, None, None]), mask


def _per_row(values: Any, rows: Tensor, name: str) -> Tensor:
    tensor = torch.as_tensor(values, device=rows.device).reshape(-1)
    if len(tensor) not in (1, len(rows)):
        raise RestyleError(f"{name} has {len(tensor)} values for {len(rows)} texts. Give one, or one for each text.")
    return tensor.expand(len(rows))


class Pointer(nn.Module):
    """Copying, as in Gu et al. 2016: the vocabulary and the source's positions compete in one softmax."""

    def __init__(self, config: SyntaxGuidedStyleAEConfig) -> None:
        super().__init__()
        self.query = nn.Linear(config.hidden_size, config.hidden_size, bias=False)

    def forward(self, logits: Tensor, states: Tensor, encoded: StyleEncoderOutput) -> Tensor:
        """`logits` [batch, steps, vocabulary], with each source token's raised by the positions that hold it."""
        ids, tokens = encoded["source_ids"], encoded["source_ids"].shape[1]
        scores = self.query(states) @ encoded["last_hidden_state"][:, :tokens].mT * states.shape[-1] ** -0.5
        same = ids[:, :, None] == ids[:, None]
        holders = same & encoded["memory_mask"][:, None, :tokens]
        index = ids[:, None].expand_as(scores)
        written = logits.gather(-1, index).float()
        pointed = torch.where(holders[:, None], scores.float()[:, :, None], -1e4).logsumexp(-1)
        gain = (torch.logaddexp(written, pointed) - written) / same.sum(-1)[:, None]
        return logits.scatter_add(-1, index, gain.to(logits.dtype))


class SyntaxGuidedStyleAE(PreTrainedModel, GenerationMixin):
    """Rewrites with `model.generate(**processor(texts, style="positive"))`."""

    config_class = SyntaxGuidedStyleAEConfig
    main_input_name = "input_ids"
    accepts_loss_kwargs = False  # the loss is a mean, which Trainer must divide when it accumulates gradients

    def __init__(self, config: SyntaxGuidedStyleAEConfig) -> None:
        super().__init__(config)
        self.encoder = StyleEncoder(config)
        self.decoder = Stack(config, config.num_hidden_layers, reads_memory=True)
        if config.copy_source:
            self.pointer = Pointer(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            initialization.normal_(module.weight, std=self.config.hidden_size**-0.5)
        elif isinstance(module, nn.Linear):
            initialization.normal_(module.weight, std=(3 * module.in_features) ** -0.5)
        elif isinstance(module, nn.LayerNorm):
            initialization.ones_(module.weight)
        if getattr(module, "bias", None) is not None:
            initialization.zeros_(module.bias)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.embed_tokens

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        syntax_ids: Tensor | None = None,
        style_ids: Tensor | int | None = None,
        style_weight: Tensor | float | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: StyleEncoderOutput | None = None,
        cache: Any = None,
        use_cache: bool | None = None,
        labels: Tensor | None = None,
        style_labels: Tensor | None = None,
        **kwargs: Any,
    ) -> StyleAEOutput:
        """
        Args:
            input_ids: [batch, tokens], padded on the right.
            syntax_ids: [batch, parse tokens]. Without them the decoder is free of the source's syntax.
            style_ids: The style to write, for all rows or for each. By default, the one that the selector sees.
            style_weight: The w of `z + w * se`, for all rows or for each. By default `config.default_weight`,
                or 0 with `labels` or without `style_ids`.
            decoder_input_ids: [batch, steps]. By default `labels`, or else `input_ids`, after the start token.
            labels: [batch, steps], the tokens to write, with -100 for padding.
            style_labels: [batch], the sources' styles. They add the style loss to the reconstruction loss.
        """
        if encoder_outputs is None:
            weight = 0.0 if style_weight is None and labels is not None else style_weight
            encoder_outputs = self.encoder(input_ids, attention_mask, syntax_ids, style_ids, weight)
        if decoder_input_ids is None:
            written = encoder_outputs["source_ids"] if labels is None else labels
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(written)
        if cache is None and use_cache:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        logits = self._decode(decoder_input_ids, encoder_outputs, cache)

        loss = None
        if labels is not None:  # section 3.2
            loss = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED_LABEL)
            if style_labels is not None:
                loss = loss + cross_entropy(encoder_outputs["style_logits"].float(), style_labels)
        return StyleAEOutput(loss=loss, logits=logits, cache=cache, style_logits=encoder_outputs["style_logits"])

    def _decode(self, ids: Tensor, encoded: StyleEncoderOutput, cache: Any) -> Tensor:
        start, steps = 0 if cache is None else int(cache.get_seq_length()), ids.shape[1]
        causal = torch.ones(steps, start + steps, dtype=torch.bool, device=ids.device).tril(start)
        memory = encoded["last_hidden_state"], encoded["memory_mask"][:, None, None]
        states = self.encoder.embed(ids)
        states = self.decoder(states + sinusoids(start, states), causal, memory, cache)
        logits = linear(states, self.encoder.embed_tokens.weight)
        return self.pointer(logits, states, encoded) if self.config.copy_source else logits

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED_LABEL, self.config.pad_token_id)

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Also writes the source files, so that the folder loads with `trust_remote_code=True`."""
        self.config.auto_map = {
            "AutoConfig": "configuration.SyntaxGuidedStyleAEConfig",
            "AutoModel": "modeling.SyntaxGuidedStyleAE",
            "AutoModelForSeq2SeqLM": "modeling.SyntaxGuidedStyleAE",
        }
        export_code(SyntaxGuidedStyleAE, save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)
