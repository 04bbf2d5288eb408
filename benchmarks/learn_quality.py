"""Learned and tuned styles against the same LLM with five random examples, on a seeded sample of the test split.

    python benchmarks/learn_quality.py DATA shakespeare --judge JUDGE --work FOLDER

DATA is where `restyle data` built the corpus, and JUDGE is from `restyle classifier`. Styles are learned on the train
split and tuned on the validation split. FOLDER keeps styles and outputs, so a second run only scores them.
"""

import argparse
import json
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

from learn_tasks import MODEL, TASKS

from restyle import Style
from restyle.metrics import paired_test
from restyle.synthesis import Settings, learn_from_pairs, learn_from_texts, tune
from restyle.synthesis.author import Author
from restyle.synthesis.cleaning import clean_pairs
from restyle.synthesis.edits import mean_edit_rate

DRAWS = 5  # of random examples; each rewrites its share of the sample, so that no lucky or unlucky draw decides
EXTRAS = ("learned", "random, tuned weights", "texts, tuned", "two corpora, tuned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("task", choices=list(TASKS))
    parser.add_argument("--judge", nargs="+", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--sentences", type=int, default=120)
    parser.add_argument("--trials", type=int, default=8)
    parser.add_argument("--tuning-sample", type=int, default=24)
    parser.add_argument("--systems", nargs="*", choices=EXTRAS, default=[], help="Beside random and learned, tuned.")
    arguments = parser.parse_args()
    task, work, author = TASKS[arguments.task], arguments.work / arguments.task, Author(arguments.model)
    train, validation = (task.pairs(arguments.data, split) for split in ("train", "validation"))
    rows = task.sample(arguments.data, "test", arguments.sentences)
    texts = [text for text, _ in rows]
    llm = {"model": author.model, "tokenizer": author.tokenizer}
    search = llm | {"trials": arguments.trials, "sample": arguments.tuning_sample}

    # No line's partner is in the other half, so there is no true pair to find. Tuning sees no references either.
    shuffled = random.Random(0).sample(train, len(train))
    styled, plain = [target for _, target in shuffled[::2]], [source for source, _ in shuffled[1::2]]
    inputs = [source for source, _ in validation]
    recipes = {
        "learned": lambda: learn_from_pairs(train, **llm),
        "learned, tuned": lambda: tune(style("learned"), validation, **search),
        "texts": lambda: learn_from_texts(styled, **llm),
        "texts, tuned": lambda: tune(style("texts"), texts=inputs, **search),
        "two corpora": lambda: learn_from_texts(styled, plain, **llm),
        "two corpora, tuned": lambda: tune(style("two corpora"), texts=inputs, **search),
    }

    @cache
    def style(name: str) -> Style:
        if not (work / name).exists():
            made = recipes[name]()
            made.style.save_pretrained(work / name)
            print(name, *made.notes, *getattr(made, "trials", ()), sep="\n  ", flush=True)
        return Style.from_pretrained(work / name)

    def with_random_examples(base: Style) -> list[str]:
        outputs, usable = list(texts), clean_pairs(train).items
        for draw in range(DRAWS):
            examples = random.Random(draw).sample(usable, Settings().examples)
            outputs[draw::DRAWS] = author.rewrite(replace(base, examples=examples), texts[draw::DRAWS])
        return outputs

    systems = {
        "random": lambda: with_random_examples(Settings(alpha=0.0, beta=0.0).blank_style()),
        "learned": lambda: author.rewrite(style("learned"), texts),
        "learned, tuned": lambda: author.rewrite(style("learned, tuned"), texts),
        "random, tuned weights": lambda: with_random_examples(style("learned, tuned")),
    }
    for name in ("two corpora, tuned", "texts, tuned"):
        systems[name] = lambda name=name: author.rewrite(style(name), texts)

    work.mkdir(parents=True, exist_ok=True)
    outputs = {}
    for name in ("random", "learned, tuned", *arguments.systems):
        file = work / f"{name} ({len(texts)}).json"
        if not file.exists():
            file.write_text(json.dumps(systems[name](), indent=0))
        outputs[name] = json.loads(file.read_text())

    for judge in arguments.judge:
        scores = {name: task.judged(found, rows, judge) for name, found in outputs.items()}
        print(f"\n{scores['random']['signature']}")
        for name, found in scores.items():
            edits = mean_edit_rate(zip(texts, outputs[name], strict=True))
            print(
                f"{name:22} joint {found['joint']:5.1f}  accuracy {found['accuracy']:.0%}  chrF {found['chrf']:.1f}  "
                f"copies {found['copy_rate']:.0%}  edit rate {edits:.0%}"
            )
            for other in ("random", "learned, tuned"):
                if other != name:
                    test = paired_test(found, scores[other])["joint"]
                    print(
                        f"    against {other}: x{found['joint'] / scores[other]['joint']:.2f}, {test.difference:+.1f} "
                        f"({test.low:+.1f} to {test.high:+.1f}), p = {test.p_value:.3f}"
                    )


if __name__ == "__main__":
    main()
