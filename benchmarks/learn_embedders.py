"""Examples chosen with the DGCN, with the sentence embedder and at random, over several seeds.

    python benchmarks/learn_embedders.py DATA shakespeare --judge JUDGE

Only the five examples differ: there is no screening and no analysis, and the weights are fixed. They are chosen from a
seeded sample of the train split, and rewrite a seeded sample of the test split.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev

from learn_tasks import MODEL, TASKS

from restyle.synthesis import Settings
from restyle.synthesis.author import Author
from restyle.synthesis.cleaning import clean_pairs
from restyle.synthesis.selection import EmbeddedPairs, select

METHODS = {"DGCN": {"embedder": "dependency"}, "sentence": {}, "random": {"selection": "random"}}
ALPHA = 0.4  # without contrast a small model mostly copies, whatever its examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=list(TASKS))
    parser.add_argument("--judge", required=True)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--pairs", type=int, default=2_000)
    parser.add_argument("--sentences", type=int, default=48)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    task, author = TASKS[arguments.task], Author(arguments.model)
    usable = clean_pairs(task.pairs(arguments.data, "train")).items
    embedded = EmbeddedPairs(random.Random(0).sample(usable, arguments.pairs))
    scorer, rows = embedded.fit_scorer(), task.sample(arguments.data, "test", arguments.sentences)
    for method, options in METHODS.items():
        joints = []
        for seed in range(arguments.seeds):
            settings = Settings(screen=False, alpha=ALPHA, beta=0.0, seed=seed, **options)
            examples = [embedded.pairs[row] for row in select(embedded, scorer, settings).rows]
            outputs = author.rewrite(replace(settings.blank_style(), examples=examples), [text for text, _ in rows])
            joints.append(task.judged(outputs, rows, arguments.judge)["joint"])
        each = ", ".join(f"{joint:.1f}" for joint in joints)
        print(f"{method:9} joint {fmean(joints):.1f}, standard deviation {stdev(joints):.1f} ({each})", flush=True)


if __name__ == "__main__":
    main()
