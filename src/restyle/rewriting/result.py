"""What a `Rewriter` returns."""

from dataclasses import dataclass, field

FALLBACK = "fallback"  # no rewrite passed the guards, so the source was kept; the faults follow this flag
UNCHANGED = "unchanged"  # the model saw nothing to change


@dataclass(frozen=True, slots=True)
class Rewrite:
    """`flags` is empty when all went well. `parts` holds the same for each sentence or paragraph."""

    text: str
    source: str
    flags: tuple[str, ...] = ()
    parts: tuple["Rewrite", ...] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        return self.text
