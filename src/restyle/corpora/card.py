"""The dataset card, whose front matter is what `load_dataset` reads."""

import json
from importlib.resources import files
from pathlib import Path
from string import Template

import yaml

from restyle.corpora.catalogue import BENCHMARKS, Benchmark
from restyle.corpora.provenance import Provenance, write_manifest

CARD = "README.md"


def describe_folder(folder: Path, built: dict[str, Provenance], repository: str | None = None) -> None:
    """Write the manifest and the card. They do not depend on the order in which the benchmarks were built."""
    built = {name: built[name] for name in BENCHMARKS if name in built}
    write_manifest(folder, built)
    (folder / CARD).write_text(_render(built, repository or "path/to/this/folder"), encoding="utf-8")


def _render(built: dict[str, Provenance], location: str) -> str:
    """Lists only what was built: one missing file in the first configuration would break all the others."""
    front_matter = {
        "pretty_name": "Text style transfer benchmarks",
        "language": ["en"],
        "license": "apache-2.0" if set(built) == {"multi_style"} else "other",
        "task_categories": ["text-generation"],
        "tags": ["text-style-transfer", "restyle"],
        "configs": [
            {
                "config_name": name,
                "data_files": [{"split": split, "path": record.path} for split, record in provenance.splits.items()],
            }
            for name, provenance in built.items()
        ],
    }
    template = Template(files("restyle.corpora").joinpath("card.md").read_text(encoding="utf-8"))
    return template.substitute(
        front_matter=yaml.safe_dump(front_matter, sort_keys=False).strip(),
        location=json.dumps(location),
        first=next(iter(built)),
        sections="\n\n".join(map(_section, built.values())),
        commands="\n".join(map(_command, BENCHMARKS.values())),
    )


def _command(benchmark: Benchmark) -> str:
    source = " --source GYAFC_Corpus" if benchmark.name == "gyafc" else ""
    return f"| `restyle data {benchmark.name} --output FOLDER{source}` | {benchmark.terms} |"


def _section(provenance: Provenance) -> str:
    benchmark = BENCHMARKS[provenance.name]
    splits = provenance.splits
    upstream = dict.fromkeys(repository for record in splits.values() for repository in record.upstream)
    facts = [f"Credit: {benchmark.credit}", f"Terms: {benchmark.terms}"]
    if not provenance.redistributable:
        facts.append("**Keep this copy private:** its sources' terms do not allow a public one.")
    if upstream:
        facts.append(f"Built from {', '.join(f'`{repository}`' for repository in upstream)}.")
    facts += [f"`{split}` {note}." for split, record in splits.items() for note in record.notes]
    facts += [f"`{split}` was left out of this build." for split in provenance.left_out]
    return "\n".join(
        [
            f"## {benchmark.name}\n",
            f"Styles: `{benchmark.styles[0]}` and `{benchmark.styles[1]}`. {benchmark.summary}\n",
            "| Split | Rows | Most references | Name in results |\n|---|---:|---:|---|",
            *(f"| {split} | {r.rows:,} | {r.references} | {r.origin} |" for split, r in splits.items()),
            "",
            *(f"- {fact}" for fact in facts),
        ]
    )
