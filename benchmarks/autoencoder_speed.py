"""Sentences a second for the shipped autoencoder on Yelp's test sentences, with parsing and without loading.

python benchmarks/autoencoder_speed.py --data FOLDER
"""

import argparse
import time
from pathlib import Path

import torch
from transformers import AutoProcessor

from restyle import Rewriter
from restyle.corpora import load_benchmark

SHIPPED = Path(__file__).parents[1] / "hub_cards/models/yelp-autoencoder"
BATCH = 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    splits = load_benchmark("yelp", arguments.data)
    rewriters = {style: Rewriter(style, model=arguments.model) for style in ("positive", "negative")}
    model, processor = rewriters["positive"].model, AutoProcessor.from_pretrained(arguments.model)

    def stock(texts: list[str], style: str) -> None:
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), BATCH):
            written = model.generate(**processor(texts[start : start + BATCH], style).to(model.device))
            processor.batch_decode(written, skip_special_tokens=True)

    paths = {
        "parsing alone": lambda texts, style: processor.parse(texts),
        "processor and `generate`": stock,
        "`Rewriter`, with splitting and guards": lambda texts, style: rewriters[style](texts),
    }
    test = splits["test"].to_pandas().groupby("target_style").text.apply(list)
    print(f"{torch.get_num_threads()} threads, {model.dtype}\n\n| path | sentences/s |\n|---|---|")
    for name, path in paths.items():
        path(splits["validation"]["text"][:BATCH], "positive")  # warm up on other sentences
        start = time.perf_counter()
        for style, texts in test.items():
            path(texts, style)
        print(f"| {name} | {len(splits['test']) / (time.perf_counter() - start):.0f} |")


if __name__ == "__main__":
    main()
