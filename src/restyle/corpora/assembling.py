"""From upstream files to a benchmark's final splits, in memory."""

from dataclasses import dataclass, replace

from restyle.corpora.catalogue import GYAFC_REQUEST_PAGE, Benchmark
from restyle.corpora.fetching import AbsentFileError, Source
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import Row
from restyle.corpora.splitting import divide, shuffled, without_copies, without_held_out
from restyle.corpora.upstream import UpstreamFile
from restyle.errors import RestyleError


@dataclass(frozen=True)
class Split:
    rows: list[Row]
    stand_in: bool
    files: list[UpstreamFile]
    modified: list[UpstreamFile]
    qualifiers: list[str]
    """How it departs from the published split, in a few words each."""
    notes: list[str]
    removed: int = 0


def assemble(benchmark: Benchmark, source: Source, options: BuildOptions) -> tuple[dict[str, Split], dict[str, str]]:
    """The splits that could be built, and for each of the others, why not."""
    splits, left_out = {}, {}
    for name in benchmark.splits:
        try:
            splits[name] = _read(benchmark, name, Reader(source), options)
        except AbsentFileError as absent:
            left_out[name] = str(absent)
    if not splits:
        raise _nothing_found(benchmark, options, left_out["test"])
    if options.splits == "8:1:1":
        splits, left_out = _pooled(splits, left_out, options), {}
    else:
        splits = _apart(splits, left_out)
    left_out |= {name: "none of its rows are left" for name, split in splits.items() if not split.rows}
    if not (splits := {name: split for name, split in splits.items() if split.rows}):
        raise RestyleError(f"No rows of {benchmark.name} are left after cleaning. Check the files under --source.")
    if "train" in splits:
        splits["train"] = replace(splits["train"], rows=shuffled(splits["train"].rows))
    return splits, left_out


def _read(benchmark: Benchmark, name: str, reader: Reader, options: BuildOptions) -> Split:
    rows = benchmark.read(name, reader, options)
    stand_in = options.stand_in and name in benchmark.stand_ins
    notes = [f"is a stand-in: {benchmark.stand_ins[name]}"] if stand_in else []
    if reader.modified:
        notes.append(f"was read from files that differ from upstream's: {', '.join(f.path for f in reader.modified)}")
    qualifiers = [
        "stand-in" if stand_in else None,
        options.domain,
        benchmark.remarks.get(name),
        *reader.qualifiers,
        "modified files" if reader.modified else None,
    ]
    return Split(rows, stand_in, reader.files, reader.modified, list(filter(None, qualifiers)), notes + reader.notes)


def _apart(splits: dict[str, Split], left_out: dict[str, str]) -> dict[str, Split]:
    """Clear train of held-out sentences. Published validation and test splits stay whole, so that scores compare."""
    if "train" not in splits:
        return splits
    train = splits["train"]
    if train.stand_in and "test" in left_out:
        raise RestyleError(
            f"The train stand-in holds test sentences, which cannot be removed because {left_out['test']}. "
            "Add that repository with --source."
        )
    held_out = [row for name, split in splits.items() if name != "train" for row in split.rows]
    rows = without_copies(without_held_out(train.rows, held_out))
    notes = train.notes + [f"may hold {name} sentences, since that split was not there to check" for name in left_out]
    return {**splits, "train": replace(train, rows=rows, notes=notes, removed=len(train.rows) - len(rows))}


def _pooled(splits: dict[str, Split], left_out: dict[str, str], options: BuildOptions) -> dict[str, Split]:
    """SynDec's train, sample and test sets, drawn from everything there is. Its sample set is our validation."""
    parts = splits.values()
    qualifiers = [qualifier for part in parts for qualifier in part.qualifiers]
    qualifiers += [f"8:1:1, seed {options.seed}", *(f"without upstream's {name}" for name in left_out)]
    notes = [f"draws on upstream's {name}, which {note}" for name, part in splits.items() for note in part.notes]
    notes += [f"draws on nothing from upstream's {name}: {reason}" for name, reason in left_out.items()]
    pool = Split(
        rows=[row for part in parts for row in part.rows],
        stand_in=any(part.stand_in for part in parts),
        files=[file for part in parts for file in part.files],
        modified=[file for part in parts for file in part.modified],
        qualifiers=list(dict.fromkeys(qualifiers)),
        notes=notes,
    )
    divided = divide(pool.rows, {"train": 8, "validation": 1, "test": 1}, options.seed)
    return {name: replace(pool, rows=rows) for name, rows in divided.items()}


def _nothing_found(benchmark: Benchmark, options: BuildOptions, reason: str) -> RestyleError:
    if benchmark.name == "gyafc" and not options.stand_in:
        return RestyleError(
            f"GYAFC is licensed, and {reason}. Request it at {GYAFC_REQUEST_PAGE} and pass --source GYAFC_Corpus "
            "(with --domain if you have only one), or build a public substitute with --stand-in."
        )
    return RestyleError(
        f"No split of {benchmark.name} was found: {reason}. --source takes the repository's top folder, or the "
        "folder that holds it."
    )
