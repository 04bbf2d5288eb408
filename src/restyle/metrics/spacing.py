"""Undoing a tokenizer's spacing, so that a system earns nothing by sharing the test set's habits.

This is part of the metrics' definition, and stays minimal. `corpora.cleaning.detokenise` also rewrites brackets and
quotation marks, which would move scores away from other scorers'.
"""

import re

_SPACE_TO_CLOSE = re.compile(r" (?=[!%,.:;?]|(?:n't|'d|'ll|'m|'re|'s|'ve)\b)", re.IGNORECASE)


def detokenize(text: str) -> str:
    """Straighten apostrophes, and close up before punctuation and contractions. No character is added or dropped."""
    return _SPACE_TO_CLOSE.sub("", " ".join(text.replace("’", "'").split()))
