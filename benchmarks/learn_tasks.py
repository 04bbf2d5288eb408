"""The two corpora that the learning benchmarks share."""

import random
from dataclasses import dataclass
from pathlib import Path

from restyle.corpora import load_benchmark
from restyle.metrics import Scores, score

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
Row = tuple[str, list[str]]


@dataclass(frozen=True)
class Task:
    benchmark: str
    source_style: str
    target_style: str

    def rows(self, data: Path, split: str) -> list[Row]:
        rows = load_benchmark(self.benchmark, data, split=split).to_list()
        return [(row["text"], row["references"]) for row in rows if row["style"] == self.source_style]

    def pairs(self, data: Path, split: str) -> list[tuple[str, str]]:
        return [(text, reference) for text, references in self.rows(data, split) for reference in references]

    def sample(self, data: Path, split: str, size: int) -> list[Row]:
        return random.Random(0).sample(self.rows(data, split), size)

    def judged(self, outputs: list[str], rows: list[Row], judge: str) -> Scores:
        sources, references = zip(*rows, strict=True)
        metrics = ["joint", "accuracy", "chrf", "copy_rate"]
        return score(outputs, sources, references, self.target_style, classifier=judge, metrics=metrics)


TASKS = {
    "shakespeare": Task("shakespeare", "modern", "elizabethan"),
    "turkcorpus": Task("complexity", "complex", "simple"),
}
