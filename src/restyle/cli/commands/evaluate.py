"""`restyle evaluate`: score systems' outputs."""

import json
from typing import TYPE_CHECKING, Any

import click

from restyle.errors import RestyleError

if TYPE_CHECKING:
    from restyle.metrics import Scores
    from restyle.metrics.files import Columns, Outputs


@click.command()
@click.argument("outputs", nargs=-1, required=True)
@click.option("--sources", metavar="FILE", help="The inputs, in the outputs' order.")
@click.option("--references", multiple=True, metavar="FILE", help="One human rewrite per output. Repeatable.")
@click.option("--benchmark", metavar="NAME", help="Take sources, references and target styles from a benchmark.")
@click.option("--data", metavar="FOLDER", help="Where 'restyle data' built the benchmark. [default: download it]")
@click.option("--split", help="The benchmark's split. [default: test]")
@click.option("--raw", is_flag=True, help="Score against the benchmark's text as upstream wrote it, uncleaned.")
@click.option("--to", metavar="STYLE", help="The target style. With --benchmark, score only that direction.")
@click.option("--classifier", multiple=True, help="A Hub id or folder. Repeat it for a target like positive+modern.")
@click.option("--label", multiple=True, metavar="STYLE=LABEL", help="The classifier's own name for a style.")
@click.option("--language-model", help="For perplexity, or 'none'. [default: openai-community/gpt2-large, 3 GB]")
@click.option("--metrics", metavar="NAMES", help="Comma-separated, or 'all'. [default: all but the similarities]")
@click.option("--lowercase", is_flag=True, help="Lower-case every text first.")
@click.option("--detokenize", is_flag=True, help="First close up spaces before punctuation and contractions.")
@click.option("--tokenize", default="13a", show_default=True, help="BLEU's tokenizer: 13a, none, intl, char or zh.")
@click.option("--parser", default="en_core_web_sm", show_default=True, help="The spaCy pipeline for syntax.")
@click.option("--batch-size", default=64, show_default=True, help="For the language model. It changes no score.")
@click.option("--baseline", metavar="FILE", help="Outputs to test each system against.")
@click.option("--resamples", type=click.IntRange(1, 100_000), default=1000, show_default=True, help="For intervals.")
@click.option("--per-sentence", metavar="FILE", help="Also write every row's scores to this table.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--column", help="In a table: the outputs. [default: prediction, output or *_restyled]")
@click.option("--source-column", help="[default: source, or text]")
@click.option("--reference-column", multiple=True, help="[default: references, reference1, reference2, ...]")
@click.option("--target-style-column", help="[default: target_style]")
def command(
    outputs: tuple[str, ...],
    baseline: str | None,
    resamples: int,
    per_sentence: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score OUTPUTS for style, content and fluency. Each file is one system: lines of text, or a table.

    \b
    restyle evaluate out.txt --sources in.txt --references ref.txt --to formal --classifier judge
    restyle evaluate ours.txt --baseline theirs.txt --benchmark yelp --data data --classifier judge
    """
    from restyle.metrics import files, report, score
    from restyle.tables import check_extendable, check_writable, read_table

    paths = list(dict.fromkeys([*outputs, *([baseline] if baseline else [])]))
    if per_sentence:
        check_writable(per_sentence, [*paths, options["sources"], *options["references"]])
        check_extendable(read_table(paths[0]), per_sentence, ["system", "row"], replace=True)
    settings = _settings(options)
    columns = files.Columns(*(options[f"{name}column"] for name in ("", "source_", "reference_", "target_style_")))
    beside_outputs = files.Columns(
        columns.prediction,
        None if options["sources"] else columns.source,
        () if options["references"] else columns.references,
        columns.target_style,
    )
    systems = {path: files.read_outputs(path, beside_outputs) for path in paths}
    if options["benchmark"]:
        origin, inputs = _benchmark_inputs(options, systems)
    else:
        origin, inputs = None, _file_inputs(options, columns, systems[paths[0]])
    count = len(inputs["sources"] or inputs["references"] or []) or max(len(s.predictions) for s in systems.values())
    systems = {path: system.filled_to(count) for path, system in systems.items()}
    for path, system in systems.items():
        if len(system.predictions) != count:
            raise RestyleError(
                f"{path} has {len(system.predictions)} outputs for {count} inputs. Give one for each, empty where the "
                f"system gave none{'; --to scores one direction only' if options['benchmark'] else ''}."
            )
        if inputs["sources"]:
            files.check_same_order(system, path, inputs["sources"])
        if system.totals_row:
            click.echo(
                f"Note: {system.totals_row} looks like totals. It is scored too, unless you delete it.", err=True
            )

    scores = {path: score(system.predictions, **inputs, **settings) for path, system in systems.items()}
    results = report.build_report(scores, baseline, resamples, origin)
    click.echo(json.dumps(report.finite_or_null(results), indent=2) if as_json else report.as_tables(results))
    _explain_gaps(scores[paths[0]])
    if per_sentence:
        _write_per_sentence(per_sentence, scores)


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    settings = {name: options[name] for name in ("lowercase", "detokenize", "tokenize", "parser", "batch_size")}
    if not all("=" in entry for entry in options["label"]):
        raise click.UsageError("--label takes STYLE=LABEL, such as positive=LABEL_1.")
    settings["labels"] = dict(entry.split("=", 1) for entry in options["label"])
    settings["classifier"] = list(options["classifier"]) or None
    if options["metrics"] is not None:
        settings["metrics"] = options["metrics"].replace(",", " ").split()
    if (name := options["language_model"]) is not None:
        settings["language_model"] = None if name.lower() == "none" else name
    return settings


def _benchmark_inputs(options: dict[str, Any], systems: dict[str, "Outputs"]) -> tuple[str, dict[str, Any]]:
    """What to call the rows in a result, and the rows."""
    from restyle.corpora import load_benchmark
    from restyle.metrics.rows import is_copy

    if options["sources"] or options["references"]:
        raise click.UsageError("--benchmark brings its own sources and references. Drop one or the other.")
    rows = load_benchmark(options["benchmark"], options["data"], split=options["split"] or "test").to_list()
    styles = sorted({row["target_style"] for row in rows})
    if options["to"]:
        rows = [row for row in rows if row["target_style"] == options["to"].casefold()]
    if not rows:
        raise RestyleError(f"{options['benchmark']} has no style '{options['to']}'. Choose {' or '.join(styles)}.")
    prefix, origin = ("raw_", f"{rows[0]['origin']}, raw text") if options["raw"] else ("", rows[0]["origin"])
    for path, system in systems.items():
        pairs = zip(system.predictions, rows, strict=False)
        if unseen := sum(
            is_copy(out, row["raw_text"]) and not is_copy(out, row[f"{prefix}text"]) for out, row in pairs
        ):
            click.echo(f"Note: {unseen} outputs in {path} copy the uncleaned source. --raw counts them.", err=True)
    names = {"sources": f"{prefix}text", "references": f"{prefix}references", "target_style": "target_style"}
    return origin, {name: [row[column] for row in rows] for name, column in names.items()}


def _file_inputs(options: dict[str, Any], columns: "Columns", first: "Outputs") -> dict[str, Any]:
    """From files of their own where given, otherwise from the first system's table."""
    from restyle.metrics.files import read_references, read_sources
    from restyle.tables import read_table

    for name in ("data", "split", "raw"):
        if options[name]:
            raise click.UsageError(f"--{name} needs --benchmark, to say which benchmark is meant.")
    sources, references = options["sources"], options["references"]
    if sources or references:
        first = first.filled_to(read_table(sources or references[0]).count())
    count = len(first.predictions)
    return {
        "sources": read_sources(sources, columns.source, count) if sources else first.sources,
        "references": read_references(references, columns.references, count) if references else first.references,
        "target_style": options["to"] or first.target_styles,
    }


def _explain_gaps(scores: "Scores") -> None:
    if blank := (scores.rows.sources or []).count(""):
        click.echo(
            f"Note: {blank} of the sources are empty. Those rows are scored too, and lower the scores.", err=True
        )
    options = {"self_bleu": "--sources", "reference_bleu": "--references", "accuracy": "--classifier"}
    if lacking := [option for metric, option in options.items() if scores.get(metric, 0) is None]:
        skipped = ", ".join(name for name, value in scores.items() if value is None and name != "perplexity")
        click.echo(f"Without {' and '.join(lacking)}, these were left out: {skipped}.", err=True)


def _write_per_sentence(path: str, systems: dict[str, "Scores"]) -> None:
    from restyle.metrics.report import finite_or_null
    from restyle.tables import write_table

    rows = []
    for system, scores in systems.items():
        columns = {"source": scores.rows.sources, "prediction": scores.rows.predictions}
        columns = {name: values for name, values in columns.items() if values} | finite_or_null(scores.per_sentence())
        rows += [[system, number, *cells] for number, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    write_table(path, ["system", "row", *columns], rows)
