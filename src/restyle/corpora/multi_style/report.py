"""Mechanical checks of a set of pairs. They describe the set and never filter it."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean
from typing import TYPE_CHECKING, Any

from restyle.corpora.cleaning import wording
from restyle.corpora.multi_style.drafts import Draft, find_faults
from restyle.corpora.multi_style.originals import Originals, with_originals
from restyle.corpora.shakespeare import MULTI_STYLES

if TYPE_CHECKING:
    from restyle.corpora.multi_style.selection import SentimentRater


def describe_pairs(
    drafts: Sequence[Draft], originals: Originals, rater: "SentimentRater | None" = None
) -> dict[str, Any]:
    """Counts, faults by upstream line, and for each side its length, its overlap with upstream and its polarity."""
    drafts = with_originals([draft for draft in drafts if draft.decision != "reject"], originals)
    faults = find_faults(drafts, {wording(line) for lines in originals.values() for line in lines})
    report: dict[str, Any] = {
        "pairs": dict(Counter(draft.split for draft in drafts)),
        "upstream_files": dict(Counter(draft.upstream_file for draft in drafts)),
        "faults": [f"{draft.place}: {fault}" for draft, found in zip(drafts, faults, strict=True) for fault in found],
    }
    if not drafts:
        return report
    report["overlap_of_sides"] = round(fmean(overlap(*draft.sides) for draft in drafts), 2)
    for style in MULTI_STYLES:
        texts = [getattr(draft, style) for draft in drafts]
        overlaps = [overlap(text, draft.original) for text, draft in zip(texts, drafts, strict=True)]
        report[style] = {
            "mean_words": round(fmean(len(_words(text)) for text in texts), 1),
            "distinct_words": len({word for text in texts for word in _words(text)}),
            "mean_overlap_with_original": round(fmean(overlaps), 2),
            "most_overlap_with_original": round(max(overlaps), 2),
        }
        if rater:
            report[style]["polarity"] = dict(Counter(polarity or "neither" for polarity, _ in rater.rate(texts)))
    return report


def overlap(first: str, second: str) -> float:
    """The share of the two texts' words that match in order: 0 for none, 1 for the same words."""
    return SequenceMatcher(None, _words(first), _words(second), autojunk=False).ratio()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.casefold().replace("’", "'"))
