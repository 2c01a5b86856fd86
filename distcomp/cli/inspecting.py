"""The command that says what a corpus holds."""

from typing import Annotated

import typer

from distcomp.cli.options import AsJson, Assignments, Encoding, Workers
from distcomp.cli.output import print_json, print_note, print_table
from distcomp.core.errors import plural


def inspect(
    corpus: Annotated[
        list[str] | None, typer.Argument(help="Files, folders, globs or URLs.")
    ] = None,
    config: Annotated[str | None, typer.Option(help="A YAML file or a preset's name.")] = None,
    encoding: Encoding = None,
    assignments: Assignments = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Show a corpus's format, its size and its commonest phrases."""
    from distcomp.pipeline.config_files import parse_assignments
    from distcomp.pipeline.inspection import inspect as inspect_corpus

    overrides = parse_assignments(assignments or []) | ({"corpus": corpus} if corpus else {})
    if encoding:
        overrides["ingest.encoding"] = encoding
    found = inspect_corpus(config, overrides, workers)
    if as_json:
        print_json(found)
    else:
        for kind, files in found["formats"].items():
            print(f"{plural(files, 'file')} of {kind}")
        sizes = f"{plural(found['tokens'], 'token')} in {plural(found['sentences'], 'sentence')}"
        print(f"{sizes}; {found['skipped']:,} skipped; language {found['language'] or 'unknown'}\n")
        rows = [
            (name, f"{count:,}", ", ".join(p["key"] for p in found["commonest"][name][:5]))
            for name, count in found["relations"].items()
        ]
        print_table(("relation", "occurrences", "commonest"), rows, left=3)
    print_note(*found["notes"])
