"""Every table and figure of docs/autoencoder.md, but for speed.

    python benchmarks/autoencoder_comparison.py --data FOLDER --work FOLDER [PART ...]

--data is where 'restyle data' built yelp and amazon. Models, outputs and scores are kept in --work, so a second run
only does what is missing. The runs' steps are set so that each trains for up to a minute; --scale multiplies them all.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import matplotlib.pyplot as plt
import torch
from sklearn.decomposition import PCA
from tabulate import tabulate
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification, AutoProcessor

from restyle import Rewriter
from restyle.autoencoder.generation import generate_ids
from restyle.autoencoder.training import PRESETS, Labelled, train
from restyle.corpora import load_benchmark
from restyle.hardware import best_dtype
from restyle.loading import load_model, load_tokenizer
from restyle.metrics import score

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "hub_cards/models/yelp-autoencoder"
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LANGUAGE_MODEL = "openai-community/gpt2"
PLAIN = {"lowercase": True, "detokenize": True}
COLUMNS = {"J": "J", "accuracy": "accuracy", "bleu2": "BLEU-2", "self_bleu": "self-BLEU", "perplexity": "PPL"}
WEIGHTS = (0, 1, 2, 4, 6, 8, 10)
ROWS = 6000
VALIDATION_STRIDE = 40

OURS = PRESETS["default"].changed(batch_size=48, steps=200, rounds=1, round_steps=100, round_texts=2000, drafts=3)
# The paper's method, with our sizes and optimiser: the full-size preset learns next to nothing in so short a time.
SMALL = OURS.changed(
    word_order=False, copy_source=False, word_dropout=0.4, style_hiding=0, syntax_dropout=0, foreign_words=0, rounds=0
).changed(steps=330)
RUNS = {
    "ours": ("yelp", OURS),
    "paper's method, our sizes": ("yelp", SMALL),
    "paper preset": ("yelp", PRESETS["paper"].changed(steps=24)),
    "Amazon: ours": ("amazon", OURS.changed(steps=150, round_steps=70, round_texts=1200)),
    "paper's method, no syntax": ("yelp", SMALL.changed(use_syntax=False)),
    "paper's method, no style embedding": ("yelp", SMALL.changed(use_style_embedding=False)),
    "paper's method, neither": ("yelp", SMALL.changed(use_syntax=False, use_style_embedding=False)),
    "Amazon: paper's method, our sizes": ("amazon", SMALL.changed(steps=230)),
}


def remembered(file: Path, compute: Callable[[], object]):
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(compute()))
    return json.loads(file.read_text())


@cache
def splits(data: Path, corpus: str):
    return {name: rows.to_dict() for name, rows in load_benchmark(corpus, data).items()}


@dataclass
class System:
    """A run of RUNS, or "shipped". Outputs come straight from `generate`, with no guards."""

    name: str
    arguments: argparse.Namespace

    def __post_init__(self) -> None:
        self.corpus, self.settings = RUNS.get(self.name, ("yelp", None))
        self.folder = self.arguments.work / "".join(letter if letter.isalnum() else "-" for letter in self.name)
        self.model_folder = self.folder / "model" if self.settings else self.arguments.shipped
        self.test = splits(self.arguments.data, self.corpus)["test"]
        self.seconds = remembered(self.folder / "seconds.json", self._train) if self.settings else None
        self.weight = json.loads((self.model_folder / "config.json").read_text())["default_weight"]

    def _train(self) -> float:
        rows, scale = splits(self.arguments.data, self.corpus), self.arguments.scale
        scaled = {name: round(getattr(self.settings, name) * scale) for name in ("steps", "round_steps", "round_texts")}
        texts = Labelled(rows["train"]["text"], rows["train"]["style"])
        checks = Labelled(*(rows["validation"][column][::VALIDATION_STRIDE] for column in ("text", "style")))
        start = time.process_time()
        train(texts, self.model_folder, self.settings.changed(max_rows=round(ROWS * scale), **scaled), checks, True)
        return time.process_time() - start

    @cached_property
    def loaded(self):
        processor = AutoProcessor.from_pretrained(self.model_folder)
        trees = processor.parse(self.test["text"]) if processor.syntax_vocabulary else []
        model = AutoModel.from_pretrained(self.model_folder, dtype=best_dtype(torch.device("cpu")))
        return model, processor, list(map(processor.syntax_ids, trees))

    def outputs(self, weight: float, column: str = "target_style") -> list[str]:
        def write() -> list[str]:
            model, processor, parses = self.loaded
            styles = list(map(processor.style_id, self.test[column]))
            ids = generate_ids(model, processor.token_ids(self.test["text"]), parses, styles, [weight] * len(styles))
            return processor.batch_decode(ids, skip_special_tokens=True)

        return remembered(self.folder / f"outputs-{column}-{weight:g}.json", write)

    def scores(self, weight: float | None = None, column: str = "target_style") -> dict[str, float]:
        weight = self.weight if weight is None else weight
        file = self.folder / f"scores-{column}-{weight:g}.json"
        return remembered(file, lambda: judged(self.outputs(weight, column), self.test))


@cache
def judges() -> dict:
    """In bfloat16 where that is native, which moves a score by a few tenths."""
    return PLAIN | {
        "classifier": (load_model(AutoModelForSequenceClassification, CLASSIFIER), load_tokenizer(CLASSIFIER)),
        "language_model": (load_model(AutoModelForCausalLM, LANGUAGE_MODEL), load_tokenizer(LANGUAGE_MODEL)),
    }


def judged(outputs: list[str], test: dict) -> dict[str, float]:
    """J is the mean of (in the target style) x (chrF against all references). BLEU-2 has the first reference only."""
    metrics = ["accuracy", "chrf", "self_bleu", "perplexity"]
    scores = score(outputs, test["text"], test["references"], test["target_style"], metrics=metrics, **judges())
    each = scores.per_sentence()
    first = [references[:1] for references in test["references"]]
    return {
        "J": sum(hit * chrf for hit, chrf in zip(each["accuracy"], each["chrf"], strict=True)) / len(outputs),
        "accuracy": 100 * scores["accuracy"],
        "bleu2": score(outputs, references=first, metrics="bleu2", **PLAIN)["bleu2"],
        "self_bleu": scores["self_bleu"],
        "perplexity": scores["perplexity"],
    }


def show(headers: list[str], rows: list[list]) -> None:
    print(tabulate(rows, headers, "github", floatfmt=".1f"), end="\n\n", flush=True)


def cells(scores: dict[str, float]) -> list[float]:
    return [scores[name] for name in COLUMNS]


def shipped(arguments: argparse.Namespace) -> None:
    """Through Rewriter, as users get it. The outputs are also written out, one a line."""
    test = splits(arguments.data, "yelp")["test"]
    rewriters = {style: Rewriter(style, model=arguments.shipped) for style in set(test["target_style"])}
    results = {}
    for style, rewriter in rewriters.items():
        rows = [row for row, target in enumerate(test["target_style"]) if target == style]
        results |= zip(rows, rewriter([test["text"][row] for row in rows]), strict=True)
    outputs = [results[row].text for row in sorted(results)]
    (arguments.work / "shipped.txt").write_text("\n".join(outputs) + "\n", "utf-8")
    show(["system", *COLUMNS.values()], [["restyle rewrite", *cells(judged(outputs, test))]])
    print(f"Flags: {Counter(flag for result in results.values() for flag in result.flags)}\n")


def runs(arguments: argparse.Namespace) -> None:
    """The paper's Tables 2 and 4."""
    systems = (System(name, arguments) for name in RUNS)
    rows = [[one.name, round(one.seconds), f"{one.weight:g}", *cells(one.scores())] for one in systems]
    show(["run", "CPU seconds", "weight", *COLUMNS.values()], rows)


def syntax(arguments: argparse.Namespace) -> None:
    """Tables 5 and 6."""
    rows = []
    for name in ("shipped", "paper's method, our sizes", "paper's method, no syntax"):
        system = System(name, arguments)
        test, metrics = system.test, ["syntax_similarity", "reference_syntax_similarity"]
        first = [references[:1] for references in test["references"]]
        compute = partial(score, system.outputs(system.weight), test["text"], first, metrics=metrics, **PLAIN)
        similar, rebuilt = remembered(system.folder / "syntax.json", compute), system.scores(0, "style")
        rows.append([name, *map(similar.get, metrics), *map(rebuilt.get, ("accuracy", "self_bleu", "perplexity"))])
    show(["run", "syntax: source", "syntax: human", "rebuilt: accuracy", "self-BLEU", "PPL"], rows)


def dial(arguments: argparse.Namespace) -> None:
    """Figure 1."""
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for name, weights in (("shipped", WEIGHTS), ("paper's method, our sizes", (1, 4, 10))):
        system = System(name, arguments)
        points = [system.scores(weight) for weight in weights]
        show([f"{name}: weight", *COLUMNS.values()], [[w, *cells(p)] for w, p in zip(weights, points, strict=True)])
        places = [(point["accuracy"], 1 / point["perplexity"]) for point in points]
        axes.plot(*zip(*places, strict=True), marker="o", label=name if name == "shipped" else f"{name} (short run)")
        for weight, place in zip(weights, places, strict=True):
            axes.annotate(str(weight), place, xytext=(0, 6), textcoords="offset points", ha="center", fontsize=8)
    axes.set(xlabel="accuracy (%), each point labelled with its weight", ylabel="1 / perplexity", xlim=(0, 100))
    axes.set_ylim(0, axes.get_ylim()[1] * 1.1)
    axes.legend(frameon=False)
    figure.savefig(arguments.figures / "autoencoder-fluency.png", dpi=110)


@torch.inference_mode()
def embeddings(arguments: argparse.Namespace) -> None:
    """Figure 3."""
    test = splits(arguments.data, "yelp")["test"]
    model, processor = AutoModel.from_pretrained(arguments.shipped), AutoProcessor.from_pretrained(arguments.shipped)
    inputs = processor(test["text"], test["target_style"])
    figure, panels = plt.subplots(1, 4, figsize=(10, 2.8), layout="constrained")
    for weight, axes in zip((0, 3, 6, 10), panels, strict=True):
        pooled = model.encoder(inputs.input_ids, style_ids=inputs.style_ids, style_weight=weight).pooler_output
        points = PCA(2, random_state=0).fit_transform(pooled)
        for number, style in enumerate(processor.styles):
            axes.scatter(*points[inputs.style_ids.numpy() == number].T, s=4, alpha=0.6, label=f"to {style}")
        axes.set(title=f"w = {weight}", xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False, markerscale=3)
    figure.savefig(arguments.figures / "autoencoder-embeddings.png", dpi=90)


def main() -> None:
    parts = {part.__name__: part for part in (shipped, dial, embeddings, runs, syntax)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"from {', '.join(parts)}; by default all")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--shipped", type=Path, default=SHIPPED)
    parser.add_argument("--figures", type=Path, default=ROOT / "docs/figures")
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    for folder in (arguments.work, arguments.figures):
        folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts or parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
