"""The commands that compare periods and groups."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

import distcomp
from distcomp.cli.options import (
    Against,
    AsCsv,
    AsJson,
    AsLatex,
    Conditions,
    CountedUnit,
    PlotFile,
    RunPath,
    SequenceLength,
    WordClass,
    Workers,
)
from distcomp.cli.output import print_note, print_plain_rows, print_rows, wrapped
from distcomp.core.errors import plural

_SMALLEST_P = 1e-6  # a smaller one is extrapolated too far for its digits to be worth printing
_NEIGHBOURS_IN_A_PAPER = 3
_EVIDENCE = ("neighbours", "collocates", "examples")


def keywords(
    path: RunPath,
    where: Conditions = None,
    against: Against = None,
    reference: Annotated[
        str | None, typer.Option(metavar="RUN", help="Set them against another run's corpus.")
    ] = None,
    words: SequenceLength = None,
    of: CountedUnit = None,
    pos: WordClass = None,
    k: Annotated[int, typer.Option("-k", help="How many rows; 0 for all.")] = 50,
    plot: PlotFile = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """List the words or sequences that are typical of some documents."""
    run = distcomp.open(path)
    options: dict[str, Any] = {"words": words, "k": k, "of": of, "pos": pos, "plot": plot}
    answer = run.ask(run.keywords, where, against, reference=reference, **options)
    rows = [row._asdict() for row in answer.value]
    if as_latex:  # which has no room for more
        rows = [
            {n: row[n] for n in row if n not in ("reference_documents", "score")} for row in rows
        ]
    caption = sides_caption("Keywords", where, against, reference)
    if not print_rows(rows, as_json, as_csv, as_latex, caption):
        print_plain_rows(rows)
    print_note(*answer.notes)


def change(
    path: RunPath,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD]...", help="Words or phrases. By default, every word."),
    ] = None,
    where: Conditions = None,
    against: Against = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="A word's history, such as by decade.")
    ] = None,
    pos: WordClass = None,
    k: Annotated[int, typer.Option("-k", help="How many of every word; 0 for all.")] = 20,
    plot: PlotFile = None,
    cluster: Annotated[
        str | None, typer.Option(help="Where every word is tested, as for `run`. By default, here.")
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """Find the words that two sets of documents use most differently, or follow a word."""
    from distcomp.query.answer import as_plain

    run = distcomp.open(path)
    options: dict[str, Any] = {"where": where, "against": against, "by": by, "pos": pos, "k": k}
    answer = run.ask(
        run.change, *words or (), plot=plot, cluster=cluster, workers=workers, **options
    )
    if as_json:
        rows = as_plain(answer.value)
    else:
        rows = list(map(_for_a_paper if as_latex else _for_a_spreadsheet, answer.value))
    caption = f"Use by {by}" if by else sides_caption("Change of use", where, against)
    if not print_rows(rows, as_json, as_csv, as_latex, caption):
        for row in answer.value:
            if by:
                _print_period(row, by)
            else:
                _print_change(row, _named(where), _named(against), is_brief=not words)
    print_note(*answer.notes)


def _named(conditions: Sequence[str] | None) -> str:
    return " and ".join(conditions or ["all others"])


def sides_caption(
    title: str,
    where: Sequence[str] | None,
    against: Sequence[str] | None,
    reference: str | None = None,
) -> str:
    """Name both sides of a comparison, above its table."""
    rivals = " with ".join([reference, *(against or ())]) if reference else _named(against)
    return f"{title}: {_named(where or ['the corpus'])} against {rivals}"


def _probability(value: float | None) -> str:
    if value is None:
        return "-"
    if value < _SMALLEST_P:
        return f"<{_SMALLEST_P:f}"
    return f"{value:.3f}" if value >= 0.001 else f"{value:.6f}"


def _quoted(line: Any) -> str:
    source = line.title or line.document or line.file
    return "{}«{}»{} ({})".format(*line.in_context(), source)


def _collocates(collocates: Sequence[Any]) -> list[str]:
    return [f"{c.collocate} ({c.relation}, {c.count:,}:{c.other_count:,})" for c in collocates]


def _for_a_spreadsheet(row: Any) -> dict[str, Any]:
    """Put each list in one cell."""
    cells = row._asdict()
    for name, value in cells.items():
        if name.endswith("examples"):
            cells[name] = " | ".join(map(_quoted, value))
        elif name.endswith(_EVIDENCE):
            cells[name] = ", ".join(_collocates(value) if name.endswith("collocates") else value)
    return dict(cells)


def _for_a_paper(row: Any) -> dict[str, Any]:
    """Keep what fits on a page."""
    cells = {name: getattr(row, name) for name in ("item", "group") if name in row._fields}
    cells |= {"score": row.score, "q": _probability(row.q)}
    for name in row._fields:
        if name.endswith("neighbours"):
            cells[name] = ", ".join(getattr(row, name)[:_NEIGHBOURS_IN_A_PAPER])
    return cells


def _verdict(row: Any) -> str:
    if row.score is None:
        return "no score"
    if row.p is None:
        return f"score {row.score:.1f}, too few documents for a p"
    return f"score {row.score:.1f}, p {_probability(row.p)}, q {_probability(row.q)}"


def _print_evidence(indent: str, neighbours: Any, collocates: Any, examples: Any) -> None:
    for title, words in (("like", neighbours), ("with", _collocates(collocates))):
        if words:
            print(wrapped(", ".join(words), f"{indent}{title}  "))
    for line in examples:
        print(wrapped(_quoted(line), f"{indent}· "))


def _size(count: int, documents: int) -> str:
    return f"{plural(count, 'time')} in {plural(documents, 'document')}"


def _print_change(row: Any, target: str, reference: str, is_brief: bool) -> None:
    print(f"{row.item}: {_verdict(row)}")
    for name, prefix in ((target, ""), (reference, "reference_")):
        count, documents, neighbours, collocates, examples = (
            getattr(row, prefix + field) for field in ("count", "documents", *_EVIDENCE)
        )
        print(f"  {name}: {_size(count, documents)}")
        _print_evidence("    ", neighbours, collocates, examples[:1] if is_brief else examples)


def _print_period(row: Any, by: str) -> None:
    from distcomp.query.conditions import shown

    verdict = "" if row.score is None else f"; {_verdict(row)}"
    print(f"{row.item}, {by}={shown(row.group)}: {_size(row.count, row.documents)}{verdict}")
    _print_evidence("  ", row.neighbours, row.collocates, row.examples[:1])
