"""Building a benchmark into a folder that `load_dataset` reads."""

from pathlib import Path
from typing import Any

from restyle.corpora.assembling import Split, assemble
from restyle.corpora.card import describe_folder
from restyle.corpora.catalogue import Benchmark, find_benchmark
from restyle.corpora.fetching import Folders, open_source
from restyle.corpora.options import BuildOptions
from restyle.corpora.parquet import write_split, written_pattern
from restyle.corpora.provenance import MANIFEST, Provenance, SplitProvenance, read_manifest
from restyle.errors import RestyleError
from restyle.folders import check_replaceable, replacing


def build_benchmark(name: str, output: str | Path, source: Folders = (), **options: Any) -> Provenance:
    """Write `name` into `output`, beside any other benchmarks there. `options` are the fields of `BuildOptions`.

    `source` is one or more local copies in upstream's layout. Without it, the files are downloaded.
    """
    benchmark, chosen = find_benchmark(name), BuildOptions(**options)
    _check_options_apply(benchmark, chosen)
    folder = check_replaceable(output, MANIFEST)
    read_manifest(folder)  # A damaged one fails here, before the downloads.
    splits, left_out = assemble(benchmark, open_source(source), chosen)

    with replacing(folder, MANIFEST, owned=[written_pattern(name)]) as staging:
        records = {split: _write(staging, name, split, content) for split, content in splits.items()}
        provenance = Provenance(name, chosen, records, left_out)
        built = {other: entry for other, entry in read_manifest(folder).items() if _is_whole(folder, entry)}
        describe_folder(staging, {**built, name: provenance})
    return provenance


def _check_options_apply(benchmark: Benchmark, options: BuildOptions) -> None:
    if options.stand_in and not benchmark.stand_ins:
        raise RestyleError(f"{benchmark.name} has no stand-in and needs none. Drop --stand-in.")
    if options.domain and benchmark.name != "gyafc":
        raise RestyleError(f"Only gyafc has domains, and this is {benchmark.name}. Drop --domain.")


def _is_whole(folder: Path, provenance: Provenance) -> bool:
    return all((folder / record.path).is_file() for record in provenance.splits.values())


def _write(staging: Path, benchmark: str, name: str, split: Split) -> SplitProvenance:
    origin = f"{benchmark} {name}" + (f" ({'; '.join(split.qualifiers)})" if split.qualifiers else "")
    repositories = dict.fromkeys(file.repository for file in split.files)
    return SplitProvenance(
        origin=origin,
        stand_in=split.stand_in,
        path=write_split(staging, benchmark, name, split.rows, origin),
        rows=len(split.rows),
        removed=split.removed,
        references=max(len(row.references) for row in split.rows),
        upstream=[f"{each.github}@{each.commit}" if each.github else each.key for each in repositories],
        modified_files=list(dict.fromkeys(map(str, split.modified))),
        notes=split.notes,
    )
