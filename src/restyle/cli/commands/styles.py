"""`restyle styles`: list the built-in styles, or show one."""

from pathlib import Path

import click


@click.command()
@click.argument("name", required=False)
@click.option("--output", "-o", metavar="FOLDER", help="Save a copy of the style to edit.")
def command(name: str | None, output: str | None) -> None:
    """List the built-in styles, or show the style NAME (built in, a folder or a Hub id)."""
    from restyle.style_files import BUILT_IN, STYLE_FILE, built_in_names, load_style

    if name is None:
        if output:
            raise click.UsageError("Name the style to copy, as in: restyle styles formal --output ./my-style.")
        for built_in in built_in_names():
            click.echo(f"{built_in:15}{load_style(BUILT_IN / built_in).description}")
        return
    style = load_style(name)
    if output:
        if (Path(output).expanduser() / STYLE_FILE).exists():
            raise click.ClickException(f"{output} already holds a style, which is left alone. Choose a new folder.")
        style.save_pretrained(output)
        click.echo(f"Saved to {output}. Edit its style.json, then pass the folder to --to.")
        return
    click.echo(f"{style.name}: {style.description}\n{style.instruction}")
    for example in style.examples:
        click.echo(f"\n  {example.source}\n> {example.target}")
    click.echo(
        f"\nalpha {style.alpha:g}, beta {style.beta:g}, plausibility {style.plausibility:g}, {style.order} order"
    )
