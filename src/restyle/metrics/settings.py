"""The metrics' names and the settings that they share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from restyle.errors import RestyleError

DEFAULT_LANGUAGE_MODEL = "openai-community/gpt2-large"
BLEU_TOKENIZERS = ("13a", "none", "intl", "char", "zh")

# Each metric, and the inputs that it needs besides the predictions.
NEEDS: dict[str, tuple[str, ...]] = {
    "joint": ("sources", "classifier"),
    "accuracy": ("classifier",),
    "reference_bleu": ("references",),
    "self_bleu": ("sources",),
    "bleu2": ("references",),
    "chrf": ("references",),
    "self_chrf": ("sources",),
    "sari": ("sources", "references"),
    "perplexity": ("language_model",),
    "copy_rate": ("sources",),
    "empty_rate": (),
    "embedding_similarity": ("sources",),
    "syntax_similarity": ("sources",),
    "reference_syntax_similarity": ("references",),
}
METRICS = tuple(NEEDS)
DEFAULT_METRICS = tuple(name for name in METRICS if not name.endswith("_similarity"))


@dataclass(frozen=True)
class Settings:
    """The keywords of `score`; its docstring explains them."""

    metrics: str | Sequence[str] | None = None
    classifier: Any = None
    language_model: Any = DEFAULT_LANGUAGE_MODEL
    labels: Mapping[str, str] | None = None
    lowercase: bool = False
    detokenize: bool = False
    tokenize: str = "13a"
    parser: str = "en_core_web_sm"
    batch_size: int = 64

    def __post_init__(self) -> None:
        if not isinstance(self.labels, Mapping | None):
            raise RestyleError(f"labels must be a dict such as {{'positive': 'LABEL_1'}}, not {self.labels!r}.")
        if not isinstance(self.metrics, Iterable | None) or not self.names or not set(self.names) <= set(METRICS):
            raise RestyleError(f"Cannot compute {self.metrics!r}. Choose 'all' or from: {', '.join(METRICS)}.")
        if self.tokenize not in BLEU_TOKENIZERS:
            raise RestyleError(f"tokenize is {self.tokenize!r}. Choose from: {', '.join(BLEU_TOKENIZERS)}.")
        if not isinstance(self.batch_size, int) or self.batch_size < 1:
            raise RestyleError(f"batch_size must be a whole number from 1 up, not {self.batch_size!r}.")

    @classmethod
    def from_keywords(cls, options: Mapping[str, Any]) -> "Settings":
        keywords = [setting.name for setting in fields(cls)]
        if unknown := sorted(options.keys() - set(keywords)):
            raise RestyleError(f"There is no setting '{unknown[0]}'. The settings are: {', '.join(keywords)}.")
        return cls(**options)

    @property
    def names(self) -> tuple[str, ...]:
        if self.metrics is None:
            return DEFAULT_METRICS
        asked = (self.metrics,) if isinstance(self.metrics, str) else tuple(dict.fromkeys(self.metrics))
        return METRICS if "all" in asked else asked

    def insists_on(self, name: str) -> bool:
        """Whether the metric was asked for by name, so that lacking its inputs is an error."""
        return name in ([self.metrics] if isinstance(self.metrics, str) else self.metrics or ())
