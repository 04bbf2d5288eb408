"""Equation 5 of SynDec, with the plausibility mask of Li et al. 2023."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from restyle.errors import RestyleError

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, slots=True)
class Contrast:
    """`alpha` weighs against the bare context and `beta` against the negative one.

    A token is a candidate only if its prompted probability is at least `plausibility` times the best token's.
    """

    alpha: float = 0.0
    beta: float = 0.0
    plausibility: float = 0.0

    def __post_init__(self) -> None:
        for name, limit in (("alpha", math.inf), ("beta", math.inf), ("plausibility", 1)):
            value = getattr(self, name)
            if not (isinstance(value, Real) and math.isfinite(value) and 0 <= float(value) <= limit):
                span = "from 0 to 1" if limit == 1 else "that is 0 or more"
                raise RestyleError(f"{name} must be a number {span}, not {value!r}.")

    @property
    def side_weights(self) -> dict[int, float]:
        """The weight of each side context that has to be run, by its place in (prompted, bare, negative)."""
        return {place: weight for place, weight in ((1, self.alpha), (2, self.beta)) if weight}

    def floor(self, best: "Tensor") -> "Tensor":
        """The lowest prompted logit that is plausible, given the best one."""
        return best + math.log(self.plausibility)

    def scores(self, prompted: "Tensor", *sides: "Tensor", allowed: "Tensor | None" = None) -> "Tensor":
        """Equation 5 before its softmax, in float32. All tensors are [positions, vocabulary].

        `sides` go with `side_weights`. Logits do as well as log-probabilities, since they differ by a constant
        per position. The best token, for the mask, is the best `allowed` one, so some token always remains.
        """
        prompted = prompted.float()
        scores = prompted * (1 + self.alpha + self.beta)
        for weight, side in zip(self.side_weights.values(), sides, strict=True):
            scores.sub_(side, alpha=weight)
        scores.nan_to_num_(nan=-math.inf, neginf=-math.inf)
        if self.plausibility:
            contenders = prompted if allowed is None else prompted.masked_fill(~allowed, -math.inf)
            scores.masked_fill_(prompted < self.floor(contenders.amax(-1, keepdim=True)), -math.inf)
        return scores
