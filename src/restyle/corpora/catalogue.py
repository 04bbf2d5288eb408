"""The six benchmarks: how each is read, who made it, and on what terms."""

from collections.abc import Callable
from dataclasses import dataclass, field

from restyle.corpora import complexity, formality, sentiment, shakespeare
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import SPLITS, Row
from restyle.errors import RestyleError

GYAFC_REQUEST_PAGE = "https://github.com/raosudha89/GYAFC-corpus"


@dataclass(frozen=True)
class Benchmark:
    name: str
    styles: tuple[str, str]
    read: Callable[[str, Reader, BuildOptions], list[Row]]
    summary: str
    credit: str
    terms: str
    redistributable: bool
    """Whether upstream's stated terms allow a public copy. Stand-ins never count as redistributable."""
    splits: tuple[str, ...] = SPLITS
    stand_ins: dict[str, str] = field(default_factory=dict)
    """For each split that has a stand-in, what it is."""
    remarks: dict[str, str] = field(default_factory=dict)
    """For each split that is of our making, what a result on it should be called."""


_PAVLICK = (
    "unpaired sentences rated for formality (Pavlick and Tetreault 2016; Lahiri 2015; no licence stated in the copy "
    "used), balanced within each genre"
)

_ALL = [
    Benchmark(
        "yelp",
        sentiment.STYLES,
        sentiment.read_yelp,
        summary="Sentences from restaurant and business reviews. Only the test split has references.",
        credit="Li, Jia, He and Liang (NAACL 2018); three further references by Luo et al. (IJCAI 2019).",
        terms="CC BY-SA 4.0 as stated by Li et al.; the repository of the further references is under MIT.",
        redistributable=True,
        stand_ins={
            "train": "a biased subset of the published train split, short and repetitive (Wu et al. 2019; no licence "
            "stated), pooled with the Yelp sentences of Shen et al. 2017 (Apache-2.0)"
        },
    ),
    Benchmark(
        "amazon",
        sentiment.STYLES,
        sentiment.read_amazon,
        summary="Sentences from product reviews. Only the test split has references.",
        credit="Li, Jia, He and Liang (NAACL 2018).",
        terms="CC BY-SA 4.0 as stated by Li et al.",
        redistributable=True,
        stand_ins={
            "train": "the distinct sentences of Liu and Chen's mined pseudo-pairs (2022; research use only), balanced"
        },
    ),
    Benchmark(
        "gyafc",
        formality.STYLES,
        formality.read_gyafc,
        summary="Yahoo Answers sentences and their formal or informal rewrites.",
        credit="Rao and Tetreault (NAACL 2018).",
        terms=f"Given out on request ({GYAFC_REQUEST_PAGE}); not to be passed on.",
        redistributable=False,
        stand_ins={
            "train": _PAVLICK,
            "validation": _PAVLICK,
            "test": "the lowercased evaluation subset of GYAFC in Prompt-and-Rerank (Suzgun et al. 2022)",
        },
    ),
    Benchmark(
        "shakespeare",
        shakespeare.STYLES,
        shakespeare.read_shakespeare,
        summary="Lines of Shakespeare's plays beside modern English versions.",
        credit="Xu, Ritter, Dolan, Grishman and Cherry (COLING 2012); splits by Jhamtani et al. (2017).",
        terms="No licence stated. The modern side comes from SparkNotes and eNotes.",
        redistributable=False,
    ),
    Benchmark(
        "complexity",
        complexity.STYLES,
        complexity.read_complexity,
        summary="TurkCorpus: Wikipedia sentences with eight simplifications each. Train and validation divide its "
        "tune set four to one.",
        credit="Xu, Napoles, Pavlick, Chen and Callison-Burch (TACL 2016); detokenised edition by Alva-Manchego et "
        "al. (EMNLP 2019).",
        terms="Both repositories are under GPL-3.0; the sentences are from Wikipedia.",
        redistributable=True,
        remarks=dict.fromkeys(("train", "validation"), "from the tune set"),
    ),
    Benchmark(
        "multi_style",
        shakespeare.MULTI_STYLES,
        shakespeare.read_multi_style,
        summary="Negative Elizabethan sentences beside positive modern ones. Both sides are model-written and were "
        "not reviewed by people. This is not the set in the SynDec paper, which was never released.",
        credit="Written for restyle, after lines from the public-domain side of the corpus of Xu et al. (2012).",
        terms="Apache-2.0.",
        redistributable=True,
        splits=("train", "test"),
        remarks=dict.fromkeys(("train", "test"), "model-written, not the paper's set"),
    ),
]
BENCHMARKS = {benchmark.name: benchmark for benchmark in _ALL}


def find_benchmark(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise RestyleError(f"There is no benchmark called {name!r}. Choose from {', '.join(BENCHMARKS)}.")
    return BENCHMARKS[name]
