"""The record of what a built folder holds and where it came from, kept in its benchmarks.json."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from restyle.corpora.catalogue import find_benchmark
from restyle.corpora.options import BuildOptions
from restyle.errors import RestyleError

MANIFEST = "benchmarks.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class SplitProvenance:
    origin: str
    """What to call this split in a result, such as "yelp train (stand-in)". Also a column of every row."""
    stand_in: bool
    path: str
    """Of the parquet file, relative to the folder."""
    rows: int
    removed: int
    """Rows dropped for sharing a sentence with a held-out split, or for being copies."""
    references: int
    """The most that any row has."""
    upstream: list[str]
    """Each repository read, as "owner/name@commit"."""
    modified_files: list[str]
    """Local files whose checksum is not upstream's."""
    notes: list[str]


@dataclass(frozen=True)
class Provenance:
    name: str
    options: BuildOptions
    splits: dict[str, SplitProvenance]
    left_out: dict[str, str]
    """For each split that could not be built, why."""

    def __post_init__(self) -> None:
        find_benchmark(self.name)
        if any(Path(record.path).parent != Path(self.name) for record in self.splits.values()):
            raise RestyleError(f"The files of {self.name} must lie in its own subfolder.")

    @property
    def redistributable(self) -> bool:
        """Whether upstream's stated terms allow a public copy of all of it."""
        return find_benchmark(self.name).redistributable and not any(r.stand_in for r in self.splits.values())

    def caveats(self, only: str | None = None) -> list[str]:
        """A sentence on each thing that a user should know of this build, or of its split `only`."""
        facts = [(split, note) for split, record in self.splits.items() for note in record.notes]
        facts += [(split, f"is left out: {reason}") for split, reason in self.left_out.items()]
        splits_by_fact: dict[str, list[str]] = {}
        for split, fact in facts:
            if only in (None, split):
                splits_by_fact.setdefault(fact, []).append(split)
        return [f"{self.name} {'/'.join(splits)} {fact}." for fact, splits in splits_by_fact.items()]

    @classmethod
    def from_dict(cls, entry: dict[str, Any]) -> "Provenance":
        splits = {name: SplitProvenance(**split) for name, split in entry["splits"].items()}
        return cls(**{**entry, "options": BuildOptions(**entry["options"]), "splits": splits})


def read_manifest(folder: str | Path) -> dict[str, Provenance]:
    """Every benchmark built in `folder`, by name."""
    path = Path(folder).expanduser() / MANIFEST
    if not path.is_file():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        if (version := manifest["format_version"]) == FORMAT_VERSION:
            return {entry["name"]: Provenance.from_dict(entry) for entry in manifest["benchmarks"].values()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RestyleError(f"{path} is damaged or is not from `restyle data`. Build into a new folder.") from error
    raise RestyleError(f"{path} has format {version}, and this restyle reads {FORMAT_VERSION}. Upgrade restyle.")


def write_manifest(folder: Path, built: dict[str, Provenance]) -> None:
    manifest = {"format_version": FORMAT_VERSION, "benchmarks": {name: asdict(entry) for name, entry in built.items()}}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_provenance(folder: str | Path, name: str) -> Provenance:
    """How the benchmark `name` in a folder written by `restyle data` was built."""
    built = read_manifest(folder)
    if name not in built:
        holds = f"holds only {', '.join(built)}" if built else "holds no benchmarks"
        raise RestyleError(f"{folder} {holds}. Run `restyle data {name} --output {folder}`.")
    return built[name]
