"""The shipped pairs."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from restyle.corpora.multi_style.drafts import PAIR_COLUMNS, find_faults
from restyle.corpora.multi_style.originals import FILES, read_originals
from restyle.corpora.multi_style.report import describe_pairs, overlap
from restyle.corpora.multi_style.sheet import import_sheet, read_sheet, write_pairs, write_sheet
from restyle.corpora.shakespeare import MULTI_STYLE_PAIRS

UPSTREAM = Path(__file__).parents[3] / "shared" / "data" / "shakespeare"
PAIRS = read_sheet(str(MULTI_STYLE_PAIRS))


def test_counts_and_columns():
    rows = [json.loads(line) for line in MULTI_STYLE_PAIRS.read_text(encoding="utf-8").splitlines()]
    assert Counter(row["split"] for row in rows) == {"test": 600, "train": 200}
    assert {tuple(row) for row in rows} == {PAIR_COLUMNS}


def test_each_pair_has_its_own_line_from_its_own_split():
    assert len({pair.place for pair in PAIRS}) == len(PAIRS)
    assert all(pair.upstream_file in FILES[pair.split] for pair in PAIRS)


def test_no_side_is_empty_or_repeated():
    assert not any(find_faults(PAIRS))


def test_the_modern_side_has_no_archaic_word():
    archaic = re.compile(r"\b(thou|thee|thy|thine|ye|hath|doth|dost|wilt|shalt|ere|naught|tis|twas|hither)\b", re.I)
    assert [pair.place for pair in PAIRS if archaic.search(pair.positive_modern)] == []


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_a_review_that_changes_nothing_gives_the_same_file(tmp_path, suffix):
    write_sheet(tmp_path / f"review{suffix}", PAIRS)
    write_pairs(tmp_path / "pairs.jsonl", import_sheet(tmp_path / f"review{suffix}", undecided="accept"))
    assert (tmp_path / "pairs.jsonl").read_text().splitlines() == MULTI_STYLE_PAIRS.read_text().splitlines()


@pytest.mark.skipif(not UPSTREAM.is_dir(), reason="needs the Shakespeare corpus")
def test_both_sides_are_new_text_that_follows_the_line_it_names():
    originals = read_originals(UPSTREAM)
    report = describe_pairs(PAIRS, originals)
    assert report["faults"] == []
    assert max(report[side]["most_overlap_with_original"] for side in PAIR_COLUMNS[3:]) < 0.8
    line_before = [
        overlap(pair.negative_elizabethan, originals[pair.upstream_file][pair.upstream_line - 2]) for pair in PAIRS
    ]
    assert report["negative_elizabethan"]["mean_overlap_with_original"] > 3 * sum(line_before) / len(PAIRS)
