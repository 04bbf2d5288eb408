"""Rebuild the dependency embedder's weights and compare them with random ones. See docs/embedders.md."""

import random
import re
from collections import Counter
from pathlib import Path

import click
import torch

from restyle.embedding import load_embedder
from restyle.embedding.base import Embedder
from restyle.embedding.dependency import SHIPPED_WEIGHTS, DependencyEmbedder
from restyle.embedding.dgcn import DGCN, DGCNConfig
from restyle.embedding.sentence import SENTENCE_MODEL
from restyle.embedding.training import TrainingSettings, WordPredictor
from restyle.embedding.word_vectors import WordVectors
from restyle.errors import RestyleError
from restyle.parsing import load_pipeline

GUM_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")  # those with no non-commercial clause
GUM_REPEATS = 2  # GUM is small, and has the long sentences and rare relations that Yelp lacks
YELP_SENTENCES = 30_000
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def read_lines(*paths: Path) -> list[str]:
    if not paths:
        raise RestyleError("A data folder lacks the files that --help lists for it.")
    return [line.strip() for path in paths for line in path.read_text(encoding="utf-8-sig").splitlines()]


def read_gum(folder: Path, split: str) -> list[str]:
    """The bracketed trees of one of GUM's splits."""
    listing = "\n".join(read_lines(folder / "splits.md")).partition(f"## {split}\n")[2].partition("##")[0]
    names = [name for name, genre in re.findall(r"(GUM_([a-z]+)_\w+)", listing) if genre in GUM_GENRES]
    trees = " ".join(read_lines(*(folder / "const" / f"{name}.ptb" for name in names)))
    return trees.split("(ROOT")[1:]


def words_of(tree: str) -> str:
    return " ".join(re.findall(r"([^\s()]+)\)", tree)).replace("-LRB-", "(").replace("-RRB-", ")")


def top_phrases_of(tree: str) -> tuple[str, ...]:
    """The sentence's label and its children's, such as (S, PP, NP, VP), without punctuation."""
    depth, labels = 0, []
    for opening, label in re.findall(r"(\()([A-Z]*)|\)", tree):
        depth += 1 if opening else -1
        if label and depth <= 2:
            labels.append(label)
    return tuple(labels)


def training_texts(gum: Path, yelp_train: Path, yelp_held_out: Path) -> list[str]:
    held_out = [words_of(tree) for split in ("dev", "test") for tree in read_gum(gum, split)]
    held_out += read_lines(*(yelp_held_out / f"sentiment.{split}.{n}" for split in ("dev", "test") for n in "01"))
    excluded = {"", *map(str.lower, held_out)}
    prose = sorted({text for text in map(words_of, read_gum(gum, "train")) if text.lower() not in excluded})
    reviews = sorted(set(read_lines(*yelp_train.glob("*.train.[01]*"))) - excluded)
    reviews = random.Random(0).sample(reviews, min(YELP_SENTENCES, len(reviews)))
    click.echo(f"Training on {len(prose):,} GUM and {len(reviews):,} Yelp sentences")
    return prose * GUM_REPEATS + reviews


def same_structure(embedder: Embedder, trees: list[str]) -> float:
    """How often a sentence's nearest neighbour has the same top phrases, among sentences where one could."""
    phrases_of = {words_of(tree): top_phrases_of(tree) for tree in trees}
    phrases, counts = list(phrases_of.values()), Counter(phrases_of.values())
    vectors = embedder.embed(phrases_of)
    nearest = (vectors @ vectors.T).fill_diagonal_(-1).argmax(1).tolist()
    hits = [own == phrases[other] for own, other in zip(phrases, nearest, strict=True) if counts[own] > 1]
    return sum(hits) / len(hits)


def finds_paraphrase(embedder: Embedder, pairs: list[tuple[str, str]]) -> float:
    """How often a sentence is nearer to its own rewrite than to any other."""
    sources, targets = zip(
        *{target: (source, target) for source, target in pairs if source != target}.values(), strict=True
    )
    nearest = (embedder.embed(sources) @ embedder.embed(targets).T).argmax(1)
    return (nearest == torch.arange(len(sources))).float().mean().item()


def rebuild(gum: Path, yelp_train: Path, yelp_held_out: Path, shakespeare: Path, split: str, output: Path) -> None:
    trees = read_gum(gum, split)
    reviews = read_lines(*(yelp_held_out / f"sentiment.{split}.{n}" for n in "01"))
    stem = {"dev": "valid", "test": "test"}[split]
    sides = [read_lines(shakespeare / f"{stem}.{side}.nltktok") for side in ("modern", "original")]
    pairs = list(zip(*sides, strict=True))
    texts = training_texts(gum, yelp_train, yelp_held_out)
    output.parent.mkdir(parents=True, exist_ok=True)

    pipeline = load_pipeline(tags=False)
    parses = list(pipeline.pipe(texts, batch_size=256))
    held_out = {"GUM": list(pipeline.pipe(map(words_of, trees))), "Yelp": list(pipeline.pipe(reviews))}
    word_vectors = WordVectors(SENTENCE_MODEL)
    config = DGCNConfig(tuple(pipeline.pipe_labels["parser"]), SENTENCE_MODEL, word_vectors.width)
    settings = TrainingSettings()

    embedders = {"sentence embedder": load_embedder("sentence")}
    for name in ("random weights", "trained weights"):
        torch.manual_seed(0)
        predictor = WordPredictor(DGCN(config), word_vectors)
        predictor.fit(parses, settings, readout_only=name == "random weights")
        if name == "trained weights":
            predictor.network.save(output)
            predictor.network = DGCN.load(output)  # measure what was saved
        for corpus, corpus_parses in held_out.items():
            scores = predictor.measure(corpus_parses, settings.batch_size)
            click.echo(f"{name}, {corpus} words: {scores['accuracy']:.1%}, perplexity {scores['perplexity']:.1f}")
        embedders[name] = DependencyEmbedder(predictor.network)
    for name, embedder in embedders.items():
        structure, meaning = same_structure(embedder, trees), finds_paraphrase(embedder, pairs)
        click.echo(f"{name}: same structure {structure:.1%}, finds the paraphrase {meaning:.1%}")


@click.command(help=__doc__)
@click.option("--gum", type=FOLDER, required=True, help="Holds splits.md and const/*.ptb.")
@click.option("--yelp-train", type=FOLDER, required=True, help="Holds *.train.0* and *.train.1*, a sentence a line.")
@click.option("--yelp-held-out", type=FOLDER, required=True, help="Holds sentiment.{dev,test}.{0,1}.")
@click.option("--shakespeare", type=FOLDER, required=True, help="Holds {valid,test}.{modern,original}.nltktok.")
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", help="What to measure on. [default: dev]")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), default=SHIPPED_WEIGHTS)
def main(**options) -> None:
    torch.set_num_threads(1)  # the order of sums, and so the weights' last bits, depends on it
    try:
        rebuild(**options)
    except (OSError, UnicodeError, RestyleError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
