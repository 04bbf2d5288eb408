"""Agreement and time against an independent Yelp scorer, with the same models in float32.

    python benchmarks/metrics_speed.py DATA --yardstick yardstick.py

DATA is as for metrics_published.py. The yardstick is the script that judges this project's Yelp results: a stock
text-classification pipeline, GPT-2 on length-sorted batches of 32, and sacreBLEU. Model loading is timed apart.
"""

import argparse
import runpy
import time
from pathlib import Path

from metrics_published import SOURCES, YELP, lines, yelp_references

from restyle.metrics import score

OUR_NAMES = {
    "J": "joint",
    "accuracy": "accuracy",
    "BLEU": "reference_bleu",
    "self-BLEU": "self_bleu",
    "PPL": "perplexity",
}


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--yardstick", required=True)
    parser.add_argument("--systems", nargs="+", choices=list(YELP), default=["DualRL", "DeleteAndRetrieve"])
    arguments = parser.parse_args()
    script = runpy.run_path(arguments.yardstick)
    settings = {
        "classifier": script["JUDGE"],
        "language_model": script["LANGUAGE_MODEL"],
        "metrics": list(OUR_NAMES.values()),
        "lowercase": True,
        "detokenize": True,
    }
    inputs = lines(arguments.data, SOURCES), yelp_references(arguments.data), script["TARGETS"]

    yardstick, their_loading = timed(script["Yardstick"])
    yardstick.score(["Warming up."], [0])
    _, our_loading = timed(score, ["Warming up."], *(column[:1] for column in inputs), **settings)
    print(f"Loading: yardstick {their_loading:.1f} s, restyle {our_loading:.1f} s\n")
    print(f"| system | scorer | {' | '.join(OUR_NAMES)} | seconds |\n{'|---' * 8}|")
    for system in arguments.systems:
        outputs = lines(arguments.data, YELP[system][0])
        theirs, their_time = timed(yardstick.score, outputs)
        scores, our_time = timed(score, outputs, *inputs, **settings)
        ours = {name: scores[key] * (100 if key == "accuracy" else 1) for name, key in OUR_NAMES.items()}
        speed = f"{our_time:.1f} ({their_time / our_time:.2f}x)"
        for scorer, values, seconds in (("yardstick", theirs, f"{their_time:.1f}"), ("restyle", ours, speed)):
            cells = " | ".join(f"{values[name]:.3f}" for name in OUR_NAMES)
            print(f"| {system} | {scorer} | {cells} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()
