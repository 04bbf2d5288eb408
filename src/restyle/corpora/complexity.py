"""TurkCorpus (Xu et al. 2016): Wikipedia sentences with eight simplifications each."""

from collections.abc import Sequence

from restyle.corpora.cleaning import collapse_spaces, detokenise, wording
from restyle.corpora.fetching import AbsentFileError
from restyle.corpora.options import BuildOptions
from restyle.corpora.reader import Reader
from restyle.corpora.rows import Cleaner, Row, make_rows
from restyle.corpora.splitting import divide
from restyle.corpora.upstream import EASSE, TURKCORPUS, UpstreamFile

STYLES = ("complex", "simple")
REWRITES = 8


def read_complexity(split: str, reader: Reader, options: BuildOptions) -> list[Row]:
    stem = "test" if split == "test" else "tune"
    lines, clean = _read_edition(stem, reader)
    rows = make_rows(lines, *STYLES, clean)
    rows += [_reversed(row) for row in rows if row.references]
    return rows if split == "test" else divide(rows, {"train": 4, "validation": 1})[split]


def _read_edition(stem: str, reader: Reader) -> tuple[Sequence[Sequence[str]], Cleaner]:
    """EASSE's detokenised edition, on which SARI is reported, or else the authors' own cased one."""
    prefix = f"easse/resources/data/test_sets/turkcorpus/{stem}.truecase.detok"
    names = ["orig", *(f"simp.{index}" for index in range(REWRITES))]
    try:
        with reader.attempt():
            return reader.aligned(UpstreamFile(EASSE, f"{prefix}.{name}") for name in names), collapse_spaces
    except AbsentFileError as no_easse:
        file = UpstreamFile(TURKCORPUS, f"data/turkcorpus/truecased/{stem}.8turkers.organized.tsv")
        try:
            table = reader.table(file, width=2 + REWRITES)
        except AbsentFileError:
            raise AbsentFileError(f"{no_easse}, nor is {file}") from None
    reader.qualifiers.append("authors' edition")
    reader.notes.append(f"is the authors' edition, whose scores differ slightly from those on {EASSE.github}'s")
    return [row[1:] for row in table], detokenise


def _reversed(row: Row) -> Row:
    """From the first rewrite that changed anything back to the Wikipedia sentence."""
    changed = (index for index, rewrite in enumerate(row.references) if wording(rewrite) != wording(row.text))
    index = next(changed, 0)
    return Row(
        row.references[index], row.target_style, row.style, (row.text,), row.raw_references[index], (row.raw_text,)
    )
