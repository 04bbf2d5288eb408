"""`restyle tune`: search a style's alpha, beta and copy bias for one model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from restyle.synthesis import Trial

STORAGE_FILE = "tuning.sqlite3"


@click.command()
@click.argument("style")
@click.option(
    "--pairs", metavar="FILE", help="A table with a source and a target column, such as the one learned from."
)
@click.option("--texts", metavar="FILE", help="Without pairs: texts like those you will rewrite.")
@click.option("--source-column", "--column", metavar="NAME", help="The source column of --pairs, or that of --texts.")
@click.option("--target-column", metavar="NAME", help="The target column of --pairs.")
@click.option("--output", "-o", metavar="FOLDER", help="Where to save the tuned style.  [default: its own folder]")
@click.option("--model", "-m", metavar="NAME", help="A Hub id or a folder.  [default: SmolLM2-1.7B-Instruct]")
@click.option("--trials", type=int, default=16, show_default=True, help="In all, with those of earlier runs.")
@click.option("--sample", type=int, default=48, show_default=True, help="Texts that each trial rewrites.")
@click.option("--storage", metavar="FILE", help=f"An SQLite file or an Optuna URL.  [default: OUTPUT/{STORAGE_FILE}]")
@click.option("--copy-bias/--no-copy-bias", default=None, help="Search it too.  [default: unless --preset paper]")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--plot", metavar="FILE", help="Draw the landscape (png, svg or pdf).")
def command(
    style: str,
    pairs: str | None,
    texts: str | None,
    source_column: str | None,
    target_column: str | None,
    output: str | None,
    storage: str | None,
    plot: str | None,
    **options: Any,
) -> None:
    """Tune STYLE on examples that are not in its prompt. A stopped search resumes when it is run again.

    \b
    restyle tune ./house-style --pairs support_replies.csv --plot landscape.png
    restyle tune formal --output ./my-formal
    """
    from restyle.cli.pair_files import read_pairs
    from restyle.folders import check_replaceable
    from restyle.style_files import STYLE_FILE, load_style
    from restyle.tables import read_table

    if pairs and texts:
        raise click.UsageError("Give --pairs or --texts, not both.")
    if (source_column and not (pairs or texts)) or (target_column and not pairs):
        raise click.UsageError("A column is named for a file that is not given.")
    untuned = load_style(style)
    if output is None and not (Path(style).expanduser() / STYLE_FILE).is_file():
        raise click.UsageError(f"'{style}' is not a folder of yours, so name one to save it in with --output.")
    folder = check_replaceable(output or style, STYLE_FILE)
    if pairs:
        options["pairs"] = read_pairs(pairs, source_column, target_column)
    elif texts:
        options["texts"] = read_table(texts).texts(source_column)

    from restyle.synthesis import plot_landscape, tune
    from restyle.synthesis.plots import check_plot_path

    if plot:
        check_plot_path(plot)

    def show(number: int, trial: "Trial") -> None:
        click.echo(f"Trial {number}: {_described(trial)}", err=True)

    def start() -> None:
        if storage is None and not (folder / STYLE_FILE).is_file():
            untuned.save_pretrained(folder)  # a stopped search then leaves a style's folder, which it can resume in

    tuned = tune(untuned, storage=storage or folder / STORAGE_FILE, on_start=start, on_trial=show, **options)
    tuned.style.save_pretrained(folder)
    for note in tuned.notes:
        click.echo(note)
    if tuned.resumed:
        click.echo(f"{tuned.resumed} of the {len(tuned.trials)} trials came from an earlier run.")
    before = next(t for t in tuned.trials if t.point == (untuned.alpha, untuned.beta, untuned.copy_bias))
    click.echo(f"Before: {_described(before)}\nBest:   {_described(tuned.best)}\nSaved to {output or style}.")
    if plot:
        plot_landscape(tuned, plot)


def _described(trial: "Trial") -> str:
    return (
        f"alpha {trial.alpha:g}, beta {trial.beta:g}, copy_bias {trial.copy_bias:g} scores {trial.score:.3f} "
        f"(style {trial.style:.2f}, meaning {trial.meaning:.2f}, fluency {trial.fluency:.2f})"
    )
