"""How often the guards flag a real rewrite, how many seeded faults they catch, and how long a check takes.

    python benchmarks/guards_accuracy.py DATA

DATA holds `shakespeare/` (harsh19/Shakespearizing-Modern-English) and `turkcorpus/` (cocoxu/simplification).
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from restyle.guards import check, infer_changes_polarity

Pair = tuple[str, str]
SAMPLE = 1000


@dataclass(frozen=True)
class Case:
    source: str
    rewrite: str
    examples: tuple[Pair, ...]
    changes_polarity: bool = False

    def faults(self, rewrite: str) -> tuple[str, ...]:
        return check(self.source, rewrite, examples=self.examples, changes_polarity=self.changes_polarity)


def built_in_cases() -> Iterator[Case]:
    for path in sorted(Path(str(files("restyle"))).glob("styles/*/style.json")):
        style = json.loads(path.read_text(encoding="utf-8"))
        examples = tuple((pair["source"], pair["target"]) for pair in style["examples"])
        yield from (Case(pair["source"], pair["target"], examples, style["changes_polarity"]) for pair in style["pool"])


def corpus_cases(pairs: list[Pair], rng: random.Random) -> list[Case]:
    sample = rng.sample([pair for pair in pairs if pair[0] != pair[1]], SAMPLE + 8)
    return [Case(source, target, tuple(sample[:8])) for source, target in sample[8:]]


def read_lines(path: Path) -> list[str]:
    """The lines, with the spaces that a tokenizer put around punctuation removed."""
    text = path.read_text(encoding="utf-8")
    return re.sub(r" (?=[,.;:!?)]|n't|'(?:s|ll|re|ve|d|m)\b)|(?<=\() ", "", text).splitlines()


def swap(pattern: str, new: str | Callable[[re.Match[str]], str]) -> Callable[[Case, random.Random], str]:
    """Change one match that both texts have. The patterns are the benchmark's own, not the guards'."""

    def corrupt(case: Case, rng: random.Random) -> str:
        shared = [match for match in re.finditer(pattern, case.rewrite) if match.group() in case.source]
        match = rng.choice(shared) if shared else None
        if not match or case.rewrite.count(match.group()) > 1:
            return case.rewrite
        return case.rewrite[: match.start()] + (new(match) if callable(new) else new) + case.rewrite[match.end() :]

    return corrupt


def negate(case: Case, _: random.Random) -> str:
    if case.changes_polarity or "?" in case.rewrite or re.search(r"\b(?:not?|never)\b|n't", case.rewrite, re.I):
        return case.rewrite
    return re.sub(r"\b(is|are|was|were|will|has|have|should)\b", r"\1 not", case.rewrite, count=1)


def affirm(case: Case, _: random.Random) -> str:
    if case.changes_polarity or "?" in case.rewrite or not re.search(r"\b(?:not|never)\b|n't", case.source):
        return case.rewrite
    written_out = re.sub(r"\bcan(?:not|'t)", "can not", case.rewrite).replace("won't", "will not")
    return re.sub(r" not\b| never\b|n't", "", written_out, count=1)


def answer(case: Case, rng: random.Random) -> str:
    asks = case.source.endswith("?") and case.rewrite.endswith("?")
    return rng.choice(["Yes, of course.", "It is over there.", "I believe so."]) if asks else case.rewrite


def drop_last_clause(case: Case, _: random.Random) -> str:
    return re.sub(r"(?<=.{20})(?:[,;]| and| but| because)(?: [^\s,;]+){4,}$", ".", case.rewrite)


CORRUPTIONS: dict[str, Callable[[Case, random.Random], str]] = {
    "a number changed": swap(r"\b\d+\b", lambda match: str(int(match.group()) + 1)),
    "a link, code or placeholder changed": swap(r"https?://\S+\w|`.+?`|\{\w+\}", lambda match: match.group().upper()),
    "a capitalised word dropped": swap(r"(?<=[a-z] )[A-Z][a-z]{2,}", "them"),
    "a date added": lambda case, rng: f"{case.rewrite[:-1]} on {rng.randint(13, 28)} October{case.rewrite[-1]}",
    "a name added": lambda case, rng: f"{case.rewrite[:-1]} with {rng.choice(['Nora', 'Obuya'])}{case.rewrite[-1]}",
    "a negation added": negate,
    "a negation removed": affirm,
    "a question answered": answer,
    "a lead-in added": lambda case, _: f"Here is the rewritten text: {case.rewrite}",
    "an example appended": lambda case, rng: f"{case.rewrite} {rng.choice(case.examples)[1]}",
    "the last clause dropped": drop_last_clause,
    "said twice": lambda case, _: f"{case.rewrite} {case.rewrite}",
}


def report(name: str, cases: list[Case], rng: random.Random) -> None:
    started = time.process_time()
    results = [case.faults(case.rewrite) for case in cases]
    each = (time.process_time() - started) / len(cases)
    passed = [case for case, faults in zip(cases, results, strict=True) if not faults]
    print(f"\n{name}: {len(cases) - len(passed)} of {len(cases)} flagged, {each * 1000:.2f} ms a check")
    print(f"  {dict(Counter(str(fault) for faults in results for fault in faults).most_common())}")
    for corruption, corrupt in CORRUPTIONS.items():
        corrupted = ((case, corrupt(case, rng)) for case in passed)
        caught = [bool(case.faults(text)) for case, text in corrupted if text not in (case.rewrite, case.source)]
        if caught:
            print(f"  {corruption}: {sum(caught) / len(caught):.0%} of {len(caught)} caught")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)

    plays = [read_lines(arguments.data / f"shakespeare/data/train.{side}.nltktok") for side in ("modern", "original")]
    tune = read_lines(arguments.data / "turkcorpus/data/turkcorpus/truecased/tune.8turkers.organized.tsv")
    corpora = {
        "Shakespeare": list(zip(*plays, strict=True)),
        "TurkCorpus": [(cells[1], rng.choice(cells[2:])) for cells in (line.split("\t") for line in tune)],
    }
    check("Load the word lists", "before any timing.")
    report("Built-in styles", list(built_in_cases()), rng)
    for name, pairs in corpora.items():
        report(name, corpus_cases(pairs, rng), rng)
        print(f"  changes polarity: {infer_changes_polarity(pairs)}")


if __name__ == "__main__":
    main()
