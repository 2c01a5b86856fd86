"""A comparison of runs as sentences, tables and a page."""

from collections.abc import Sequence

from distcomp.files.output import Output
from distcomp.query.contents import RunContents
from distcomp.query.scores.between_runs import Comparison
from distcomp.results.significance import LEVEL, Row, standing
from distcomp.results.tables import Cell, Figure, Table, difference, heading, p_figure, score
from distcomp.web.report.key import key

_OUTCOMES = {"better": "better on", "worse": "worse on", "unclear": "not shown to differ on"}


def sentences(found: Comparison) -> list[str]:
    """One for each run after the first."""
    first, *later = (run["run"] for run in found.runs)
    said = []
    for name in dict.fromkeys(later):
        own = [row for row in found.scores if row["run"] == name]
        parts = [
            f"{words} {', '.join(tasks)}"
            for outcome, words in _OUTCOMES.items()
            if (tasks := [row["task"] for row in own if standing(row) == outcome])
        ]
        outcome = "; ".join(parts) or "untested. Give both runs the same `tasks`"
        said.append(f"Against {first}, {name} is {outcome}.")
    return said


def tables(found: Comparison) -> dict[str, Table]:
    names = [run["run"] for run in found.runs]
    settings: list[list[Cell]] = [
        [f"{what} compared", *(run[what] for run in found.runs)] for what in ("model", "space")
    ]
    settings += [[name, *(v or "-" for v in values)] for name, values in found.settings.items()]
    notes = [
        "Scores are on the items that both runs cover. Tests are paired bootstraps, at "
        f"p < {LEVEL} after Holm's correction for all of them.",
        *["rank is not tested, since each run has its own observed vectors and rivals."]
        * any(row["task"] == "rank" for row in found.scores),
    ]
    header = ["task", "run", "metric", "score", "first run's", "difference", "corrected p", "n"]
    lines = list(map(_line, found.scores))
    made = {
        "compared settings": Table("What differs", ["setting", *names], settings),
        "compared scores": Table("Paired differences", header, lines, notes, rival=names[0]),
    }
    return {name: table for name, table in made.items() if table.rows}


def _line(row: Row) -> list[Cell]:
    own = score(row)._replace(standing=None)
    figures = own, own._replace(value=row["first_value"]), difference(row)
    metric = heading(row) if row["task"] == "rank" else row["metric"]
    return [
        row["task"],
        row["run"],
        metric,
        *figures,
        p_figure(row["p_corrected"]),
        Figure(row["n"]),
    ]


def write_page(runs: Sequence[RunContents], found: Comparison, output: Output) -> None:
    from distcomp.results.charts import styled
    from distcomp.web.report import plots
    from distcomp.web.report.pages import render

    with styled():
        plot = plots.differences([row for row in found.scores if row["task"] != "rank"])
    made = tables(found)
    variants = [
        variant
        for run, chosen in zip(runs, found.runs, strict=True)
        for variant in run.record.variants
        if (variant.label, variant.space) == (chosen["model"], chosen["space"])
    ]
    scores = [table for name, table in made.items() if name == "compared scores"]
    content = {"found": found, "tables": made, "plot": plot, "key": key(variants, scores)}
    output.write_text(render("comparison.html", sentences=sentences(found), **content))
