"""BLEU and SARI of published systems' outputs, beside the figures that sacreBLEU and EASSE give for them.

    python benchmarks/metrics_published.py DATA

DATA holds checkouts under these names: li2018 (lijuncen/Sentiment-and-Style-Transfer), dualrl (luofuli/DualRL),
outputs_style_transformer (fastnlp/style-transformer), outputs_racoln (MovingKyu/RACoLN), easse (feralvam/easse)
and outputs_wang2019 (Nrgeup/controllable-text-attribute-transfer).
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from restyle.metrics import score

SOURCES = "li2018/data/yelp/sentiment.test.{}"
DUALRL = "dualrl/outputs/yelp/%s/test.{}.tsf"
STYLE_TRANSFORMER = "outputs_style_transformer/outputs/yelp/output.{}.ours_"
# System: its files, then sacreBLEU 2.6.0's lower-cased, untokenised BLEU with 1 reference, with 4, and with the source.
YELP = {
    "Copy the input": (SOURCES, 31.4, 64.1, 100.0),
    "CrossAlignment": (DUALRL % "CrossAlignment_Shen", 9.1, 17.9, 20.7),
    "StyleEmbedding": (DUALRL % "StyleEmbedding_Fu", 21.1, 42.1, 67.4),
    "MultiDecoder": (DUALRL % "Multidecoder_Fu", 14.5, 27.8, 40.1),
    "BackTranslation": (DUALRL % "BackTranslation_Pr", 2.5, 5.0, 2.8),
    "UnpairedRL": (DUALRL % "UnpairedRL_Xu", 18.8, 37.1, 46.1),
    "RetrieveOnly": (DUALRL % "RetrieveOnly_Li", 1.6, 2.9, 2.6),
    "TemplateBased": (DUALRL % "TemplateBase_Li", 22.6, 45.2, 57.4),
    "DeleteOnly": (DUALRL % "DeleteOnly_Li", 14.8, 29.0, 34.6),
    "DeleteAndRetrieve": (DUALRL % "DeleteRetrieve_Li", 16.0, 30.9, 36.7),
    "UnsuperMT": (DUALRL % "UnsuperMT_Zhang", 22.8, 44.3, 46.4),
    "DualRL": (DUALRL % "DualRL", 27.9, 55.0, 59.0),
    "Style Transformer, cond": (STYLE_TRANSFORMER + "cond", 24.6, 48.7, 53.3),
    "Style Transformer, multi": (STYLE_TRANSFORMER + "multi", 28.3, 55.3, 63.1),
    "Wang et al.": ("outputs_wang2019/outputs/my-model-yelp1.txt", 24.5, 49.0, 73.2),
    "RACoLN": ("outputs_racoln/output/yelp_racoln.jsonl", 27.8, 54.7, 62.3),
}
YELP_BLEU2 = {
    "Copy the input": 45.6,
    "CrossAlignment": 21.5,
    "StyleEmbedding": 34.0,
    "DeleteAndRetrieve": 27.7,
    "Style Transformer, multi": 42.4,
    "RACoLN": 42.2,
}
EASSE = "easse/easse/resources/data/"
TURK = EASSE + "test_sets/turkcorpus/test.truecase.detok."
TURK_SARI = {
    "Copy the input": (TURK + "orig", 26.3),
    "ACCESS": (EASSE + "system_outputs/turkcorpus/test/ACCESS", 41.381),
}


def lines(data: Path, pattern: str) -> list[str]:
    """A pattern with {} names two files, one per source style. One upstream reference file is not valid UTF-8."""
    names = dict.fromkeys(pattern.format(style) for style in (0, 1))
    found = [line for name in names for line in (data / name).read_text("utf-8", "replace").splitlines()]
    return [json.loads(line)["X"] for line in found] if pattern.endswith(".jsonl") else found


def yelp_references(data: Path) -> list[tuple[str, ...]]:
    return list(zip(*(lines(data, f"dualrl/references/yelp/reference{n}.{{}}") for n in range(4)), strict=True))


def comparisons(data: Path) -> Iterator[tuple[str, str, float, float]]:
    """System, metric, our figure, the known figure."""
    sources, references = lines(data, SOURCES), yelp_references(data)
    settings = {"lowercase": True, "tokenize": "none"}
    for system, (pattern, one, four, own) in YELP.items():
        outputs = lines(data, pattern)
        first = score(outputs, None, [row[0] for row in references], metrics=["reference_bleu", "bleu2"], **settings)
        every = score(outputs, sources, references, metrics=["reference_bleu", "self_bleu"], **settings)
        yield system, "BLEU, 1 reference", first["reference_bleu"], one
        yield system, "BLEU, 4 references", every["reference_bleu"], four
        yield system, "self-BLEU", every["self_bleu"], own
        if system in YELP_BLEU2:
            yield system, "BLEU-2", first["bleu2"], YELP_BLEU2[system]
    sources = lines(data, TURK + "orig")
    references = list(zip(*(lines(data, f"{TURK}simp.{n}") for n in range(8)), strict=True))
    for system, (pattern, known) in TURK_SARI.items():
        yield system, "SARI", score(lines(data, pattern), sources, references, metrics="sari")["sari"], known


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    rows = list(comparisons(parser.parse_args().data))
    print("| system | metric | ours | known |\n|---|---|---|---|")
    for system, metric, ours, known in rows:
        print(f"| {system} | {metric} | {ours:.3f} | {known} |")
    print(f"\nLargest gap over {len(rows)} figures: {max(abs(ours - known) for *_, ours, known in rows):.3f}")


if __name__ == "__main__":
    main()
