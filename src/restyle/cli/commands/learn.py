"""`restyle learn`: a saved style from pairs, from texts in the style, or from a description."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from restyle.embedding import EMBEDDERS


@click.command()
@click.option("--pairs", metavar="FILE", help="A table with a source and a target column.")
@click.option("--texts", metavar="FILE", help="Texts in the style, with no pairs.")
@click.option("--source-texts", metavar="FILE", help="With --texts: unrelated texts of the kind you will rewrite.")
@click.option("--describe", "description", metavar="TEXT", help="The style in words: alone, or with examples.")
@click.option("--output", "-o", required=True, metavar="FOLDER", help="Where to save the style.")
@click.option("--source-column", metavar="NAME", help="The source column of --pairs, or that of --source-texts.")
@click.option("--target-column", "--column", metavar="NAME", help="The target column of --pairs, or that of --texts.")
@click.option("--model", "-m", metavar="NAME", help="A Hub id or a folder.  [default: SmolLM2-1.7B-Instruct]")
@click.option("--name", help="[default: the output folder's]")
@click.option("--label", metavar="WORD", help="A word for the style, such as Formal, to head rewrites in the prompt.")
@click.option("--rules", metavar="SHEET", help="House rules: terms to keep, avoid and replace.")
@click.option("--examples", "-k", type=int, help="How many go into the prompt.  [default: 5]")
@click.option("--preset", type=click.Choice(["paper"]), help="SynDec as published. Follow it with 'restyle tune'.")
@click.option("--embedder", type=click.Choice(EMBEDDERS), help="dependency is the paper's DGCN.  [default: sentence]")
@click.option("--screen/--no-screen", help="Choose among the clearest pairs only. On by default.")
@click.option("--selection", type=click.Choice(["clusters", "random"]), help="[default: clusters]")
@click.option("--analyse/--no-analyse", help="Have the model analyse each example. On by default.")
@click.option("--order", type=click.Choice(["fixed", "nearest", "similarity"]), help="Of examples.  [default: fixed]")
@click.option("--negative", type=click.Choice(["least-similar", "random", "none"]), help="[default: least-similar]")
@click.option("--calibrate/--no-calibrate", help="Edit about as much as the pairs do. On by default.")
@click.option("--changes-polarity/--keeps-polarity", help="May rewrites reverse a sentiment?  [default: as pairs do]")
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--plot", metavar="FILE", help="Draw the clusters and the chosen examples (png, svg or pdf).")
def command(
    pairs: str | None,
    texts: str | None,
    source_texts: str | None,
    output: str,
    source_column: str | None,
    target_column: str | None,
    model: str | None,
    rules: str | None,
    plot: str | None,
    **choices: Any,
) -> None:
    """Learn a style from your examples or from a description, and save it.

    \b
    restyle learn --pairs support_replies.csv --output ./house-style
    restyle learn --texts newsletters.txt --output ./house-style
    restyle learn --describe "like a ship's log" --output ./ships-log
    """
    from restyle.cli.pair_files import read_pairs
    from restyle.folders import check_replaceable
    from restyle.guards import HouseRules
    from restyle.style_files import STYLE_FILE

    given = click.get_current_context().get_parameter_source
    options = {name: value for name, value in choices.items() if given(name) is not ParameterSource.DEFAULT}
    if pairs and texts:
        raise click.UsageError("Give --pairs or --texts, not both.")
    if not (pairs or texts or "description" in options):
        raise click.UsageError("Give --pairs, --texts or --describe.")
    if source_texts and not texts:
        raise click.UsageError("--source-texts goes with --texts.")
    if (source_column and not (pairs or source_texts)) or (target_column and not (pairs or texts)):
        raise click.UsageError("A column is named for a file that is not given.")
    options.setdefault("name", check_replaceable(output, STYLE_FILE).name)
    if rules:
        options["rules"] = HouseRules.from_table(rules)
    if pairs:
        rows = read_pairs(pairs, source_column, target_column)
    elif texts:
        targets = _texts(texts, target_column, "--column")
        sources = _texts(source_texts, source_column, "--source-column") if source_texts else None

    from restyle import synthesis
    from restyle.synthesis.plots import check_plot_path

    if plot:
        check_plot_path(plot)
    if pairs:
        learned = synthesis.learn_from_pairs(rows, model, **options)
    elif texts:
        learned = synthesis.learn_from_texts(targets, sources, model, **options)
    else:
        learned = synthesis.learn_from_description(options.pop("description"), model, **options)
    learned.style.save_pretrained(output)
    for line in _report(learned, output, own_text=bool(pairs or texts)):
        click.echo(line)
    if plot:
        synthesis.plot_clusters(learned, plot)


def _texts(path: str, column: str | None, option: str) -> Iterator[str]:
    from restyle.tables import read_table

    table = read_table(path)
    return table.texts(table.column(column, option=option))


def _report(learned: Any, output: str, own_text: bool) -> Iterator[str]:
    yield from learned.notes
    style = learned.style
    if own_text:
        yield f"\nThese {len(style.examples)} examples, and no other text from your files, are saved in the style:"
    for example in style.examples:
        yield f"\n  {example.source!r}\n> {example.target!r}"
    folder = shlex.quote(output if Path(output).name != output else f"./{output}")
    if style.layout == "system":
        yield f"\nThe paper's alpha and beta are only a start. Tune them with: restyle tune {folder} --pairs FILE"
    yield f'\nSaved. Use it with: restyle rewrite "some text" --to {folder}'
