"""The figures in docs/datasets.md: sizes, overlap between splits, and agreement with Prompt-and-Rerank's cleaning."""

import argparse
import tempfile
from pathlib import Path

from restyle.corpora import BENCHMARKS, build_benchmark, load_benchmark
from restyle.corpora.cleaning import sentence_key


def keys(rows) -> set[str]:
    return {sentence_key(sentence) for row in rows for sentence in (row["text"], *row["references"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of local copies of the upstream repositories")
    data = parser.parse_args().data
    for name, benchmark in BENCHMARKS.items():
        with tempfile.TemporaryDirectory() as folder:
            provenance = build_benchmark(name, folder, data, stand_in=bool(benchmark.stand_ins))
            splits = {split: rows.to_list() for split, rows in load_benchmark(name, folder).items()}
        for record in provenance.splits.values():
            print(f"{record.origin}: {record.rows} rows, {record.removed} removed")
        test, validation = splits["test"], splits.get("validation", [])
        in_test = keys(test)
        print("  held-out sentences in train:", len(keys(splits["train"]) & (in_test | keys(validation))))
        print("  validation texts in test:", sum(sentence_key(row["text"]) in in_test for row in validation))
        print("  test rows whose references all equal the text:", sum(len(keys([row])) == 1 for row in test))
        if name in ("yelp", "amazon"):
            files = (data / f"prompt_and_rerank/datasets/{name}_clean/gt_{s}_input.txt" for s in benchmark.styles)
            theirs = [line.strip() for file in files for line in file.read_text("utf-8").splitlines()]
            same = sum(row["text"] == line for row, line in zip(test, theirs, strict=True))
            print(f"  test texts equal to Prompt-and-Rerank's: {same} of {len(test)}")


if __name__ == "__main__":
    main()
