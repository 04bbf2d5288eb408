"""The public-domain side of the Shakespeare corpus. The modern side is in copyright, and is never opened."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from restyle.corpora.cleaning import clean_shakespeare
from restyle.corpora.fetching import Download, LocalCopy
from restyle.corpora.multi_style.drafts import Draft
from restyle.corpora.reader import Reader
from restyle.corpora.upstream import JHAMTANI, UpstreamFile
from restyle.errors import RestyleError

FILES = {
    "test": ("data/test.original.nltktok", "data/valid.original.nltktok"),
    "train": ("data/train.original.nltktok",),
}
"""Our split -> the upstream files that it draws on, in order of preference."""

Originals = Mapping[str, Sequence[str]]
"""Upstream file -> its lines, detokenised."""


def read_originals(source: str | Path | None = None) -> Originals:
    """From a local copy of the upstream repository, or else by download."""
    reader = Reader(Download() if source is None else LocalCopy([source]))
    return {
        path: [clean_shakespeare(line) for line in reader.lines(UpstreamFile(JHAMTANI, path))]
        for paths in FILES.values()
        for path in paths
    }


def with_originals(drafts: Sequence[Draft], originals: Originals) -> list[Draft]:
    """The drafts, each with the text of the line that it names."""
    for draft in drafts:
        if draft.upstream_line > len(originals.get(draft.upstream_file, ())):
            raise RestyleError(f"The corpus has no line {draft.place}. Correct the pair, or use a whole copy.")
    return [replace(draft, original=originals[draft.upstream_file][draft.upstream_line - 1]) for draft in drafts]
