"""Commands that show what the corpus itself has."""

import shutil
from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

import typer

import distcomp
from distcomp.cli.contrasting import sides_caption
from distcomp.cli.options import (
    Against,
    AsCsv,
    AsJson,
    AsLatex,
    ByField,
    Conditions,
    ParserName,
    PlotFile,
    RunPath,
    SpaceName,
    WordClass,
)
from distcomp.cli.output import print_note, print_plain_rows, print_rows, print_table, wrapped

Word = Annotated[str, typer.Argument(metavar="WORD")]
Relation = Annotated[str | None, typer.Option(help="AN, VO and so on; an arc; or a preposition.")]
_TRENDS_IN_A_PAPER = ("relation", "role", "trend", "collocate", "count", "other_count")
_SMALLEST_SHOWN, _SOURCE = 0.01, 20  # a share of the word's arcs; characters


def concordance(
    path: RunPath,
    text: Annotated[
        str, typer.Argument(metavar="PATTERN", help='Words, "fight *", "secur*" or CQL.')
    ],
    k: Annotated[int, typer.Option("-k", help="How many lines; 0 for all.")] = 20,
    exact: Annotated[bool, typer.Option("--exact", help="Only these forms, side by side.")] = False,
    pos: WordClass = None,
    where: Conditions = None,
    sort: Annotated[str | None, typer.Option(help="left, right or match.")] = None,
    relation: Relation = None,
    offset: Annotated[int, typer.Option(help="How many lines to pass over.")] = 0,
    order: Annotated[str | None, typer.Option(help="corpus (default), best or random.")] = None,
    seed: Annotated[int | None, typer.Option(help="Draw a random sample with this seed.")] = None,
    parser: ParserName = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """Show the sentences that hold a word, a phrase or a pattern."""
    run = distcomp.open(path)
    options: dict[str, Any] = {"offset": offset, "order": order, "seed": seed, "parser": parser}
    options |= {"exact": exact, "pos": pos, "sort": sort, "where": where}
    found = run.ask(run.concordance, text, k, relation=relation, **options)
    rows = [line._asdict() for line in found.value]
    parts = ("left", "match", "right")
    if as_latex:
        rows = [
            dict(zip(parts, line.in_context(), strict=True))
            | {"source": line.title or line.document or line.file}
            for line in found.value
        ]
    elif as_csv:
        rows = [
            dict(zip(parts, line.in_context(), strict=True))
            | {n: row[n] for n in row if n != "spans"}
            for line, row in zip(found.value, rows, strict=True)
        ]
    if not print_rows(rows, as_json, as_csv, as_latex, f"Concordance of {text}"):
        _print_lines(found.value)
    print_note(*found.notes)


def _print_lines(lines: Sequence[Any]) -> None:
    from rich.cells import cell_len, set_cell_size

    width = max(20, (shutil.get_terminal_size((140, 0)).columns - _SOURCE) // 2 - 12)
    for line in lines:
        left, match, right = line.in_context()
        source = set_cell_size(line.title or line.document or line.file[-_SOURCE:], _SOURCE)
        left = left[-width:]
        while cell_len(left) > width:
            left = left[1:]
        rest = set_cell_size(f"«{match}»{right}", max(width + 18, cell_len(match) + 2))
        print(f"{source}  {' ' * (width - cell_len(left))}{left}{rest}".rstrip())


def sketch(
    path: RunPath,
    word: Word,
    other: Annotated[str | None, typer.Argument(help="A word to set against it.")] = None,
    k: Annotated[int, typer.Option("-k", help="How many in each list; 0 for all.")] = 10,
    relation: Relation = None,
    pos: WordClass = None,
    where: Conditions = None,
    against: Against = None,
    min_count: Annotated[
        int | None,
        typer.Option(help="Leave out rarer collocates. By default 2, unless the word has few."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """List the collocates of a word or a phrasal verb; or how two words or periods differ."""
    from distcomp.query.evidence.sketch import heading, written

    run = distcomp.open(path)
    options: dict[str, Any] = {"relation": relation, "min_count": min_count, "pos": pos}
    found = run.ask(run.sketch, word, other, k, where=where, against=against, **options)
    print_note(*found.notes)
    keys, rows = list(map(written, found.trees)), list[Any](found.value)
    caption = f"Collocates of {' and '.join(keys)}"
    cells = [row._asdict() for row in rows]
    if against and as_latex:
        caption = sides_caption(caption, where, against)
        cells = [{name: row[name] for name in _TRENDS_IN_A_PAPER} for row in cells]
    if print_rows(cells, as_json, as_csv, as_latex, caption):
        return
    groups = {own: list(rows) for own, rows in groupby(rows, lambda row: row[:2])}
    has_two_counts = bool(other or against)
    sizes = {
        own: sum(row.count + row.other_count for row in rows) if has_two_counts else rows[0].total
        for own, rows in groups.items()
    }
    least, usual = _SMALLEST_SHOWN * sum(sizes.values()), run.contents.index.relations
    shown = [own for own in groups if sizes[own] >= least or own[0] in usual or not k]
    for name, role in shown:
        own, title = groups[name, role], heading(name, role, "/".join(keys))
        print(f"{title} ({name}, {role}{'' if has_two_counts else f', {own[0].total:,}'})")
        if against:
            _print_trends(own)
        elif other:
            _print_contrasts(own, keys)
        else:
            _print_groups(own)
    if hidden := len(groups) - len(shown):
        print_note(f"--relation, --json and --csv show {hidden} rarer kinds of collocate")


def _print_groups(rows: list[Any]) -> None:
    ordered = groupby(sorted(rows, key=lambda row: row.group), lambda row: row.group)
    groups = (
        ", ".join(f"{r.collocate} {r.count:,} ({r.logdice:.1f})" for r in own) for _, own in ordered
    )
    print(wrapped(" | ".join(groups)))


def _print_trends(rows: list[Any]) -> None:
    for trend, alike in groupby(rows, lambda row: row.trend):
        counted = (f"{row.collocate} {row.other_count:,}→{row.count:,}" for row in alike)
        print(wrapped(", ".join(counted), f"  {trend:<9}"))


def _print_contrasts(rows: list[Any], keys: list[str]) -> None:
    def cell(count: int, score: float | None) -> str:
        return f"{count:,} ({score:.1f})" if count else "-"

    lines = [(r.collocate, cell(*r[3:5]), cell(*r[5:7])) for r in rows]
    print_table(("", *keys), lines)
    print()


def senses(
    path: RunPath,
    word: Word,
    k: Annotated[int, typer.Option("-k", help="Examples of each sense.")] = 3,
    number: Annotated[
        int | None, typer.Option(help="Of senses. By default, as many as differ.")
    ] = None,
    space: SpaceName = None,
    pos: WordClass = None,
    where: Conditions = None,
    by: ByField = None,
    plot: PlotFile = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """Cluster a word's uses into senses; with --by, give their shares in each period or group."""
    from distcomp.query.answer import as_plain

    run = distcomp.open(path)
    options: dict[str, Any] = {"number": number, "space": space, "pos": pos, "where": where}
    found = run.ask(run.senses, word, k, by=by, plot=plot, **options)
    print_note(*found.notes)
    rows = as_plain(found.value) if as_json else _shares(found.value)
    if print_rows(rows, as_json, as_csv, as_latex, f"Senses of {word}"):
        return
    for place, sense in enumerate(found.value, 1):
        print(f"{place}. {sense.part_of_speech or 'word'}, {sense.share:.0%}")
        collocates = [f"{each.collocate} ({each.relation})" for each in sense.collocates]
        for title, words in (
            ("like", sense.substitutes),
            ("with", collocates),
            ("near", sense.topic),
        ):
            print(wrapped(", ".join(words) or "-", f"   {title}  "))
        for line in sense.examples:
            print(wrapped("{}«{}»{}".format(*line.in_context()), "   · "))
    if by:
        print()
        print_plain_rows(_shares_by_group(found.value), by)


def _shares(senses: Sequence[Any]) -> list[dict[str, Any]]:
    """Give each sense a row, or one for each group."""
    from distcomp.query.evidence.sense_shares import label_of

    rows = []
    for place, sense in enumerate(senses, 1):
        name = {"sense": label_of(place, sense), "part_of_speech": sense.part_of_speech}
        if hasattr(sense, "groups"):
            rows += [name | share._asdict() for share in sense.groups]
        else:
            rows.append(name | {"count": sense.count, "share": sense.share})
    return rows


def _shares_by_group(senses: Sequence[Any]) -> list[dict[str, Any]]:
    """Give each group a row, with a column for each sense."""
    rows = []
    for shares in zip(*(sense.groups for sense in senses), strict=True):
        percentages = [f"{each.share:.0%}" if each.sample else "-" for each in shares]
        columns = {f"sense {place}": text for place, text in enumerate(percentages, 1)}
        rows.append({"group": shares[0].group, "uses": shares[0].sample, **columns})
    return rows
