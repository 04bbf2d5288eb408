"""One text to decode."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from restyle.decoding.context import Context, Ids
from restyle.decoding.contrast import Contrast

Steer = Callable[[Ids, Tensor], None]
"""Given the output so far, edits the prompted logits [vocabulary] in place. Drafts may ask about any output."""


@dataclass(frozen=True, slots=True)
class Request:
    """One text to decode. `contexts` are (prompted, bare, negative); the first is enough without contrast."""

    contexts: Sequence[Context]
    max_new_tokens: int
    contrast: Contrast = field(default_factory=Contrast)
    source: Ids = ()  # what the output is likely to copy
    steer: Steer | None = None
    temperature: float = 0.0  # 0 is greedy
    seed: int = 0

    @property
    def needed(self) -> list[Context]:
        return [self.contexts[place] for place in (0, *self.contrast.side_weights)]
