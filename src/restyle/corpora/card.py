"""The dataset card, whose front matter is what `load_dataset` reads."""

from importlib.resources import files
from string import Template

import yaml

from restyle.corpora.catalogue import BENCHMARKS
from restyle.corpora.provenance import Provenance

CARD = "README.md"


def render_card(built: dict[str, Provenance]) -> str:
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
        first=next(iter(built)),
        sections="\n\n".join(map(_section, built.values())),
        names=", ".join(f"`{name}`" for name in BENCHMARKS),
    )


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
