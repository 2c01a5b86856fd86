"""Commands that take vectors and models out of a run."""

from typing import Annotated

import typer

from distcomp.cli.options import RunOrBundle
from distcomp.cli.output import print_note
from distcomp.core.errors import size_text


def export(
    path: RunOrBundle,
    what: Annotated[
        str, typer.Argument(help="One of the run's spaces, such as svd; counts; ppmi; or phrases.")
    ],
    file_format: Annotated[
        str, typer.Option("--format", help="word2vec, word2vec-binary, dissect, parquet or zarr.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="PATH", help="Where to write.")],
    space: Annotated[str | None, typer.Option(help="The space to take phrases from.")] = None,
    with_phrases: Annotated[
        bool, typer.Option("--with-phrases", help="Add the observed phrases to the words.")
    ] = False,
) -> None:
    """Write a space, or the observed phrases, for other tools."""
    from distcomp.query.run import Run

    for file in Run(path).export(what, file_format, output, space=space, with_phrases=with_phrases):
        print(file)


def bundle(
    path: RunOrBundle,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The zip to write.")
    ],
    space: Annotated[
        list[str] | None, typer.Option(help="May be repeated. By default, the recommended one.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="May be repeated. By default, all.")
    ] = None,
    examples: Annotated[
        bool, typer.Option("--examples", help="Keep the example sentences, which quote the corpus.")
    ] = False,
) -> None:
    """Save a space with its models as one file, which any question takes in place of RUN."""
    from distcomp.query.run import Run
    from distcomp.store.location import Location

    Run(path).bundle(output, spaces=space or (), models=model or (), examples=examples)
    print(output)
    if not (place := Location.given(output)).is_remote:
        print_note(size_text(place.path.stat().st_size))
