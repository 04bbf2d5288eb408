"""The choices that decide what a build holds."""

from dataclasses import dataclass

from restyle.errors import RestyleError

SPLIT_SCHEMES = ("standard", "8:1:1")
GYAFC_DOMAINS = ("Entertainment_Music", "Family_Relationships")


@dataclass(frozen=True)
class BuildOptions:
    stand_in: bool = False
    """Take public stand-ins in place of the Yelp and Amazon train splits and of the whole of GYAFC."""
    splits: str = "standard"
    """"standard", or "8:1:1" to pool all rows and divide them again as SynDec does."""
    seed: int = 0
    """Decides the 8:1:1 division, and nothing else."""
    domain: str | None = None
    """One domain of the licensed GYAFC corpus; both by default."""

    def __post_init__(self) -> None:
        if self.splits not in SPLIT_SCHEMES:
            raise RestyleError(f"splits is {self.splits!r}; choose {' or '.join(SPLIT_SCHEMES)}.")
        if self.domain not in (None, *GYAFC_DOMAINS):
            raise RestyleError(f"domain is {self.domain!r}; choose {' or '.join(GYAFC_DOMAINS)}.")
        if self.domain and self.stand_in:
            raise RestyleError("The GYAFC stand-in has no domains. Drop --domain or --stand-in.")
        if self.seed and self.splits == "standard":
            raise RestyleError("The standard splits are fixed, so a seed has no effect. Add --splits 8:1:1.")
