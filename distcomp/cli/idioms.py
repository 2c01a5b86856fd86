"""The command that lists a corpus's idioms."""

import sys
from typing import Annotated, Any

import typer

import distcomp
from distcomp.cli.options import AsCsv, AsJson, HowMany, RunOrBundle, SpaceName
from distcomp.cli.output import print_json, print_note, print_table
from distcomp.core.errors import InputError


def idioms(
    path: RunOrBundle,
    k: HowMany = 50,
    relation: Annotated[str | None, typer.Option(help="Only phrases of this relation.")] = None,
    word: Annotated[str | None, typer.Option(help="Only phrases with this word.")] = None,
    min_count: Annotated[
        int | None, typer.Option(min=0, help="By default, the run's phrases.min_count.")
    ] = None,
    space: SpaceName = None,
    model: Annotated[str | None, typer.Option(help="By default, add.")] = None,
    evaluate: Annotated[
        str | None,
        typer.Option(metavar="TASK", help="Score the ranking on reddy2011, or a file of ratings."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Rank the corpus's phrases by how little their words account for their meaning."""
    from distcomp.results import tables

    if as_json and as_csv:
        raise InputError("choose one of --json and --csv.")
    run = distcomp.open(path)
    if evaluate:
        scored = run.ask(run.evaluate_idioms, evaluate, model=model, space=space)
        rows, notes = list(scored.rows), scored.notes
    else:
        found = run.ask(
            run.idioms,
            k,
            relation=relation,
            min_count=min_count,
            word=word,
            model=model,
            space=space,
        )
        rows, notes = [each.as_json() for each in found.value], found.notes
    if as_json:
        print_json(rows)
    elif as_csv:
        sys.stdout.write(tables.as_csv(list(map(_flat, rows))))
    elif evaluate:
        _print_scores(rows)
    elif rows:
        _print_idioms(rows)
    print_note(*notes)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    examples = {f"example_{n}": e["sentence"] for n, e in enumerate(row.get("examples", ()), 1)}
    return {name: value for name, value in row.items() if name != "examples"} | examples


def _print_scores(rows: list[dict[str, Any]]) -> None:
    from distcomp.results.tables import score

    figures = ((row, score(row)) for row in rows)
    print_table(
        ("phrases", "method", "spearman", "95% interval", "n", "coverage"),
        [
            (r["subset"], r["method"], f.text, f.interval, str(r["n"]), f"{r['coverage']:.0%}")
            for r, f in figures
        ],
        left=2,
    )


def _print_idioms(rows: list[dict[str, Any]]) -> None:
    quoted = any(row["examples"] for row in rows)
    lines = [
        (row["phrase"], row["relation"], f"{row['count']:,}", f"{row['score']:.2f}")
        + (_flat(row).get("example_1", ""),) * quoted
        for row in rows
    ]
    header = ("phrase", "relation", "count", "score") + ("example",) * quoted
    print_table(header, lines, left=2, prose=quoted)
