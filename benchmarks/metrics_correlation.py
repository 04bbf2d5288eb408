"""How well each metric agrees with human ratings.

    python benchmarks/metrics_correlation.py DATA --sentiment fasttext=FOLDER roberta=FOLDER --simplicity FOLDER

DATA holds mir2019 (passeul/style-transfer-model-evaluation) and asset (facebookresearch/asset). The first
sentiment classifier is the one behind `joint`. Perplexity is negated, so that higher is better throughout.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from metrics_published import lines
from scipy.stats import spearmanr, zscore

from restyle.metrics import score

MIR_ASPECTS = ("style_transfer_intensity", "content_preservation", "naturalness")
ASSET_ASPECTS = ("simplicity", "meaning", "fluency")


def mir_ratings(root: Path, aspect: str, setting: str) -> np.ndarray:
    """Mean ratings of a setting's 244 outputs, NaN where it was not rated. The pickled arrays stay unread."""
    for file in (root / "evaluations/human" / aspect).glob(f"{setting}.np[yz]"):
        ratings = np.load(file)
        return ratings["absolute"] if file.suffix == ".npz" else ratings
    return np.full(244, np.nan)


def correlation(values: np.ndarray, ratings: np.ndarray) -> str:
    rated = ~np.isnan(ratings)
    if np.ptp(values[rated]) == 0:
        return "constant"
    return f"{spearmanr(values[rated], ratings[rated]).statistic:.2f}"


def higher_is_better(metrics: dict[str, list[float]]) -> dict[str, np.ndarray]:
    return {name: np.array(values) * (-1 if name == "perplexity" else 1) for name, values in metrics.items()}


def print_table(header: list[str], rows: dict[str, list[str]]) -> None:
    print(f"| metric | {' | '.join(header)} |\n{'|---' * (len(header) + 1)}|")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")


def mir(root: Path, classifiers: dict[str, str], language_model: str) -> None:
    sources = lines(root, "data/sentiment.test.{}")
    targets = ["positive"] * 122 + ["negative"] * 122
    sentences, systems, ratings = defaultdict(list), defaultdict(list), defaultdict(list)
    for folder in sorted(root.glob("transfer_model_outputs/*/*")):
        outputs = lines(folder, "sentiment.test.{}.tsf")
        judge = {"classifier": next(iter(classifiers.values())), "language_model": language_model}
        runs = {"": score(outputs, sources, None, targets, metrics="all", detokenize=True, **judge)}
        for name, classifier in classifiers.items():
            runs[f"` by `{name}"] = score(
                outputs, None, None, targets, metrics="accuracy", detokenize=True, classifier=classifier
            )
        for suffix, scores in runs.items():
            for metric, values in higher_is_better(scores.per_sentence()).items():
                if metric + suffix not in ("accuracy", "empty_rate"):
                    sentences[metric + suffix].extend(values)
                    systems[metric + suffix].append(scores[metric] * (-1 if metric == "perplexity" else 1))
        for aspect in MIR_ASPECTS:
            ratings[aspect].append(mir_ratings(root, aspect, f"{folder.parent.name}_{folder.name}"))
    human = {aspect: np.array(found) for aspect, found in ratings.items()}
    human["all three"] = np.prod([(rating - 1) / 4 for rating in human.values()], axis=0)
    rows = {
        metric: [
            f"{correlation(np.array(values), rated.ravel())} / {correlation(np.array(systems[metric]), rated.mean(1))}"
            for rated in human.values()
        ]
        for metric, values in sentences.items()
    }
    print("Mir et al.: Spearman over sentences / over systems\n")
    print_table([f"{aspect} ({np.isfinite(rated).sum()})" for aspect, rated in human.items()], rows)


def letters(text: str) -> list[str]:
    return [character for character in text.lower() if character.isalpha()]


def asset(root: Path, classifier: str, language_model: str) -> None:
    """Ratings are standardised per rater and aspect, then averaged per output."""
    with (root / "human_ratings/human_ratings.csv").open(encoding="utf-8", newline="") as file:
        votes = list(csv.DictReader(file))
    by_rater, ratings = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for vote in votes:
        by_rater[vote["worker_id"], vote["aspect"]].append(vote)
    for own in by_rater.values():
        for vote, rating in zip(own, np.nan_to_num(zscore([float(vote["rating"]) for vote in own])), strict=True):
            ratings[int(vote["original_sentence_id"]), vote["original"], vote["simplification"]][vote["aspect"]].append(
                rating
            )
    numbers, sources, outputs = zip(*ratings, strict=True)
    originals = lines(root, "dataset/asset.test.orig")
    if any(letters(originals[number]) != letters(source) for number, source in zip(numbers, sources, strict=True)):
        raise SystemExit("The rated sentences are not at their stated lines of asset.test.orig.")
    references = list(zip(*(lines(root, f"dataset/asset.test.simp.{n}") for n in range(10)), strict=True))
    judges = {"classifier": classifier, "language_model": language_model}
    scores = score(outputs, sources, [references[number] for number in numbers], "simple", metrics="all", **judges)
    human = [np.array([np.mean(rated[aspect]) for rated in ratings.values()]) for aspect in ASSET_ASPECTS]
    metrics = higher_is_better(scores.per_sentence())
    print(f"\nASSET: Spearman over {len(outputs)} outputs\n")
    print_table(
        list(ASSET_ASPECTS), {name: [correlation(values, rated) for rated in human] for name, values in metrics.items()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sentiment", nargs="+", required=True, metavar="NAME=CLASSIFIER")
    parser.add_argument("--simplicity", required=True, metavar="CLASSIFIER")
    parser.add_argument("--language-model", default="openai-community/gpt2")
    arguments = parser.parse_args()
    asset(arguments.data / "asset", arguments.simplicity, arguments.language_model)
    mir(
        arguments.data / "mir2019", dict(entry.split("=", 1) for entry in arguments.sentiment), arguments.language_model
    )


if __name__ == "__main__":
    main()
