import runpy
from pathlib import Path

import pytest

from restyle.metrics import score

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the published outputs are not part of the repository")


@pytest.fixture(scope="module")
def published():
    return runpy.run_path(str(CHECKOUT / "benchmarks/metrics_published.py"))


def test_bleu_and_sari_of_every_published_system(published):
    rows = list(published["comparisons"](SHARED / "data"))
    assert len(rows) == 56
    assert [row for row in rows if abs(row[2] - row[3]) > 0.05] == []


def test_agreement_with_the_yardstick(published):
    script = runpy.run_path(str(SHARED / "yardstick.py"))
    data, lines, rows = SHARED / "data", published["lines"], range(0, 1000, 50)
    columns = [lines(data, pattern) for pattern in (published["YELP"]["DualRL"][0], published["SOURCES"])]
    columns = [column[::50] for column in (*columns, published["yelp_references"](data), script["TARGETS"])]
    judges = {"classifier": script["JUDGE"], "language_model": script["LANGUAGE_MODEL"]}
    ours = score(*columns, lowercase=True, detokenize=True, **judges)
    found = [ours["joint"], 100 * ours["accuracy"], ours["reference_bleu"], ours["self_bleu"], ours["perplexity"]]
    assert found == pytest.approx(list(script["Yardstick"]().score(columns[0], rows).values()), rel=1e-4)
