"""GYAFC from the user's licensed copy, and a public stand-in for it."""

import re

from restyle.corpora.cleaning import clean_lowercase, collapse_spaces
from restyle.corpora.options import GYAFC_DOMAINS, BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import Row, both_ways, make_rows
from restyle.corpora.splitting import balanced, distinct, divide
from restyle.corpora.upstream import GYAFC, PAVLICK, SUZGUN, UpstreamFile

STYLES = ("informal", "formal")
DIRECTIONS = (STYLES, STYLES[::-1])
CLEAR_SCORE = 0.5
"""A Pavlick sentence has a style if its mean rating, from -3 to 3, is at least this far from 0."""

_GENRE_ENCODINGS = {"answers": None, "blog": "cp1252", "email": None, "news": "cp1252"}


def read_gyafc(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    if options.stand_in:
        return _evaluation_subset(reader) if split == "test" else _rated_sentences(reader)[split]
    domains = [options.domain] if options.domain else list(GYAFC_DOMAINS)
    if split == "train":
        sides = ([UpstreamFile(GYAFC, f"{domain}/train/{style}") for style in STYLES] for domain in domains)
        return both_ways([pair for files in sides for pair in reader.aligned(files)], STYLES, collapse_spaces)
    folders = [f"{domain}/{'tune' if split == 'validation' else split}" for domain in domains]
    rows = []
    for style, target in DIRECTIONS:
        for folder in folders:
            # The two source files are not aligned with each other, and references are named by their own style.
            names = [style, *(f"{target}.ref{index}" for index in range(4))]
            lines = reader.aligned(UpstreamFile(GYAFC, f"{folder}/{name}") for name in names)
            rows += make_rows(lines, style, target, collapse_spaces)
    return rows


def _evaluation_subset(reader: Reader) -> list[Row]:
    rows = []
    for style, target in DIRECTIONS:
        # Here references are named by the style of their source.
        names = ["input", *(f"output{index}" for index in range(4))]
        lines = reader.aligned(UpstreamFile(SUZGUN, f"datasets/gyafc_clean/gt_{style}_{name}.txt") for name in names)
        rows += make_rows(lines, style, target, collapse_spaces)
    return rows


def _rated_sentences(reader: Reader) -> dict[str, list[Row]]:
    """Train and validation. Each genre gives both styles equally, so that its typography predicts neither."""
    rows = []
    for genre, encoding in _GENRE_ENCODINGS.items():
        file = UpstreamFile(PAVLICK, f"data/{genre}", encoding)
        rated = []
        for rating, _, _, sentence in reader.table(file, width=4):
            if not re.fullmatch(r"[-+]?\d+(\.\d*)?([eE]-\d+)?", rating.strip()):
                raise reader.fault(file, f"the score {rating[:20]!r} is not a number")
            if abs(score := float(rating)) >= CLEAR_SCORE:
                style, target = DIRECTIONS[score > 0]
                rated += make_rows([(sentence,)], style, target, _clean_rated)
        rows += balanced(distinct(rated), STYLES)
    return divide(distinct(rows), {"train": 9, "validation": 1})


def _clean_rated(text: str) -> str:
    """Lowercased like the stand-in's test set. Two of the genres were also split at hyphens ("e - mail")."""
    return re.sub(r"(?<=\w) - (?=\w)", "-", clean_lowercase(text))
