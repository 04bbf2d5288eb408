"""How much a rewrite changes."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from statistics import fmean

_TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")


def edit_rate(source: str, rewrite: str) -> float:
    """The share of both texts' words and punctuation marks that the other lacks: 0 for a copy, 1 for all new."""
    before, after = (_TOKEN.findall(text.replace("’", "'")) for text in (source, rewrite))
    return 1 - SequenceMatcher(None, before, after, autojunk=False).ratio()


def mean_edit_rate(pairs: Iterable[tuple[str, str]]) -> float:
    return fmean(edit_rate(*pair) for pair in pairs)
