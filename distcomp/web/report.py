"""A run's report: one HTML file that needs no network, and its tables as files."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from distcomp.core.errors import InputError
from distcomp.files.output import Output
from distcomp.query.contents import RunContents
from distcomp.results import tables
from distcomp.results.tables import Row, Table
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
        self.phrases = facts.extreme_phrases(run)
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


def write_report(run: RunContents, output: Output, table_folder: Output | None = None) -> None:
    import jinja2

    from distcomp.web import plots

    if run.bundle:
        raise InputError(
            f"{run.folder.shown} is a bundle, and a report needs the run. See `distcomp results`."
        )
    output, contents = output.checked(), Contents(run)
    if table_folder:
        write_tables(contents, table_folder)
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
    output.write_text(page)


def write_tables(contents: Contents, folder: Output) -> None:
    """Each table of the report as NAME.csv and NAME.tex."""
    named: dict[str, Table] = {}
    for title, table in contents.named_tables():
        name = re.sub(r"\W+", "-", title.lower())[:60].strip("-")
        while name in named:  # two tasks' names may differ only in punctuation
            name += "_"
        named[name] = table
    forms = {"csv": tables.table_as_csv, "tex": tables.table_as_latex}
    texts = {
        folder.beside(f"{folder.name}/{name}.{ending}"): form(table)
        for name, table in named.items()
        for ending, form in forms.items()
    }
    for file, text in texts.items():
        file.write_text(text)
