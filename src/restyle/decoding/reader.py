"""The interface between a decoding strategy and a model: sequences in, next-token logits out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch import Tensor
from transformers import PreTrainedModel

from restyle.decoding.context import Ids, Segments
from restyle.errors import RestyleError


@dataclass(eq=False, slots=True)
class Stream:
    """What a reader remembers of one sequence: the `tokens` read after its shared prefix."""

    prefix: Any
    tokens: Ids = ()
    memory: Any = field(default=None, repr=False)


class Query(NamedTuple):
    """Asks for the logits after each of the last `keep` of `tokens`, which are all that follow the prefix."""

    stream: Stream
    tokens: Ids
    keep: int = 1


class Reader(ABC):
    """Reads only what is new in each query, and goes back where a query departs from what was read."""

    spare_tokens = 0
    """A call with this many tokens costs little more than a call with one, so drafts may fill it."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model

    @abstractmethod
    def open(self, shared: Segments) -> Stream: ...

    @abstractmethod
    def fork(self, stream: Stream) -> Stream: ...

    @abstractmethod
    def close(self, stream: Stream) -> None: ...

    @abstractmethod
    def read(self, queries: Sequence[Query]) -> list[Tensor]:
        """Logits [keep, vocabulary] for each query."""


def context_limit(model: PreTrainedModel) -> int | None:
    return getattr(model.config.get_text_config(), "max_position_embeddings", None)


def check_length(model: PreTrainedModel, length: int) -> None:
    limit = context_limit(model)
    if limit and length > limit:
        raise RestyleError(
            f"The prompt, the text and its rewrite need {length} tokens, but the model reads at most {limit}. "
            "Use a shorter text, fewer examples or a model with a longer context."
        )
