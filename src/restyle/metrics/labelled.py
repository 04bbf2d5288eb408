"""Checking and sampling the labelled texts that a judge is trained on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from restyle.errors import RestyleError

MAX_STYLES = 100


def style_key(style: str) -> str:
    """Equal for two spellings of one style."""
    return _tidied(style).casefold()


def _tidied(style: str) -> str:
    return normalize("NFKC", style).strip().removesuffix(".")


def group_by_style(texts: Sequence[str], styles: Sequence[str]) -> dict[str, list[str]]:
    """Each style's distinct texts, sorted. Blank texts are left out, and so are texts given under several styles."""
    if len(texts) != len(styles):
        raise RestyleError(f"There are {len(texts)} texts but {len(styles)} styles. Give one style for each text.")
    styles_of: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for number, (text, style) in enumerate(zip(texts, styles, strict=True), 1):
        if not text.strip():
            continue
        if not isinstance(style, str) or not style.strip():
            raise RestyleError(f"Text {number} has the style {style!r}. Give every text the name of its style.")
        styles_of[normalize("NFC", text).strip()].add(spellings.setdefault(style_key(style), _tidied(style)))
    if not styles_of:
        raise RestyleError("There are no texts to train on. Check which column holds them.")
    if not 2 <= len(spellings) <= MAX_STYLES:
        raise RestyleError(
            f"A classifier needs from 2 to {MAX_STYLES} styles, but the texts have {len(spellings)}. "
            "Check which column holds the styles."
        )
    groups = {style: sorted(t for t, found in styles_of.items() if found == {style}) for style in spellings.values()}
    for style, group in groups.items():
        if not group:
            raise RestyleError(f"Every '{style}' text also has another style. Give each style texts of its own.")
    return dict(sorted(groups.items()))


def sample_evenly(groups: dict[str, list[str]], max_rows: int | None, seed: int) -> tuple[list[str], list[int]]:
    """Texts and their style numbers: all of them, or at most `max_rows` shared as evenly as the styles allow."""
    if max_rows is not None and max_rows < len(groups):
        raise RestyleError(f"max_rows is {max_rows}, but there are {len(groups)} styles. Allow a row for each.")
    remaining = sum(map(len, groups.values())) if max_rows is None else max_rows
    chooser = random.Random(seed)
    texts: list[str] = []
    numbers: list[int] = []
    smallest_first = sorted(enumerate(groups.values()), key=lambda item: len(item[1]))
    for done, (number, group) in enumerate(smallest_first):
        share = min(len(group), remaining // (len(groups) - done))
        texts += chooser.sample(group, share)
        numbers += [number] * share
        remaining -= share
    return texts, numbers
