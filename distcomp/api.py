"""The Python entry points."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from distcomp.files.output import Output
from distcomp.query.contents import RunContents
from distcomp.query.meaning.search import texts_of
from distcomp.query.run import Run
from distcomp.store.location import Location
from distcomp.store.run_folder import RunFolder

if TYPE_CHECKING:
    from distcomp.pipeline.runner import Request
    from distcomp.query.scores.between_runs import Comparison
    from distcomp.web.explorer.server import Explorer


def run(
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    *,
    output: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    until: str | None = None,
    cluster: Any = None,
    workers: int | None = None,
    quiet: bool = False,
    performance_report: bool = False,
    **sections: Any,
) -> Run:
    """Build whatever `output` lacks, as `distcomp run` does, and open it.

    `config` is a YAML file, a preset's name or a mapping. `settings` overrides it, with dotted or
    nested keys. Any top-level key is also an argument: `corpus="wiki/"`, `models=["add"]`.
    `cluster` is a profile's name, file or mapping, a scheduler's address, or a Dask client or
    cluster. Settings that start with `cluster.` change the profile.
    """
    from distcomp.pipeline.runner import Request

    overrides, folder = {**(settings or {}), **sections}, RunFolder(output)
    build(Request(config, overrides, folder, until, cluster, workers, performance_report), quiet)
    return Run(output)


def build(request: "Request", quiet: bool = False) -> None:
    """The pipeline, with the report at its end."""
    from distcomp.pipeline.runner import execute

    def write_report(place: Location) -> None:
        from distcomp.web.report.run_page import write_report

        write_report(RunContents(request.folder.shown), Output(place.url))

    execute(request, write_report, quiet)


def compare(*runs: Run | str | os.PathLike[str], model: str | None = None) -> "Comparison":
    """The `settings` that differ, and each later run's paired `scores` against the first."""
    from distcomp.query.scores import between_runs

    opened = (run if isinstance(run, Run) else Run(run) for run in runs)
    return between_runs.compare([run.contents for run in opened], model)


def explore(
    run: Run | str | os.PathLike[str],
    *,
    items: Iterable[str] = (),
    host: str = "127.0.0.1",
    port: int | None = None,
) -> "Explorer":
    """Serve the explorer at the result's `url`, until its `close()` or this process's end.

    The address holds a secret, without which nothing is served. On JupyterHub, open `hub_url`.
    """
    from distcomp.text.texts import words_of
    from distcomp.web.explorer.routes import Routes
    from distcomp.web.explorer.server import Explorer

    opened = Run(run.url if isinstance(run, Run) else run)
    return Explorer(Routes(opened, list(map(words_of, texts_of(items)))), host, port)


def open(path: str | os.PathLike[str]) -> Run:  # noqa: A001
    """Open a run or a bundle. This starts no cluster, and reads vectors only as they are needed."""
    return Run(path)
