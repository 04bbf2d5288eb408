"""The time to learn and save a style, against the time that spaCy needs to parse the same pairs.

    python benchmarks/learn_speed.py DATA

The pairs are Shakespeare's train and validation splits. spaCy runs its parser alone, over both sides. Learning includes
loading the LLM, afresh for each size; importing libraries and loading the embedders are left out.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from learn_tasks import MODEL, TASKS

from restyle.embedding import load_embedder
from restyle.parsing import load_pipeline
from restyle.synthesis import learn_from_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_800, 9_000, 18_000])
    parser.add_argument("--preset", choices=["paper"])
    arguments = parser.parse_args()
    pairs = [pair for split in ("train", "validation") for pair in TASKS["shakespeare"].pairs(arguments.data, split)]
    pairs = random.Random(0).sample(pairs, max(arguments.sizes))
    pipeline = load_pipeline(tags=False)
    for embedder in ("sentence", "dependency"):
        load_embedder(embedder)

    start = time.perf_counter()
    for _ in pipeline.pipe((side for pair in pairs for side in pair), batch_size=256):
        pass
    parsing = time.perf_counter() - start
    print(f"spaCy, {len(pairs):,} pairs: {parsing:.1f} s", flush=True)
    for size in arguments.sizes:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            learn_from_pairs(pairs[:size], arguments.model, preset=arguments.preset).style.save_pretrained(folder)
        took = time.perf_counter() - start
        print(f"learn, {size:,} pairs: {took:.1f} s, x{took / parsing:.2f}", flush=True)


if __name__ == "__main__":
    main()
