"""Column names: the conventional ones, and how two spellings are compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

TEXT_NAMES = ("text", "sentence", "content", "body", "message", "review", "comment")
SOURCE_NAMES = ("source", "src", "input", "original", "before", "source_text", "input_text", "original_text")
TARGET_NAMES = ("target", "tgt", "output", "rewrite", "rewritten", "after", "target_text", "output_text")
STYLE_NAMES = ("style", "label")
_OTHER_NAMES = ("id", "prediction", "reference", "references", "keep", "avoid", "replace", "term")
_FAMILIAR = frozenset(TEXT_NAMES + SOURCE_NAMES + TARGET_NAMES + STYLE_NAMES + _OTHER_NAMES)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, padding, or spaces against underscores and hyphens."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def is_familiar(cell: object) -> bool:
    """Whether a cell is a usual column name, and so a sign that its row is the header."""
    return isinstance(cell, str) and name_key(cell) in _FAMILIAR


def distinct_names(headings: Sequence[str]) -> list[str]:
    """The headings, with empty and repeated ones told apart by position: "column 3", "text (column 4)"."""
    counts = Counter(headings)
    return [
        f"column {position}" if not heading else f"{heading} (column {position})" if counts[heading] > 1 else heading
        for position, heading in enumerate(headings, 1)
    ]


def listing(names: Sequence[str], most: int = 20) -> str:
    """Names for a one-line message."""
    shown = ", ".join(repr(name if len(name) <= 40 else f"{name[:39]}…") for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
