"""Arrange result rows as tables, and write them as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from distcomp.core.errors import printable
from distcomp.files.shipped import shipped_data
from distcomp.results.significance import IDENTITY, Row, corrected, is_main, standing

_TITLES = {name: task["title"] for name, task in shipped_data("evaluation/tasks").items()}
_TITLES["rank"] = (
    "held-out phrases; how near the composed vector is to the observed one (1 is best)"
)
_METRICS = {"q1": "Q1", "q2": "Q2", "q3": "Q3", "within_5": "% in top 5", "precision_an": "AN only"}
_METRICS |= {"mean_high": "high", "mean_low": "low", "p_high_low": "p (high, low)"}
_METRICS |= {"verb_only": "verb only"}
_STYLES = {"q1": "g", "q2": "g", "q3": "g", "within_5": ".1f", "p_high_low": ".2g"}


class Figure(NamedTuple):
    """A number in a table, with what is known about it."""

    value: float | None
    style: str = ","
    low: float | None = None
    high: float | None = None
    published: float | None = None
    standing: str | None = None  # better, worse or unclear

    def show(self, number: float | None) -> str:
        return "-" if number is None else format(number, self.style)

    @property
    def text(self) -> str:
        return self.show(self.value)

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None:
            return ""
        digits = 1 if self.style.endswith("g") else 9  # ranks' bounds are interpolated
        return f"[{self.show(round(self.low, digits))}, {self.show(round(self.high, digits))}]"


Cell = str | Figure


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    marked: int | None = None  # the line of the recommended model
    rival: str = "addition"  # what a figure's standing is against

    @property
    def text_columns(self) -> int:
        """How many columns come before the first of figures."""
        first = self.rows[0] if self.rows else ()
        return next((n for n, c in enumerate(first) if isinstance(c, Figure)), len(self.header))


def p_figure(p: float | None) -> Figure:
    return Figure(p, ".3f")


def score(row: Row | None) -> Figure:
    if row is None:
        return Figure(None)
    low, high, published = map(row.get, ("low", "high", "published"))
    style = _STYLES.get(row["metric"], ".3f")
    return Figure(row["value"], style, low, high, published, standing(row))


def difference(row: Row) -> Figure:
    value, low, high = map(row.get, ("difference", "difference_low", "difference_high"))
    return Figure(value, "+" + score(row).style, low, high, standing=standing(row))


def heading(row: Row) -> str:
    """A figure's short name within its task."""
    if row["metric"] in _METRICS or row["task"] == "rank":
        return str(_METRICS.get(row["metric"], row["metric"]))
    alone = (
        row["subset"] == "all" and row["task"] not in ("ml2010", "bird") and row["metric"] != "gap"
    )
    return str(row["metric"] if alone else row["subset"])


def in_summary(row: Row) -> bool:
    """Each relation's ranks are in the JSON, the CSV and the report's full tables."""
    return bool(row["subset"] == "all" or row["task"] != "rank")


def by_task(rows: Sequence[Row]) -> dict[str, list[Row]]:
    tasks: dict[str, list[Row]] = {}
    for row in rows:
        tasks.setdefault(row["task"], []).append(row)
    return tasks


def identity(rows: Sequence[Row]) -> list[str]:
    """The columns that tell one task's lines apart."""
    if all(row.get("words_only") for row in rows):
        return ["space"]
    return [name for name in IDENTITY if name == "model" or len({r[name] for r in rows}) > 1]


def task_tables(rows: Sequence[Row]) -> list[Table]:
    """A table for each task, with a line for each model."""
    return [task_table(task, own) for task, own in by_task(corrected(rows)).items()]


def task_table(task: str, rows: Sequence[Row]) -> Table:
    rows = list(filter(in_summary, rows))
    shown, headings = identity(rows), list(dict.fromkeys(map(heading, rows)))
    lines: dict[tuple[str, ...], dict[str, Row]] = {}
    for row in rows:
        model = f"default ({row['formula']})" if row["model"] == "default" else row["model"]
        key = tuple(str({**row, "model": model}[name]) for name in shown)
        lines.setdefault(key, {})[heading(row)] = row
    body: list[list[Cell]] = [
        [*key, *(score(cells.get(h)) for h in headings), *_coverage(list(cells.values()))]
        for key, cells in lines.items()
    ]
    marks = (any(row.get("recommended") for row in cells.values()) for cells in lines.values())
    marked = next((n for n, mark in enumerate(marks) if mark and "model" in shown), None)
    title = f"{task}: {_TITLES[task]}" if task in _TITLES else task
    notes = [
        f"{prefix}{note}."
        for prefix, column in (("Note: ", "note"), ("", "caveat"))
        for note in sorted({row[column] for row in rows if row.get(column)})
    ]
    return Table(title, [*shown, *headings, "n", "coverage"], body, notes, marked)


def _coverage(cells: list[Row]) -> list[Figure]:
    overall = next(filter(is_main, cells), cells[0])
    return [Figure(overall["n"]), Figure(overall["coverage"], ".0%")]


def full_table(task: str, rows: Sequence[Row]) -> Table:
    """A line for each score, with its paired test and the score on the common items."""
    shown = [*identity(rows), "subset", "metric"]
    lines: dict[tuple[str, ...], list[Cell]] = {}
    for row in rows:
        key, own = tuple(str(row[name]) for name in shown), score(row)
        lines[key] = [
            *key,
            own._replace(standing=None),
            *_coverage([row]),
            Figure(row["common"], own.style),
            Figure(row["common_n"]),
            difference(row),
            p_figure(row["p"]),
            p_figure(row["p_corrected"]),
        ]
    figures = ["score", "n", "coverage", "on common items", "common n", "minus addition", "p"]
    figures.append("corrected p")
    return Table(f"{task}: every score and test", [*shown, *figures], list(lines.values()))


def table_of_rows(title: str, rows: Sequence[Row]) -> Table:
    """Set out rows that all have the same keys, and hold only text and numbers."""

    def cell(value: str | float | None) -> Cell:
        if isinstance(value, str):
            return value
        return Figure(value, ",.2f" if isinstance(value, float) else ",")

    header = [name.replace("_", " ") for name in rows[0]]
    return Table(title, header, [list(map(cell, row.values())) for row in rows])


def as_csv(rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return _csv([columns, *([row.get(column) for column in columns] for row in rows)])


def table_as_csv(table: Table) -> str:
    """Numbers in full, and a column of its own for each thing known about them."""
    columns: list[list[Any]] = []
    for number, name in enumerate(table.header):
        cells = [row[number] for row in table.rows]
        columns.append([name, *(c.value if isinstance(c, Figure) else c for c in cells)])
        for part in ("low", "high", "published", "standing"):
            known = [getattr(cell, part, None) for cell in cells]
            if any(value is not None for value in known):
                columns.append([f"{name} {part}", *known])
    return _csv(zip(*columns, strict=True))


def _csv(lines: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """Text must not be a formula to a spreadsheet, nor a command to a terminal."""
    if not isinstance(value, str):
        return value
    if re.match(r"\s*[=+@-]|[\t\r]", value):
        value = f"'{value}"
    return printable(value)
