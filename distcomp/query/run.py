"""A run, opened for questions. It needs no cluster, and maps its vectors into memory."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from distcomp.composition.protocol import Model
from distcomp.core.arrays import Array, Matrix
from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.phrase import Phrase
from distcomp.core.space import Among, Neighbour, Space
from distcomp.core.tree import Branch
from distcomp.query.contents import RESULT_COLUMNS, RunContents
from distcomp.query.dimensions import Explanation, explain
from distcomp.query.embedder import Embedder
from distcomp.query.idioms import Idiom, Idioms
from distcomp.query.search import Listing, Match
from distcomp.store.location import Location
from distcomp.text.reader import Interpretation

if TYPE_CHECKING:
    import pandas


class Run:
    """What `distcomp.run` and `distcomp.open` return."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._run = RunContents(path)
        self._folder, self._record, self._artefacts = (
            self._run.folder,
            self._run.record,
            self._run.artefacts,
        )

    def __repr__(self) -> str:
        return f"<Run {self._folder.shown}>"

    @property
    def path(self) -> Path:
        """For a run on a disk, or a bundle."""
        return self._run.bundle or self._folder.root.path

    @property
    def url(self) -> str:
        """Its absolute path, or its address in S3."""
        return str(self._run.bundle or self._folder.root.url)

    @property
    def settings(self) -> dict[str, Any]:
        """The whole configuration, defaults included."""
        return dict(self._record["settings"])

    @property
    def warnings(self) -> list[str]:
        """Tasks that could not be scored, and fits that failed."""
        failures = self._record["failures"].items()
        return [
            *self._record["warnings"],
            *(f"{name.partition('/')[2]} failed: {why}" for name, why in failures),
        ]

    def space(self, name: str | None = None) -> Space:
        """A space by name: by default the recommended one. `counts` and `ppmi` are sparse."""
        return self._run.space(name)

    def model(
        self, name: str | None = None, relation: str = "AN", space: str | None = None
    ) -> Model:
        """The model that was fitted for one relation."""
        composer = self._run.find_composer(name, space)
        if (model := composer.model(self._run.find_relation(relation))) is None:
            raise InputError(f"{name} has no fit for {relation}: there were too few such phrases.")
        return model

    def training_set(self, name: str | None = None) -> "pandas.DataFrame":
        """The relation, dependent, head and split of each phrase; by default of the first set."""
        from distcomp.store.tables import read_table

        names = [n.removeprefix("training/") for n in self._artefacts if n.startswith("training/")]
        if (name := name or names[0]) not in names:
            raise InputError(f"there is no training set {name!r}. {suggest(name, names)}")
        table = read_table(self._run.finished(f"training/{name}") / "phrases.parquet")
        return table.drop_columns("row").to_pandas()

    def read(
        self, text: str, *, relation: str | None = None, space: str | None = None
    ) -> Interpretation:
        """The `tree` of lemmas that a text is taken for, and `notes` on what was assumed."""
        return Embedder(self._run, "add", space, relation).read(text)

    def interpret(self, text: str, relation: str | None = None, space: str | None = None) -> Phrase:
        """The outermost relation of a phrase, with the head word of each side."""
        if not isinstance(tree := self.read(text, relation=relation, space=space).tree, Branch):
            raise InputError(f"{excerpt(text)} is one word, not a phrase such as 'purple car'.")
        return tree.phrase

    def compose(
        self,
        text: str,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
    ) -> Array:
        """The vector of a word or a phrase, as people type it: "Purple cars", "fought a war"."""
        return _heeded(Embedder(self._run, model, space, relation), text).vector(text)

    def neighbours(
        self,
        text: str,
        k: int = 10,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
        among: Among | None = None,
    ) -> list[Neighbour]:
        """The words nearest to a word, or the words and observed phrases nearest to a phrase."""
        return _heeded(Embedder(self._run, model, space, relation), text).neighbours(text, k, among)

    def similarity(
        self,
        first: str,
        second: str,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
    ) -> float:
        """The cosine of two words or phrases."""
        embedder = _heeded(Embedder(self._run, model, space, relation), first, second)
        return embedder.similarity(first, second)

    def embed(
        self, items: Iterable[str], *, model: str | None = None, space: str | None = None
    ) -> Matrix:
        """A row for each text. Unknown words are passed over; with none known, the row is 0."""
        listing = Listing(Embedder(self._run, model, space, for_list=True), items)
        vectors = listing.vectors()
        _warn(listing.notes)
        return vectors

    def search(
        self,
        query: str,
        items: Iterable[str],
        k: int = 10,
        *,
        model: str | None = None,
        space: str | None = None,
    ) -> list[Match]:
        """The k items that are nearest to the query in meaning."""
        embedder = _heeded(Embedder(self._run, model, space, for_list=True), query)
        found = (listing := Listing(embedder, items)).search(query, k)
        _warn(listing.notes)
        return found

    def idioms(
        self,
        k: int = 50,
        *,
        relation: str | None = None,
        min_count: int | None = None,
        word: str | None = None,
        model: str | None = None,
        space: str | None = None,
    ) -> list[Idiom]:
        """The phrases that are furthest from the sum of their words, for their frequency."""
        return Idioms(self._run, model, space).top(k, relation, min_count, word)

    def evaluate_idioms(
        self,
        task: str | os.PathLike[str] = "reddy2011",
        *,
        model: str | None = None,
        space: str | None = None,
    ) -> "pandas.DataFrame":
        """Score `idioms` against ratings of how literal phrases are, beside two baselines."""
        import pandas

        from distcomp.query.idiom_scores import score_idioms

        rows, notes = score_idioms(self._run, os.fspath(task), model, space)
        _warn(notes)
        return pandas.DataFrame(rows)

    def explain(
        self, text: str, k: int = 8, *, model: str | None = None, relation: str | None = None
    ) -> Explanation:
        """The k strongest NNSE dimensions of a word or phrase, and those that composing changed."""
        return explain(self._run, text, k, model, relation)

    def bundle(
        self,
        path: str | os.PathLike[str],
        *,
        spaces: Sequence[str] = (),
        models: Sequence[str] = (),
        examples: bool = False,
    ) -> None:
        """Save spaces with their models in one file, which `distcomp.open` reads."""
        from distcomp.query.bundle import bundle

        spaces, models = (
            [names] if isinstance(names, str) else names for names in (spaces, models)
        )
        bundle(self._run, Location.given(path), spaces, models, examples)

    def result_rows(self) -> list[dict[str, Any]]:
        """The rows of `distcomp results --json`."""
        return self._run.rows()

    def results(self) -> "pandas.DataFrame":
        """A row for each task, subset, metric and model. Model `default` is the recommended one."""
        return _frame(self.result_rows())

    def evaluate(
        self, task: str | os.PathLike[str], kind: str | None = None, *, encoder: str | None = None
    ) -> "pandas.DataFrame":
        """Score on a published task, or on a file of some `kind`, without training again."""
        from distcomp.query.scoring import evaluate

        rows, notes = evaluate(self._run, os.fspath(task), kind, encoder)
        _warn(notes)
        return _frame(rows)

    def export(
        self,
        what: str,
        format: str,
        path: str | os.PathLike[str],
        *,
        space: str | None = None,
        with_phrases: bool = False,
    ) -> list[Path]:
        """Write a space's words, or the `phrases` of `space`, and return the files."""
        from distcomp.query.export import export

        words = what != "phrases"
        if words and space not in (None, what):
            raise InputError(f"{what} is a space already. A space is chosen only for phrases.")
        stored, contexts = (
            self._run.stored(what if words else space),
            self._artefacts.get("contexts"),
        )
        return export(stored, contexts, format, Path(path), words, with_phrases or not words)


def _heeded(embedder: Embedder, *texts: str) -> Embedder:
    """Python shows no notes, so it warns where a part of the meaning is missing."""
    for text in texts:
        if words := embedder.read(text).passed_over:
            listed = ", ".join(map(excerpt, words))
            warnings.warn(f"found no use for {listed} in {excerpt(text)}", stacklevel=3)
    return embedder


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=list(RESULT_COLUMNS)).astype({"value": np.float64})
