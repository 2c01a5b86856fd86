"""The command that writes a run's report."""

import os
from typing import Annotated

import typer

from distcomp.cli.options import RunPath
from distcomp.core.errors import InputError


def report(
    path: RunPath,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, RUN/report.html."),
    ] = None,
    tables: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Also write every table there, as CSV and LaTeX."),
    ] = None,
) -> None:
    """Write one self-contained HTML file: which model to use, and the evidence."""
    from distcomp.query.contents import RunContents
    from distcomp.store.location import Location
    from distcomp.web.report import write_report, write_tables

    run = RunContents(path)
    if run.bundle:
        raise InputError(f"{path} is a bundle, and a report needs the run. See `distcomp results`.")
    shown = output or os.path.join(path, run.folder.report.name)
    place = Location(os.path.expanduser(shown))
    if not place.is_remote and place.path.is_dir():
        raise InputError(f"{shown} is a folder. Name a file, such as {place.path / 'report.html'}.")
    write_report(run, place)
    if tables:
        write_tables(run, Location(os.path.expanduser(tables)))
    print(shown)
