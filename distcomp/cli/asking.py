"""Commands that ask about a run, or about the models."""

import sys
from typing import Annotated, Any

import typer

from distcomp.cli.options import AsJson, RunPath
from distcomp.cli.output import print_json, print_note, print_table
from distcomp.core.errors import InputError

AsCsv = Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")]
AsLatex = Annotated[bool, typer.Option("--latex", help="Print LaTeX tables.")]
SpaceName = Annotated[str | None, typer.Option(help="By default, the recommended one.")]


def _print_rows(rows: list[dict[str, Any]], warnings: list[str], *forms: bool) -> None:
    from distcomp.cli.results_table import print_results
    from distcomp.query import tables

    as_json, as_csv, as_latex = forms
    if sum(forms) > 1:
        raise InputError("choose one of --json, --csv and --latex.")
    if as_json:
        print_json(rows)
    elif as_csv or as_latex:
        sys.stdout.write(tables.as_csv(rows) if as_csv else tables.as_latex(rows))
    else:
        print_results(rows)
    for warning in warnings:
        print_note(f"warning: {warning}")


def results(
    path: RunPath, as_json: AsJson = False, as_csv: AsCsv = False, as_latex: AsLatex = False
) -> None:
    """Show every model's scores."""
    from distcomp.query.run import Run

    run = Run(path)
    _print_rows(run.result_rows(), run.warnings, as_json, as_csv, as_latex)


def evaluate(
    path: RunPath,
    task: Annotated[str, typer.Argument(help="A published task's name, or with --kind a file.")],
    kind: Annotated[
        str | None,
        typer.Option(
            help="word-similarity, phrase-similarity, multiple-choice, compositionality "
            "or classification."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Also score this sentence-transformers model."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """Score a finished run on another task, without training again."""
    from distcomp.query.opened import OpenedRun
    from distcomp.query.scoring import evaluate

    _print_rows(*evaluate(OpenedRun(path), task, kind, encoder), as_json, as_csv, as_latex)


def neighbours(
    path: RunPath,
    text: Annotated[str, typer.Argument(help='A lemma, or two: "purple car".')],
    space: SpaceName = None,
    model: Annotated[str | None, typer.Option(help="By default, the recommended one.")] = None,
    relation: Annotated[str | None, typer.Option(help="By default, the likeliest.")] = None,
    among: Annotated[
        str | None, typer.Option(help="words, phrases or all. By default, all for a phrase.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List what is nearest to a word or a composed phrase."""
    from distcomp.query.run import Run

    run = Run(path)
    choices: dict[str, Any] = {"model": model, "relation": relation, "space": space, "among": among}
    found = run.neighbours(text, k, **choices)
    if text.strip() not in run.space(space):
        phrase = run.interpret(text, relation, space)
        print_note(f"read as {phrase.relation}: dependent {phrase.dependent}, head {phrase.head}")
    if as_json:
        print_json([neighbour._asdict() for neighbour in found])
    else:
        print_table(("neighbour", "cosine"), [(key, f"{cosine:.3f}") for key, cosine in found])


def export(
    path: RunPath,
    what: Annotated[str, typer.Argument(help="counts, ppmi, svd, nnse, vectors or phrases.")],
    file_format: Annotated[
        str, typer.Option("--format", help="word2vec, word2vec-binary, dissect, parquet or zarr.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="PATH", help="Where to write.")],
    space: Annotated[str | None, typer.Option(help="The space to take phrases from.")] = None,
    with_phrases: Annotated[
        bool, typer.Option("--with-phrases", help="Add the observed phrases to the words.")
    ] = False,
) -> None:
    """Write a space, or the observed phrases, for other tools."""
    from distcomp.query.run import Run

    for file in Run(path).export(what, file_format, output, space=space, with_phrases=with_phrases):
        print(file)


def models(
    dimensions: Annotated[int, typer.Option(min=1, help="Count parameters at this size.")] = 200,
    words: Annotated[int, typer.Option(min=1, help="And for this many trained words.")] = 100,
    as_json: AsJson = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the manual's table.")] = False,
) -> None:
    """List the composition models, with formula, parameter count and citation."""
    from distcomp.composition.catalogue import as_markdown, count_text, describe_models

    rows = describe_models(dimensions, words)
    if as_json:
        print_json(rows)
    elif markdown:
        print(as_markdown(rows))
    else:
        lines = [(r["name"], r["formula"], r["citation"], count_text(r)) for r in rows]
        print_table(("model", "p =", "source", "parameters"), lines, left=3)
        print(
            f"u is the dependent and v the head. Counts are for d = {dimensions} and {words} words."
        )
