#!/usr/bin/env python3
"""Make or review multi-style pairs. To load the shipped ones as a dataset, run multi_style.py."""

import json
import os
from pathlib import Path
from typing import Any

import click

from restyle.corpora.multi_style.drafts import Draft, find_faults
from restyle.corpora.multi_style.originals import read_originals, with_originals
from restyle.corpora.multi_style.report import describe_pairs
from restyle.corpora.multi_style.sheet import (
    check_updatable,
    import_sheet,
    read_sheet,
    update_sheet,
    write_pairs,
    write_sheet,
)
from restyle.corpora.shakespeare import MULTI_STYLE_PAIRS
from restyle.errors import RestyleError
from restyle.tables import check_writable

TABLE_SUFFIXES = (".xlsx", ".csv", ".tsv", ".jsonl", ".parquet")


class Steps(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (RestyleError, OSError) as error:
            raise click.ClickException(str(error)) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _new_table(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    """Checked before any work. An existing file may hold somebody's review, so it is never replaced."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise RestyleError(f"{path} names no table format. End it in one of {', '.join(TABLE_SUFFIXES)}.")
    if check_writable(path).exists():
        raise RestyleError(f"{path} exists and is left alone. Choose another output name, or delete it.")
    return path


output_option = click.option(
    "--output", "-o", required=True, type=Path, callback=_new_table, metavar="FILE", help="A new table file."
)
source_option = click.option(
    "--source", metavar="FOLDER", help="A local copy of the Shakespeare repository, in place of downloading."
)
labels_option = click.option(
    "--labels", nargs=2, default=("negative", "positive"), help="The classifier's negative and positive label."
)
pairs_argument = click.argument("pairs", default=str(MULTI_STYLE_PAIRS))


@click.group(cls=Steps, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
def steps() -> None:
    """Make negative Elizabethan / positive modern pairs: select, expand, review the sheet, import."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


@steps.command()
@output_option
@source_option
@click.option("--classifier", required=True, help="Hub id or folder of a sentiment classifier; the paper's is RoBERTa.")
@labels_option
@click.option("--intensity-classifier", help="A classifier with the labels 1 to 5, in place of confidence.")
@click.option("--test", default=600, help="Lines for the test split.")
@click.option("--train", default=200, help="Lines for the train split.")
@click.option("--min-intensity", default=3, help="From 1 to 5.")
@click.option("--min-words", default=5)
@click.option("--max-words", default=20)
@click.option("--seed", default=0)
def select(
    output: Path,
    source: str | None,
    classifier: str,
    labels: tuple[str, str],
    intensity_classifier: str | None,
    **options: int,
) -> None:
    """Start a sheet from lines that carry a sentiment."""
    from restyle.corpora.multi_style.selection import SelectionSettings, SentimentRater, select_lines

    settings = SelectionSettings(**options)
    drafts = select_lines(read_originals(source), SentimentRater(classifier, labels, intensity_classifier), settings)
    write_sheet(output, drafts)
    click.echo(f"Wrote {_counts(drafts)} lines to {output}.")


@steps.command()
@click.argument("sheet")
@output_option
@click.option("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", help="Hub id or folder of a causal LM.")
@click.option("--batch-size", default=8)
@click.option("--max-new-tokens", default=64)
def expand(sheet: str, output: Path, model: str, **options: int) -> None:
    """Have an LLM fill the empty sides of SHEET."""
    drafts = read_sheet(sheet)
    check_updatable(sheet, output)

    from tqdm import tqdm

    from restyle.corpora.multi_style.expansion import Expander, ExpansionSettings

    expander = Expander(model, ExpansionSettings(**options))
    done: list[Draft] = []
    try:
        for draft in tqdm(expander.expand(drafts), total=len(drafts), unit="pair", disable=None):
            done.append(draft)
    finally:
        if done:
            update_sheet(sheet, output, [*done, *drafts[len(done) :]])
        if 0 < len(done) < len(drafts):
            click.echo(f"Stopped after {len(done)} of {len(drafts)} rows. Expand {output} to go on.", err=True)
    click.echo(f"Wrote {_counts(done)} rows to {output}; {sum(map(bool, find_faults(done)))} have faults.")


@steps.command("import")
@click.argument("sheet")
@output_option
@click.option(
    "--undecided",
    type=click.Choice(["refuse", "skip", "accept"]),
    default="refuse",
    help="What to do with rows that have no decision.",
)
def import_(sheet: str, output: Path, undecided: Any) -> None:
    """Write the accepted rows of SHEET as finished pairs."""
    pairs = import_sheet(sheet, undecided)
    write_pairs(output, pairs)
    click.echo(f"Wrote {_counts(pairs)} pairs to {output}.")


@steps.command()
@pairs_argument
@output_option
@source_option
def export(pairs: str, output: Path, source: str | None) -> None:
    """Write PAIRS (default: the shipped set) as a review sheet."""
    drafts = with_originals(read_sheet(pairs), read_originals(source))
    write_sheet(output, drafts)
    click.echo(f"Wrote {_counts(drafts)} rows to {output}.")


@steps.command()
@pairs_argument
@source_option
@click.option("--classifier", help="Also count the polarities that this sentiment classifier sees.")
@labels_option
def check(pairs: str, source: str | None, classifier: str | None, labels: tuple[str, str]) -> None:
    """Describe PAIRS (default: the shipped set) as JSON. Exits with 1 if a pair has a fault."""
    drafts, originals, rater = read_sheet(pairs), read_originals(source), None
    if classifier:
        from restyle.corpora.multi_style.selection import SentimentRater

        rater = SentimentRater(classifier, labels)
    report = describe_pairs(drafts, originals, rater)
    click.echo(json.dumps(report, indent=2))
    if report["faults"]:
        raise click.ClickException(f"{pairs} has faults, the first at {report['faults'][0]}.")


def _counts(drafts: list[Draft]) -> str:
    test = sum(draft.split == "test" for draft in drafts)
    return f"{test} test and {len(drafts) - test} train"


if __name__ == "__main__":
    steps()
