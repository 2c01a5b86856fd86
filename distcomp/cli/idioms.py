"""The command that lists a corpus's idioms."""

from typing import Annotated, Any

import typer

import distcomp
from distcomp.cli.options import AsCsv, AsJson, Column, Header, HowMany, RunOrBundle, SpaceName
from distcomp.cli.output import print_note, print_rows, print_table

_LATER = (
    "written",
    "figurative",
    "dependent",
    "head",
    "observed",
)  # columns that follow the examples


def idioms(
    path: RunOrBundle,
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[PHRASE]...", help="Score these instead.")
    ] = None,
    k: HowMany = 50,
    items: Annotated[
        str | None,
        typer.Option("--list", metavar="FILE", help="Score this list's phrases instead."),
    ] = None,
    column: Column = None,
    header: Header = None,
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
    from distcomp.files.lists import read_list

    run = distcomp.open(path)
    if items:
        print_note(*(listed := read_list(items, column, header)).notes)
        texts = [*(texts or ()), *listed.items]
    if evaluate:
        scored = run.ask(run.evaluate_idioms, evaluate, model=model, space=space, column=column)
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
            phrases=texts or None,
        )
        rows, notes = [each.as_json() for each in found.value], found.notes
    most = 0 if evaluate else run.settings.get("phrases", {}).get("examples", 0)
    if (
        not print_rows([_flat(row, most) for row in rows] if as_csv else rows, as_json, as_csv)
        and rows
    ):
        (_print_scores if evaluate else _print_idioms)(rows)
    print_note(*notes)


def _flat(row: dict[str, Any], most: int = 0) -> dict[str, Any]:
    examples = {f"example_{n + 1}": "" for n in range(most)}
    examples |= {f"example_{n}": e["sentence"] for n, e in enumerate(row.get("examples", ()), 1)}
    plain = {name: value for name, value in row.items() if name not in ("examples", *_LATER)}
    later = {name: row[name] for name in _LATER if name in row}
    return plain | examples | later | ({"figurative": " ".join(row["figurative"])} if later else {})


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
        (row["written"], row["relation"], ", ".join(row["figurative"]), f"{row['count']:,}")
        + ("-" if row["score"] is None else f"{row['score']:.2f}",)
        + (_flat(row).get("example_1", ""),) * quoted
        for row in rows
    ]
    header = ("phrase", "relation", "not literal", "count", "score") + ("example",) * quoted
    print_table(header, lines, left=3, prose=quoted)
