"""A run, opened for questions. It needs no cluster, and maps its vectors into memory."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.composition.protocol import Model
from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, suggest
from distcomp.core.phrase import Phrase, typed_text
from distcomp.core.space import Among, Neighbour, Space
from distcomp.query.interpret import interpret
from distcomp.query.opened import RESULT_COLUMNS, OpenedRun

if TYPE_CHECKING:
    import pandas


class Run:
    """What `distcomp.run` and `distcomp.open` return."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._run = OpenedRun(path)
        self._folder, self._record, self._artefacts = (
            self._run.folder,
            self._run.record,
            self._run.artefacts,
        )

    def __repr__(self) -> str:
        return f"<Run {self._folder.shown}>"

    @property
    def path(self) -> Path:
        """For a run on a disk."""
        return self._folder.root.path

    @property
    def url(self) -> str:
        """Its absolute path, or its address in S3."""
        return self._folder.root.url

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
        composer = self._composer(name, space)
        if (model := composer.model(self._relation(relation))) is None:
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

    def interpret(self, text: str, relation: str | None = None, space: str | None = None) -> Phrase:
        """The relation, dependent and head that two lemmas are taken for."""
        in_use = list(self._record["relations_in_use"])
        choices = [self._relation(relation)] if relation else in_use
        return interpret(text, self.space(space), choices)

    def compose(
        self,
        text: str,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
    ) -> Array:
        """The vector of two lemmas as people type them ("purple car", "fight war"), or of one."""
        composer = self._composer(model, space)
        if len(text.split()) == 1:
            return composer.space[text.strip()]
        phrase = self.interpret(text, relation, composer.space.name)
        if not composer.covers([phrase])[0]:
            raise InputError(
                f"{composer.prototype.name} abstains from {text!r} ({phrase.relation}): the corpus "
                "did not give it what it needs. Try the model add, which composes any phrase."
            )
        vector: Array = composer.compose([phrase])[0]
        return vector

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
        if text.strip() in self.space(space) or len(text.split()) == 1:
            if model:
                self._composer(model, space)
            return self.space(space).neighbours(text.strip(), k, among or "words")
        if not (composer := self._composer(model, space)).prototype.in_word_space:
            raise InputError(
                f"{model} gives phrases of another size than words, so they have no neighbours."
            )
        found = composer.space
        vector = self.compose(text, model=model, relation=relation, space=found.name)
        itself = typed_text(self.interpret(text, relation, found.name), found.relations)
        return found.neighbours(vector, k, among or "all", without=[itself])

    def result_rows(self) -> list[dict[str, Any]]:
        """The rows of `distcomp results --json`."""
        return self._run.rows()

    def results(self) -> "pandas.DataFrame":
        """A row for each task, subset, metric and model. Model `default` is the recommended one."""
        return _frame(self.result_rows())

    def evaluate(self, task: str | os.PathLike[str], kind: str | None = None) -> "pandas.DataFrame":
        """Score on a published task, or on a file of some `kind`, without training again."""
        from distcomp.query.scoring import evaluate

        rows, notes = evaluate(self._run, os.fspath(task), kind)
        for note in notes:
            warnings.warn(note, stacklevel=2)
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

    def _relation(self, name: str) -> str:
        known = {known.lower(): known for known in self._run.relations}
        if name not in self._run.relations and name.lower() not in known:
            choices = self._record["relations_in_use"]
            raise InputError(f"unknown relation {name!r}. {suggest(name, choices)}")
        return name if name in self._run.relations else known[name.lower()]

    def _composer(self, label: str | None, space: str | None) -> Composer:
        variants, default = self._record["variants"], self._record["default"]
        space = self._run.stored(space).name
        if label in (None, "default"):
            recommended = "add" if default is None else variants[default]["label"]
            there = any((v["label"], v["space"]) == (recommended, space) for v in variants)
            label = recommended if there else "add"
        matching = [n for n, v in enumerate(variants) if (v["label"], v["space"]) == (label, space)]
        if not matching:
            return self._run.untrained(str(label), space)
        return self._run.composer(default if default in matching else matching[0])


def _frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=list(RESULT_COLUMNS)).astype({"value": np.float64})
