"""A run's report: one HTML file that needs no network, and its tables as files."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from distcomp.query.contents import RunContents
from distcomp.results import tables
from distcomp.results.tables import Row, Table
from distcomp.store.location import Location
from distcomp.web import facts, verdict


class Task(NamedTuple):
    name: str
    rows: list[Row]
    summary: Table
    full: Table


class Contents:
    """All but the plots."""

    def __init__(self, run: RunContents) -> None:
        rows = verdict.compared_rows(run)
        self.answer = verdict.answer(run, rows)
        self.tasks = [
            Task(name, own, tables.task_table(name, own), tables.full_table(name, own))
            for name, own in tables.by_task(rows).items()
        ]
        self.phrases = verdict.extreme_phrases(run)
        self.fits = facts.read_fits(run)
        self.fit_table = facts.fit_table(self.fits)
        self.data = facts.data_tables(run)
        self.timings = facts.timing_table(run)
        self.settings = facts.settings_tables(run)

    def named_tables(self) -> Iterator[tuple[str, Table]]:
        if self.answer.evidence:
            yield "recommended", self.answer.evidence
        for task in self.tasks:
            yield f"scores {task.name}", task.summary
            yield f"tests {task.name}", task.full
        others = *self.phrases, self.fit_table, *self.data, self.timings, *self.settings
        yield from ((table.title, table) for table in others if table.rows)


def write_report(run: RunContents, path: Location) -> None:
    import jinja2

    from distcomp.web import plots

    contents = Contents(run)
    with plots.styled():
        drawn = {
            "intervals": {
                task.name: plots.intervals(rows)
                for task in contents.tasks
                if (rows := list(filter(verdict.is_headline, task.rows)))
            },
            "ranks": plots.rank_distributions(run),
            "curves": plots.training_curves(contents.fits),
        }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        vars(contents),
        plots=drawn,
        sizes=facts.sizes(run),
        record=run.record,
        level=tables.LEVEL,
        version=version("distcomp"),
    )
    path.write_bytes(_encoded(page))


def write_tables(run: RunContents, folder: Location) -> None:
    """Each table of the report as NAME.csv and NAME.tex."""
    taken: set[str] = set()
    for title, table in Contents(run).named_tables():
        name = re.sub(r"\W+", "-", title.lower())[:60].strip("-")
        while name in taken:  # two tasks' names may differ only in punctuation
            name += "_"
        taken.add(name)
        (folder / f"{name}.csv").write_bytes(_encoded(tables.table_as_csv(table)))
        (folder / f"{name}.tex").write_bytes(_encoded(tables.table_as_latex(table)))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a file's name need not be valid Unicode
