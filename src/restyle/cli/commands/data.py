"""`restyle data`: build a benchmark."""

from pathlib import Path
from typing import Any

import click

from restyle.corpora.catalogue import BENCHMARKS
from restyle.corpora.options import GYAFC_DOMAINS, SPLIT_SCHEMES


@click.command()
@click.argument("name", type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Where to write. Several benchmarks can share a folder.",
)
@click.option(
    "--source",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="A local copy of an upstream repository, or a folder of such copies, in place of downloading. Repeatable.",
)
@click.option("--stand-in", is_flag=True, help="Use public stand-ins for the yelp or amazon train split, or for gyafc.")
@click.option(
    "--splits",
    type=click.Choice(SPLIT_SCHEMES),
    default="standard",
    show_default=True,
    help="8:1:1 pools all rows and divides them again, as the SynDec paper does.",
)
@click.option("--seed", default=0, show_default=True, help="For the 8:1:1 division.")
@click.option("--domain", type=click.Choice(GYAFC_DOMAINS), help="One domain of gyafc.  [default: both]")
def command(name: str, output: Path, source: tuple[Path, ...], **options: Any) -> None:
    """Build a benchmark for `datasets.load_dataset`.

    \b
    restyle data yelp --output benchmarks
    restyle data gyafc --output benchmarks --source GYAFC_Corpus
    """
    from restyle.corpora.building import build_benchmark

    provenance = build_benchmark(name, output, source, **options)
    for split in provenance.splits.values():
        references = f", up to {split.references} references" if split.references > 1 else ""
        removed = f" ({split.removed:,} held-out or copied rows removed)" if split.removed else ""
        click.echo(f"{split.origin}: {split.rows:,} rows{references}{removed}")
    for caveat in provenance.caveats():
        click.echo(f"Note: {caveat}", err=True)
    if "train" in provenance.left_out and BENCHMARKS[name].stand_ins and not provenance.options.stand_in:
        click.echo("Note: --stand-in builds a substitute from other public repositories.", err=True)
    click.echo(f"Load it with datasets.load_dataset({str(output)!r}, {name!r})")
