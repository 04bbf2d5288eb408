"""A pair on its way from an upstream line to the finished set, and the faults that keep it out."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass

from restyle.corpora.cleaning import wording
from restyle.corpora.shakespeare import MULTI_STYLES
from restyle.errors import RestyleError

SPLITS = ("test", "train")
INTENSITIES = (1, 2, 3, 4, 5)
DECISIONS = ("accept", "reject")
MAX_CHARACTERS = 1000
PAIR_COLUMNS = ("split", "upstream_file", "upstream_line", *MULTI_STYLES)


@dataclass(frozen=True)
class Draft:
    split: str
    upstream_file: str
    upstream_line: int
    """Counted from 1."""
    original: str = ""
    polarity: str = ""
    """Of the original, as is the intensity."""
    intensity: int | None = None
    negative_elizabethan: str = ""
    positive_modern: str = ""
    decision: str = ""

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise RestyleError(f"The split is {self.split!r}. Write test or train.")
        if not self.upstream_file or self.upstream_line < 1:
            raise RestyleError("The upstream line is missing. Give upstream_file, and upstream_line from 1 up.")
        if self.polarity not in ("", "negative", "positive"):
            raise RestyleError(f"The polarity is {self.polarity!r}. Write negative or positive, or leave it empty.")
        if self.intensity not in (None, *INTENSITIES):
            raise RestyleError(f"The intensity is {self.intensity}. Write 1 to 5, or leave it empty.")
        if self.decision not in ("", *DECISIONS):
            raise RestyleError(f"The decision is {self.decision!r}. Write accept or reject, or leave it empty.")
        if max(map(len, (self.original, *self.sides))) > MAX_CHARACTERS:
            raise RestyleError(f"A text is longer than {MAX_CHARACTERS:,} characters. Shorten it to a sentence.")

    @property
    def sides(self) -> tuple[str, str]:
        return self.negative_elizabethan, self.positive_modern

    @property
    def place(self) -> str:
        return f"{self.upstream_file}:{self.upstream_line}"


def find_faults(drafts: Sequence[Draft], upstream: Container[str] = ()) -> list[list[str]]:
    """For each draft, what bars it from a set. `upstream` holds the wordings of lines besides the drafts' own."""
    kept = [draft for draft in drafts if draft.decision != "reject"]
    originals = {wording(draft.original) for draft in drafts}
    uses = Counter(wording(side) for draft in kept for side in draft.sides)
    origins = {
        split: {origin for draft in kept if draft.split == split for origin in _origins(draft)} for split in SPLITS
    }

    def faults(draft: Draft) -> list[str]:
        found = []
        for style, side in zip(MULTI_STYLES, map(wording, draft.sides), strict=True):
            if not side:
                found.append(f"{style} is empty")
            elif side in originals or side in upstream:
                found.append(f"{style} copies an upstream line")
            elif uses[side] > 1:
                found.append(f"{style} occurs more than once")
        if all(_origins(draft) & origins[split] for split in SPLITS):
            found.append("the upstream line is in both splits")
        return found

    return [[] if draft.decision == "reject" else faults(draft) for draft in drafts]


def _origins(draft: Draft) -> set[str]:
    return {draft.place, wording(draft.original)} - {""}
