"""Checks on the real files, where a copy of them lies beside the checkout."""

from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU

from restyle.corpora import build_benchmark, load_benchmark, published_outputs

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs local copies of the upstream repositories")


@pytest.mark.parametrize(
    ("name", "sizes", "references"),
    [
        ("yelp", {"validation": 4000, "test": 1000}, 4),
        ("amazon", {"validation": 2000, "test": 1000}, 1),
        ("complexity", {"train": 3200, "validation": 800, "test": 718}, 8),
        ("shakespeare", {"train": 33588, "validation": 2436, "test": 2924}, 1),
    ],
)
def test_sizes_and_checksums(tmp_path, name, sizes, references):
    splits = build_benchmark(name, tmp_path, DATA).splits
    assert {split: record.rows for split, record in splits.items()} == sizes
    assert splits["test"].references == references
    assert not any(record.modified_files for record in splits.values())


def test_raw_yelp_gives_the_known_bleu_of_published_systems():
    known = {"CrossAlignment": 17.9, "DualRL": 55.0, "FGIM (yelp1)": 49.0, "RACoLN": 54.7}
    references = list(zip(*load_benchmark("yelp", split="test", source=DATA)["raw_references"], strict=True))
    bleu = BLEU(lowercase=True, tokenize="none", force=True, references=references)
    outputs = published_outputs("yelp", DATA, list(known))
    assert {system: round(bleu.corpus_score(lines, None).score, 1) for system, lines in outputs.items()} == known
