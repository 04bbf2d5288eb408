# Copied from the restyle package when this folder was saved.
# ruff: noqa: I001
"""The autoencoder's architecture, as saved in config.json."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedConfig

from .errors import RestyleError

FORMAT_VERSION = 1
SIZES = (
    "vocab_size",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "semantic_layers",
    "syntactic_layers",
    "num_hidden_layers",
)
SWITCHES = ("norm_first", "word_order", "copy_source", "use_syntax", "use_style_embedding")


class SyntaxGuidedStyleAEConfig(PreTrainedConfig):
    """The defaults are sized for a CPU. `restyle.autoencoder.training.PRESETS` has the paper's values.

    Args:
        styles: The styles' names, in the order of their embeddings.
        default_weight: The w of `z + w * se` where none is given. Training chooses it on validation data.
        changes_polarity: Whether its rewrites reverse sentiment, so that a negation that comes or goes is no fault.
        num_hidden_layers: The decoder's depth.
        norm_first: Normalise before each sublayer. The original Transformer does so after it.
        word_order: Tell the semantic encoder where each token stands. In the paper it reads a bag of words.
        copy_source: Let the decoder point at the source's tokens as well as choose from the vocabulary.
        use_syntax: Join the syntactic embedding to the decoder's memory.
        use_style_embedding: Join the style embedding to the decoder's memory.
    """

    model_type = "syntax_guided_style_ae"

    format_version: int = FORMAT_VERSION
    styles: Sequence[str] = ("negative", "positive")
    default_weight: float = 1.0
    changes_polarity: bool = False
    vocab_size: int = 4096
    syntax_vocab_size: int = 128
    hidden_size: int = 192
    intermediate_size: int = 640
    num_attention_heads: int = 4
    semantic_layers: int = 3
    syntactic_layers: int = 1
    num_hidden_layers: int = 2
    dropout: float = 0.0
    norm_first: bool = True
    word_order: bool = True
    copy_source: bool = True
    use_syntax: bool = True
    use_style_embedding: bool = True
    use_cache: bool = True
    is_encoder_decoder: bool = True
    pad_token_id: int = 0
    decoder_start_token_id: int = 1
    eos_token_id: int = 2

    def __post_init__(self, **kwargs: Any) -> None:
        self.styles = list(self.styles)
        if self.format_version != FORMAT_VERSION:
            raise RestyleError(
                f"This autoencoder has format version {self.format_version}, but this restyle reads {FORMAT_VERSION}. "
                "Upgrade restyle, or train the model again."
            )
        if len(self.styles) < 2 or len(set(self.styles)) < len(self.styles):
            raise RestyleError(f"An autoencoder needs two or more different styles, not {self.styles}.")
        for name in SIZES:
            if not isinstance(size := getattr(self, name), int) or size < 1:
                raise RestyleError(f"{name} must be a whole number from 1 up, not {size!r}.")
        for name in SWITCHES:
            if not isinstance(switch := getattr(self, name), bool):
                raise RestyleError(f"{name} must be true or false, not {switch!r}.")
        if not isinstance(self.dropout, int | float) or not 0 <= self.dropout < 1:
            raise RestyleError(f"dropout must be at least 0 and below 1, not {self.dropout!r}.")
        if self.hidden_size % 2 or self.hidden_size % self.num_attention_heads:
            raise RestyleError(
                f"hidden_size is {self.hidden_size}. Make it even and a multiple of the {self.num_attention_heads} "
                "attention heads."
            )
        super().__post_init__(**kwargs)
