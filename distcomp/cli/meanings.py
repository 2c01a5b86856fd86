"""Commands that ask what a word or a phrase means."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from distcomp.cli.options import AsJson, HowMany, ModelName, RelationName, RunOrBundle, SpaceName
from distcomp.cli.output import print_json, print_note, print_table, printable

if TYPE_CHECKING:
    from distcomp.query.embedder import Embedder

Text = Annotated[str, typer.Argument(metavar="TEXT", help='A word or a phrase: "Purple cars".')]


def _embedder(path: str, model: str | None, space: str | None, relation: str | None) -> "Embedder":
    from distcomp.query.contents import RunContents
    from distcomp.query.embedder import Embedder

    return Embedder(RunContents(path), model, space, relation)


def neighbours(
    path: RunOrBundle,
    text: Text,
    space: SpaceName = None,
    model: ModelName = None,
    relation: RelationName = None,
    among: Annotated[
        str | None, typer.Option(help="words, phrases or all. By default, all for a phrase.")
    ] = None,
    k: HowMany = 10,
    as_json: AsJson = False,
) -> None:
    """List what is nearest to a word or a phrase."""
    embedder = _embedder(path, model, space, relation)
    kind: Any = among  # the space checks it
    found = embedder.neighbours(text, k, kind)
    print_note(*embedder.read(text).notes)
    if as_json:
        print_json([neighbour._asdict() for neighbour in found])
    else:
        print_table(("neighbour", "cosine"), [(key, f"{cosine:.3f}") for key, cosine in found])


def similarity(
    path: RunOrBundle,
    first: Text,
    second: Text,
    space: SpaceName = None,
    model: ModelName = None,
    relation: RelationName = None,
    as_json: AsJson = False,
) -> None:
    """Print the cosine of two words or phrases."""
    embedder = _embedder(path, model, space, relation)
    cosine = embedder.similarity(first, second)
    notes = [f"{text}: {note}" for text in (first, second) for note in embedder.read(text).notes]
    print_note(*notes)
    if as_json:
        print_json({"first": first, "second": second, "similarity": cosine, "notes": notes})
    else:
        print(f"{cosine:.3f}")


def explain(
    path: RunOrBundle,
    text: Text,
    model: ModelName = None,
    relation: RelationName = None,
    k: HowMany = 8,
    as_json: AsJson = False,
) -> None:
    """Show the NNSE dimensions of a word or phrase, and what composing added or removed."""
    from distcomp.query.contents import RunContents
    from distcomp.query.dimensions import explain

    found = explain(RunContents(path), text, k, model, relation)
    print_note(*found.notes)
    if as_json:
        print_json(found.as_json())
        return
    rows = [
        (str(number), ", ".join(words), *(f"{w:.2f}" if abs(w) >= 0.005 else "" for w in weights))
        for number, words, weights in found.dimensions
    ]
    print_table(("dimension", "top words", *found.columns), rows, left=2)
    names = {
        each.number: f"{each.number} ({', '.join(each.words[:3])})" for each in found.dimensions
    }
    if changes := found.changes():
        print()
    for title, numbers in changes.items():
        print(printable(f"{title}: {'; '.join(names[n] for n in numbers) or 'nothing'}"))
