"""Published systems' outputs, read into the order of our test splits. Each repository has its own conventions."""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from restyle.corpora import upstream
from restyle.corpora.catalogue import find_benchmark
from restyle.corpora.fetching import AbsentFileError, Folders, open_source
from restyle.corpora.joining import join_on_source
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.sentiment import STYLES, reference_file
from restyle.corpora.upstream import Repository, UpstreamFile
from restyle.errors import RestyleError


@dataclass(frozen=True)
class Direction:
    """The test rows of one source style."""

    reader: Reader
    benchmark: str
    digit: int
    sources: list[str]
    """As upstream wrote them."""
    first_row: int

    def file(self, repository: Repository, pattern: str) -> UpstreamFile:
        styles = {"source": STYLES[self.digit], "target": STYLES[1 - self.digit]}
        return UpstreamFile(repository, pattern.format(benchmark=self.benchmark, digit=self.digit, **styles))

    def in_order(self, file: UpstreamFile, outputs: list[str]) -> list[str]:
        if len(outputs) != len(self.sources):
            raise self.reader.fault(file, f"it has {len(outputs)} outputs for {len(self.sources)} test sentences")
        return outputs

    def joined(self, file: UpstreamFile, pairs: Iterable[Sequence[str]]) -> list[str]:
        """A sentence that the system skipped gets an empty output, which the metrics count as a failure."""
        outputs, unused = join_on_source(self.sources, pairs)
        if unused:
            raise self.reader.fault(file, f"{unused} of its sources are not in the test set")
        return [output or "" for output in outputs]


def _lines(repository: Repository, pattern: str, direction: Direction) -> list[str]:
    file = direction.file(repository, pattern)
    return direction.in_order(file, direction.reader.lines(file, expected=len(direction.sources)))


def _both_directions(repository: Repository, path: str, direction: Direction) -> list[str]:
    file = direction.file(repository, path)
    rows = slice(direction.first_row, None if direction.digit else len(direction.sources))
    return direction.in_order(file, direction.reader.lines(file)[rows])


def _in_reference_order(repository: Repository, pattern: str, direction: Direction) -> list[str]:
    file = direction.file(repository, pattern)
    outputs = _lines(repository, pattern, direction)
    references = direction.reader.table(reference_file(direction.benchmark, direction.digit), width=2)
    return direction.joined(file, zip((source for source, _ in references), outputs, strict=False))


def _three_columns(repository: Repository, pattern: str, column: int, direction: Direction) -> list[str]:
    file = direction.file(repository, pattern)
    return direction.joined(file, ((row[0], row[column]) for row in direction.reader.table(file, width=3)))


def _gst(pattern: str, column: str, direction: Direction) -> list[str]:
    file = direction.file(upstream.GST, pattern)
    rows = csv.DictReader(direction.reader.lines(file))
    if not {"Source", column} <= set(rows.fieldnames or ()):
        raise direction.reader.fault(file, f"it lacks the column Source or {column}")
    return direction.joined(file, ((row["Source"], row[column]) for row in rows))


def _records(file: UpstreamFile, keys: Sequence[str], reader: Reader) -> list[list]:
    try:
        return [[record[key] for key in keys] for record in map(json.loads, reader.lines(file))]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise reader.fault(file, f"each line must be a JSON object with {' and '.join(keys)}") from error


def _racoln(direction: Direction) -> list[str]:
    file = UpstreamFile(upstream.RACOLN, "output/yelp_racoln.jsonl")
    records = _records(file, ("X", "C"), direction.reader)
    return direction.in_order(file, [output for output, target in records if target != direction.digit])


def _first_candidate(setting: str, direction: Direction) -> list[str]:
    """The files hold no reranking scores, and their `output` field includes the prompt."""
    pattern = f"outputs/yelp_clean/contrastive/gptj_6B/{setting}/gptj_6B_{{source}}_curly_bracket.jsonl"
    file = direction.file(upstream.SUZGUN, pattern)
    records = _records(file, ("generated_output",), direction.reader)
    return direction.in_order(file, [candidates[0] for (candidates,) in records])


System = Callable[[Direction], list[str]]

_LI_SUFFIXES = {
    "CrossAlignment": "mit",
    "StyleEmbedding": "fader",
    "MultiDecoder": "multi_decoder",
    "RetrieveOnly": "retrieval",
    "TemplateBased": "rule_base",
    "DeleteOnly": "label",
    "DeleteAndRetrieve": "orgin",
}
_DUALRL_FOLDERS = {
    "BackTranslation": "BackTranslation_Pr",
    "UnpairedRL": "UnpairedRL_Xu",
    "UnsuperMT": "UnsuperMT_Zhang",
    "DualRL": "DualRL",
}
_NAST_VARIANTS = ("latentseq_learnable", "latentseq_simple", "stytrans_learnable", "stytrans_simple")
_EASSE_SYSTEMS = (
    *("ACCESS", "BTRLTS", "BTRLTS10", "BTTS", "BTTS10", "BTTS100", "DMASS-DCSS", "Dress", "Dress-Ls", "EditNTS"),
    *("Hybrid", "NTS-SARI", "PBMT-R", "RM+EX", "RM+EX+LS", "RM+EX+LS+RO", "RM+EX+RO", "SBMT-SARI", "UNMT", "UNTS"),
    "UNTS_10K",
)


def _by_direction(repository: Repository, paths: tuple[str, str], direction: Direction) -> list[str]:
    return _lines(repository, paths[direction.digit], direction)


def _chat(read: Callable[..., list[str]]) -> dict[str, System]:
    pattern = "Algorithms/CHATGPT/outputs/{{benchmark}}/output{}_cleaned.{{digit}}"
    settings = {"zero-shot": "", "few-shot": "_fewshot"}
    return {
        f"OpenAI chat ({name})": partial(read, upstream.TSTBENCH, pattern.format(s)) for name, s in settings.items()
    }


def _sentiment(gst_pattern: str) -> dict[str, System]:
    li = "evaluation/outputs/{benchmark}/sentiment.test.{digit}."
    return {
        **{name: partial(_three_columns, upstream.LI, li + suffix, 1) for name, suffix in _LI_SUFFIXES.items()},
        **{f"GST ({column})": partial(_gst, gst_pattern, column) for column in ("BERT_DEL", "BERT_RET_TFIDF")},
        **{
            f"DIRR ({kind})": partial(_three_columns, upstream.DIRR, f"output/{{benchmark}}.{kind}.{{digit}}.txt", 2)
            for kind in ("direct", "cycle")
        },
    }


SYSTEMS: dict[str, dict[str, System]] = {
    "yelp": {
        **_sentiment("results/yelp/yelp_all_model_prediction_ref{digit}.csv"),
        **{
            name: partial(_lines, upstream.DUALRL, f"outputs/yelp/{folder}/test.{{digit}}.tsf")
            for name, folder in _DUALRL_FOLDERS.items()
        },
        **{
            f"Style Transformer ({kind})": partial(_lines, upstream.DAI, f"outputs/yelp/output.{{digit}}.ours_{kind}")
            for kind in ("cond", "multi")
        },
        **{
            f"FGIM ({run})": partial(_both_directions, upstream.WANG, f"outputs/my-model-{run}.txt")
            for run in ("yelp1", "yelp2")
        },
        **{
            f"NAST ({kind})": partial(
                _by_direction, upstream.NAST, (f"outputs/YELP/{kind}/neg2pos.txt", f"outputs/YELP/{kind}/pos2neg.txt")
            )
            for kind in _NAST_VARIANTS
        },
        "RACoLN": _racoln,
        # Named by target style here, and by source style for Amazon.
        "LEWIS": partial(_lines, upstream.LEWIS, "model_outputs/yelp/{target:.3}.out"),
        "Prompt-Edit": partial(_both_directions, upstream.PROMPT_EDIT, "data/yelp/output.txt"),
        "GPT-J (zero-shot)": partial(_first_candidate, "0_shot_1_samples"),
        "GPT-J (four-shot, first candidate)": partial(_first_candidate, "4_shot_3_samples"),
        **_chat(_lines),
    },
    "amazon": {
        **_sentiment("results/amazon/amazon_all_model_prediction_{digit}.csv"),
        "FGIM": partial(_both_directions, upstream.WANG, "outputs/my-model-amazon.txt"),
        "LEWIS": partial(_lines, upstream.LEWIS, "model_outputs/amazon/{source:.3}.out"),
        **_chat(_in_reference_order),
    },
    "shakespeare": _chat(_lines),
    "complexity": {
        name: partial(_lines, upstream.EASSE, f"easse/resources/data/system_outputs/turkcorpus/test/{name}")
        for name in _EASSE_SYSTEMS
    },
}


def published_outputs(name: str, source: Folders = (), systems: Sequence[str] | None = None) -> dict[str, list[str]]:
    """Each system's outputs as published, where output i answers row i of the standard test split.

    By default, all systems that `source` holds. For `complexity` they cover the first half, complex to simple.
    """
    benchmark = find_benchmark(name)
    if name not in SYSTEMS:
        raise RestyleError(f"No published outputs are known for {name}, only for {', '.join(SYSTEMS)}.")
    if unknown := [system for system in systems or () if system not in SYSTEMS[name]]:
        raise RestyleError(f"There are no {name} outputs of {unknown[0]!r}. Choose from {', '.join(SYSTEMS[name])}.")
    reader = Reader(open_source(source))
    rows = benchmark.read("test", reader, BuildOptions())
    directions, first_row = [], 0
    for digit, style in enumerate(benchmark.styles[:1] if name == "complexity" else benchmark.styles):
        sources = [row.raw_text for row in rows if row.style == style]
        directions.append(Direction(reader, name, digit, sources, first_row))
        first_row += len(sources)
    outputs = {}
    for system in systems or SYSTEMS[name]:
        try:
            outputs[system] = [output for direction in directions for output in SYSTEMS[name][system](direction)]
        except AbsentFileError:
            if systems:
                raise
    return outputs
