"""Loading a benchmark in one call, building it first if need be."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet as pq

from restyle.corpora.building import build_benchmark
from restyle.corpora.catalogue import find_benchmark
from restyle.corpora.fetching import Folders
from restyle.corpora.provenance import Provenance, read_provenance
from restyle.errors import RestyleError


def load_benchmark(
    name: str, folder: str | Path | None = None, *, split: str | None = None, source: Folders = (), **options: Any
) -> "datasets.DatasetDict | datasets.Dataset":
    """All splits of a benchmark, or the one named by `split`. The `origin` column names any stand-in.

    With `folder`, reads what `restyle data` wrote there. Without, builds it afresh from `source` or from the
    cached downloads, with the `options` of `BuildOptions`.
    """
    find_benchmark(name)
    if folder is not None:
        if source or options:
            raise RestyleError(f"{folder} is already built, so source and build options have no effect. Drop either.")
        return _read(Path(folder).expanduser(), read_provenance(folder, name), split)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            provenance = build_benchmark(name, scratch, source, **options)
        except RestyleError as error:
            if source or options:
                raise
            raise RestyleError(
                f"{error} (--source belongs to `restyle data {name}`: build there, and pass its folder as --data.)"
            ) from error
        for caveat in provenance.caveats(split):
            warnings.warn(caveat, stacklevel=2)
        return _read(Path(scratch), provenance, split)


def _read(folder: Path, provenance: Provenance, split: str | None) -> "datasets.DatasetDict | datasets.Dataset":
    """Into memory, so that no cache stands between the files and the caller."""
    if split is None:
        return datasets.DatasetDict({name: _read(folder, provenance, name) for name in provenance.splits})
    if split not in provenance.splits:
        reason = f" ({provenance.left_out[split]})" if split in provenance.left_out else ""
        raise RestyleError(f"{provenance.name} has no {split} split{reason}. It has {', '.join(provenance.splits)}.")
    record = provenance.splits[split]
    if not (path := folder / record.path).is_file():
        raise RestyleError(f"{path} is missing. Run `restyle data {provenance.name} --output {folder}` again.")
    info = datasets.DatasetInfo(description=record.origin, config_name=provenance.name)
    fingerprint = path.stem  # Already a hash of the rows.
    return datasets.Dataset(pq.read_table(path), info, datasets.NamedSplit(split), fingerprint=fingerprint)
