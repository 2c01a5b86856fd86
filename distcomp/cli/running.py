"""Commands that build a run, here or as a batch job."""

import shlex
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from distcomp.cli.options import AsJson, Assignments, Encoding, Workers
from distcomp.cli.output import print_json, print_note, print_table
from distcomp.cluster.warm import warm_up
from distcomp.core.errors import size_text

if TYPE_CHECKING:
    from distcomp.pipeline.runner import Request


def _files(meaning: str) -> Any:
    return typer.Option(metavar="PATH", help=meaning)


Paths = list[str] | None
Output = Annotated[
    str,
    typer.Option("--output", "-o", metavar="RUN", help="The run's folder, or s3://BUCKET/NAME."),
]
ConfigName = Annotated[str | None, typer.Argument(help="A YAML file or a preset's name.")]
Corpus = Annotated[Paths, _files("A file, folder, quoted glob or URL; may be repeated.")]
Vectors = Annotated[Paths, _files("Start from word2vec, GloVe, fastText or DISSECT vectors.")]
Counts = Annotated[Paths, _files("Start from DISSECT counts.")]
Triples = Annotated[Paths, _files("Lines of `word1 word2 phrase`, for vectors or counts.")]
Compounds = Annotated[Paths, _files("Closed compounds: `Apfel Baum Apfelbaum`.")]
Phrases = Annotated[Paths, _files("A list of phrases to count, however rare.")]
Metadata = Annotated[Paths, _files("A table of fields for the documents, by id or file name.")]
Cache = Annotated[str | None, _files("Keep the artefacts here, shared with other runs.")]
Until = Annotated[str | None, typer.Option(metavar="STAGE", help="Stop after this.")]
Performance = Annotated[
    bool, typer.Option("--performance-report", help="Save Dask's as RUN/performance.html.")
]


def _request(given: dict[str, Any]) -> "Request":
    """From the arguments that `run` and `submit` share."""
    from distcomp.pipeline.config_files import parse_assignments
    from distcomp.pipeline.runner import Request
    from distcomp.store.run_folder import RunFolder

    overrides = parse_assignments(given["assignments"] or [])
    for name in (
        "corpus",
        "vectors",
        "counts",
        "triples",
        "compounds",
        "phrases",
        "metadata",
        "cache",
    ):
        if given[name]:
            overrides["phrases.lists" if name == "phrases" else name] = given[name]
    if given["encoding"]:
        overrides["ingest.encoding"] = given["encoding"]
    where = (given[name] for name in ("until", "cluster", "workers", "performance_report"))
    return Request(given["config"], overrides, RunFolder(given["output"]), *where)


def run(
    output: Output,
    config: ConfigName = None,
    corpus: Corpus = None,
    vectors: Vectors = None,
    counts: Counts = None,
    triples: Triples = None,
    compounds: Compounds = None,
    phrases: Phrases = None,
    metadata: Metadata = None,
    encoding: Encoding = None,
    assignments: Assignments = None,
    cache: Cache = None,
    until: Until = None,
    cluster: Annotated[
        str,
        typer.Option(
            metavar="PROFILE",
            help="local, inline (no workers), slurm, pbs, sge, lsf, a profile's file, "
            "or a Dask scheduler's address.",
        ),
    ] = "local",
    workers: Workers = None,
    performance_report: Performance = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be built, why, and its size.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Count, reduce, train and evaluate. Repeating the command resumes it.

    With neither CONFIG nor a corpus, it starts from the settings that RUN was last given.
    """
    given = dict(locals())
    if cluster == "local" and not dry_run:
        warm_up("distcomp.pipeline.preload")
    request = _request(given)
    if dry_run:
        from distcomp.pipeline.forecast import forecast

        (print_json if as_json else _print_forecast)(forecast(request))
        return
    from distcomp.api import build
    from distcomp.cli.results_table import print_results
    from distcomp.query.run import Run

    with _stopping_tidily():
        build(request)
    if "evaluate" in request.stages:
        (print_json if as_json else print_results)((built := Run(output)).result_rows())
        if built.settings["corpus"] and not built.contents.built("slots"):
            sys.stdout.flush()
            print_note("For vectors that know grammar, above all of verbs: distcomp run best")


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """Like Ctrl-C, a cancelled job or a closed terminal should take the workers along."""
    received: list[int] = [signal.SIGINT]
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # `timeout` passes the same one on
        received.append(number)
        raise KeyboardInterrupt

    before = {
        number: signal.signal(number, stop)
        for number in endings
        if threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    except KeyboardInterrupt:
        print_note("Stopped. Finished work is kept; repeat the command to go on.")
        raise typer.Exit(128 + received[-1]) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _print_forecast(found: dict[str, Any]) -> None:
    rows = [
        (
            row["stage"],
            "would build {build:,} of {of:,}".format(**row) if row["build"] else "up to date",
            row["why"],
            *(size_text(row[key]) if row["build"] else "" for key in ("disk", "memory")),
        )
        for row in found["stages"]
    ]
    print_table(("stage", "artefacts", "why", "disk", "memory"), rows, left=3)
    warnings = []
    if any(row["build"] for row in found["stages"]):
        shape, free, own = found["shape"], found["free_disk"], found["worker_memory"]
        print("\nEstimates, which may be off by a factor of two:")
        if shape["tokens"]:
            print("  {tokens:,} tokens, {words:,} words by {contexts:,} contexts".format(**shape))
        print(
            f"  disk: {size_text(found['disk'])}, and {size_text(found['peak_disk'])} at the peak"
            + (f"; {size_text(free)} is free" if free is not None else "")
        )
        has = f", which has {size_text(own)}" if own else ""
        print(f"  memory: {size_text(found['memory'])} for each worker{has}")
        if free is not None and free < found["peak_disk"]:
            warnings.append("warning: the disk may be too small")
        if own and own < found["memory"]:
            warnings.append("warning: the workers may have too little memory")
    for note in found["notes"] + warnings:
        print_note(note)


def submit(
    output: Output,
    cluster: Annotated[
        str,
        typer.Option(
            metavar="PROFILE", help="slurm, pbs, sge, lsf, kubernetes, or a profile's file."
        ),
    ],
    config: ConfigName = None,
    corpus: Corpus = None,
    vectors: Vectors = None,
    counts: Counts = None,
    triples: Triples = None,
    compounds: Compounds = None,
    phrases: Phrases = None,
    metadata: Metadata = None,
    encoding: Encoding = None,
    assignments: Assignments = None,
    cache: Cache = None,
    until: Until = None,
    workers: Workers = None,
    performance_report: Performance = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the scripts.")] = False,
    as_json: AsJson = False,
) -> None:
    """Do what `run` does as a batch job, which outlives the terminal.

    Change the profile with --set cluster.KEY=VALUE, such as cluster.workers.queue=short.
    """
    request = _request(locals())
    from distcomp.pipeline.submission import submit

    job = submit(request, dry_run)
    for note in job["notes"]:
        print_note(note)
    if as_json:
        print_json(job)
    elif dry_run:
        for name, text in job["scripts"].items():
            print(f"# ---- {name}\n{text.rstrip()}\n")
    else:
        status, dashboard = f"distcomp status {shlex.quote(output)}", job["dashboard"]
        if job["kind"] == "kubernetes":
            dashboard = f"{dashboard}   # then open the address in the log"
        else:
            dashboard = f"{dashboard} on the job's node; once it runs, `status` gives the way there"
        print(f"job:       {job['id']}\nlog:       {job['log']}\nprogress:  {status}")
        print(f"dashboard: {dashboard}\ncancel:    {job['cancel']}")
