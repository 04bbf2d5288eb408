"""Bracket F1 of the phrases derived from spaCy, against treebanks.

    python benchmarks/metrics_brackets.py --gum GUM_CHECKOUT --masc FOLDER_OF_MRG_FILES

As in evalb, the parser gets the treebank's tokens, and punctuation and the root bracket are not counted.
The rules were developed on GUM's train documents; this scores its dev and test documents.
"""

import argparse
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

from spacy.tokens import Doc

from restyle.parsing import load_pipeline
from restyle.syntax import Tree, phrase_tree, read_trees

PUNCTUATION = {",", ".", ":", "``", "''"}


def brackets(tree: Tree, gold: Tree) -> Counter:
    words_before = [0, *accumulate(leaf.label not in PUNCTUATION for leaf in gold.leaves())]
    spans = ((label, words_before[start], words_before[end]) for label, start, end in tree.spans())
    return Counter(span for span in spans if span[0] != "ROOT" and span[1] < span[2])


def derive(trees: list[Tree]) -> list[Tree]:
    pipeline = load_pipeline()
    sentences = ([leaf.word for leaf in tree.leaves()] for tree in trees)
    docs = (Doc(pipeline.vocab, words, sent_starts=[True] + [False] * (len(words) - 1)) for words in sentences)
    return [phrase_tree(doc) for doc in pipeline.pipe(docs, batch_size=128)]


def f1(pairs: list[tuple[Counter, Counter]]) -> float:
    return 200 * sum((ours & gold).total() for ours, gold in pairs) / sum(a.total() + b.total() for a, b in pairs)


def unlabelled(spans: Counter) -> Counter:
    return Counter(span[1:] for span in spans.elements())


def sentences_in(files: list[Path]) -> list[Tree]:
    trees = [tree for file in files for tree in read_trees(file.read_text("utf-8"))]
    return [
        tree for tree in trees if tree.children and "(CODE" not in tree.linearize() and "CODE" not in tree.linearize()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gum", type=Path, required=True)
    parser.add_argument("--masc", type=Path, required=True)
    arguments = parser.parse_args()
    sections = re.split(r"^## ", (arguments.gum / "splits.md").read_text("utf-8"), flags=re.MULTILINE)
    held_out = {name for part in sections if part.startswith(("dev", "test")) for name in re.findall(r"GUM_\w+", part)}
    treebanks = {
        "GUM dev and test": [file for file in sorted(arguments.gum.glob("const/*.ptb")) if file.stem in held_out],
        "MASC": sorted(arguments.masc.rglob("*.mrg")),
    }
    print("| treebank | sentences | labelled F1 | unlabelled F1 |\n|---|---|---|---|")
    for name, files in treebanks.items():
        trees = sentences_in(files)
        pairs = [(brackets(ours, gold), brackets(gold, gold)) for ours, gold in zip(derive(trees), trees, strict=True)]
        bare = [(unlabelled(ours), unlabelled(gold)) for ours, gold in pairs]
        print(f"| {name} | {len(trees):,} | {f1(pairs):.1f} | {f1(bare):.1f} |")


if __name__ == "__main__":
    main()
