"""The command that counts words, sequences and patterns."""

from typing import Annotated

import typer

import distcomp
from distcomp.cli.options import AsCsv, AsJson, AsLatex, RunPath, WordClass
from distcomp.cli.output import print_note, print_rows, print_table


def frequency(
    path: RunPath,
    patterns: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATTERN]...", help="Count these, as `concordance` finds them."),
    ] = None,
    of: Annotated[
        str | None, typer.Option(help="form or lemma. With patterns, list those that they matched.")
    ] = None,
    pos: WordClass = None,
    words: Annotated[
        int | None, typer.Option(metavar="N", help="List sequences of this many words.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Count only the typed forms, side by side.")
    ] = False,
    k: Annotated[int, typer.Option("-k", help="How many rows of a list; 0 for all.")] = 50,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also draw the rows: .pdf, .png or .svg.")
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """List the commonest words or sequences, or count patterns."""
    run = distcomp.open(path)
    found = run.ask(
        run.frequency, *patterns or (), k=k, of=of, pos=pos, words=words, exact=exact, plot=plot
    )
    rows = [row._asdict() for row in found.value]
    if not print_rows(rows, as_json, as_csv, as_latex, "Frequencies") and rows:
        print_table(
            ("item", "count", "per million", "documents"),
            [
                (row.item, f"{row.count:,}", f"{row.per_million:,.2f}", f"{row.documents:,}")
                for row in found.value
            ],
        )
    print_note(*found.notes)
