"""Copying the part of a built folder that may be made public."""

import shutil
from dataclasses import replace
from pathlib import Path

from restyle.corpora.card import describe_folder
from restyle.corpora.catalogue import BENCHMARKS
from restyle.corpora.parquet import written_pattern
from restyle.corpora.provenance import MANIFEST, Provenance, read_manifest
from restyle.errors import RestyleError
from restyle.folders import replacing


def export_redistributable(folder: str | Path, output: str | Path, repository: str | None = None) -> list[Provenance]:
    """Copy all but GYAFC, Shakespeare and the stand-ins. The card loads from `repository`, a Hub id, if given."""
    folder = Path(folder).expanduser()
    if folder.resolve() == Path(output).expanduser().resolve():
        raise RestyleError(f"Exporting {folder} onto itself would delete its private splits. Choose another folder.")
    public = {}
    for name, provenance in read_manifest(folder).items():
        splits = {split: record for split, record in provenance.splits.items() if not record.stand_in}
        if BENCHMARKS[name].redistributable and splits:
            withheld = dict.fromkeys((split for split in provenance.splits if split not in splits), "it is a stand-in")
            public[name] = replace(provenance, splits=splits, left_out=provenance.left_out | withheld)
    if not public:
        raise RestyleError(f"{folder} holds no benchmark that may be redistributed. Build one with `restyle data`.")
    with replacing(output, MANIFEST, owned=map(written_pattern, BENCHMARKS)) as staging:
        for name, provenance in public.items():
            (staging / name).mkdir()
            for record in provenance.splits.values():
                shutil.copyfile(folder / record.path, staging / record.path)
        describe_folder(staging, public, repository)
    return list(public.values())
