"""Shakespeare and modern English (Xu et al. 2012), and the multi-style pairs written after it."""

import json
from importlib.resources import files

from restyle.corpora.cleaning import clean_shakespeare, collapse_spaces
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import Row, both_ways
from restyle.corpora.upstream import JHAMTANI, UpstreamFile

STYLES = ("elizabethan", "modern")
MULTI_STYLES = ("negative_elizabethan", "positive_modern")
MULTI_STYLE_PAIRS = files("restyle.corpora").joinpath("multi_style", "pairs.jsonl")


def read_shakespeare(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    stem = "valid" if split == "validation" else split
    pairs = reader.aligned(UpstreamFile(JHAMTANI, f"data/{stem}.{side}.nltktok") for side in ("original", "modern"))
    return both_ways(pairs, STYLES, clean_shakespeare)


def read_multi_style(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    pairs = map(json.loads, MULTI_STYLE_PAIRS.read_bytes().splitlines())
    sides = [[pair[style] for style in MULTI_STYLES] for pair in pairs if pair["split"] == split]
    return both_ways(sides, MULTI_STYLES, collapse_spaces)
