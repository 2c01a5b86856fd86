"""A run, opened for questions. It needs no cluster, and maps its vectors into memory."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from distcomp.composition.context.models import CONTEXT
from distcomp.composition.protocol import Model
from distcomp.core.arrays import Array, Matrix
from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.phrase import Phrase
from distcomp.core.similarities import similarity
from distcomp.core.space import Among, Neighbour, Space
from distcomp.grammar.tree import Branch
from distcomp.query.answer import Answer, Arguments, Value, question
from distcomp.query.contents import RESULT_COLUMNS, RunContents
from distcomp.query.contrast_questions import ContrastQuestions
from distcomp.query.corpus_questions import CorpusQuestions
from distcomp.query.meaning.dimensions import Explanation, explain
from distcomp.query.meaning.embedder import Embedder
from distcomp.query.meaning.search import Listing, Match
from distcomp.query.meaning.slot_questions import Plausible, Substitute, plausible, substitutes
from distcomp.query.meaning.word_in_text import (
    is_use_vector,
    use_neighbours,
    use_similarity,
    use_vector,
)
from distcomp.text.readings import Interpretation
from distcomp.text.texts import Text, words_of

if TYPE_CHECKING:
    import pandas


class Run(CorpusQuestions, ContrastQuestions):
    """What `distcomp.run` and `distcomp.open` return."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.contents = RunContents(path)

    def __repr__(self) -> str:
        return f"<Run {self.contents.folder.shown}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Only its place travels, so a worker must see the same folder."""
        return Run, (self.url,)

    @property
    def path(self) -> Path:
        """For a run on a disk, or a bundle."""
        return self.contents.bundle or self.contents.folder.root.path

    @property
    def url(self) -> str:
        """Its absolute path, or its address in S3."""
        return str(self.contents.bundle or self.contents.folder.root.url)

    @property
    def settings(self) -> dict[str, Any]:
        """The whole configuration, defaults included."""
        return dict(self.contents.record.settings)

    @property
    def warnings(self) -> list[str]:
        """Tasks that could not be scored, and fits that failed."""
        failures = self.contents.record.failures.items()
        return [
            *self.contents.record.warnings,
            *(f"{name.partition('/')[2]} failed: {why}" for name, why in failures),
        ]

    def ask(
        self, method: Callable[Arguments, Value], *args: Arguments.args, **options: Arguments.kwargs
    ) -> Answer[Value]:
        """A method's `value` with its `notes`: `run.ask(run.neighbours, "red cars", k=3)`."""
        whole = getattr(method, "__wrapped__", None)
        return whole(self, *args, **options) if whole else Answer(method(*args, **options))

    def space(self, name: str | None = None) -> Space:
        """A space by name: by default the recommended one. `counts` and `ppmi` are sparse."""
        return self.contents.space(name)

    def model(
        self, name: str | None = None, relation: str = "AN", space: str | None = None
    ) -> Model:
        """The model that was fitted for one relation."""
        composer = self.contents.find_composer(name, space)
        if (model := composer.model(self.contents.find_relation(relation))) is None:
            raise InputError(f"{name} has no fit for {relation}: there were too few such phrases.")
        return model

    def training_set(self, name: str | None = None) -> "pandas.DataFrame":
        """The relation, dependent, head and split of each phrase; by default of the first set."""
        from distcomp.store.tables import read_table

        names = [n.partition("/")[2] for n in self.contents.artefacts if n.startswith("training/")]
        if (name := name or names[0]) not in names:
            raise InputError(f"there is no training set {name!r}. {suggest(name, names)}")
        table = read_table(self.contents.finished(f"training/{name}") / "phrases.parquet")
        return table.drop_columns("row").to_pandas()

    def read(
        self,
        text: Text,
        *,
        relation: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Interpretation:
        """The `tree` of lemmas that a text is taken for, and `notes` on what was assumed."""
        return Embedder(self.contents, None, space, relation, parser=parser).read(text)

    def interpret(
        self, text: Text, relation: str | None = None, space: str | None = None
    ) -> Phrase:
        """The outermost relation of a phrase, with the head word of each side."""
        if not isinstance(tree := self.read(text, relation=relation, space=space).tree, Branch):
            raise InputError(
                f"{excerpt(words_of(text))} is one word, not a phrase such as 'purple car'."
            )
        return tree.phrase

    @question
    def compose(
        self,
        text: Text,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
        parser: str | None = None,
        word: str | None = None,
    ) -> Answer[Array]:
        """Give the vector of a word, a phrase or a longer text, as people type it.

        With `word`, it is the vector of that word as it is used in the text. That is longer than
        a word's own, and can be compared only with those of other uses.
        """
        if word is not None:
            embedder = self._for_uses(model, space, relation, parser)
            return embedder.answer(use_vector(embedder, text, word), text, is_whole=False)
        embedder = Embedder(self.contents, model, space, relation, parser=parser)
        return embedder.answer(embedder.space.own(embedder.vector(text)), text)

    def _for_uses(
        self, model: str | None, space: str | None, relation: str | None, parser: str | None
    ) -> Embedder:
        """The recommended model, unless that knows nothing of a word's place."""
        embedder = Embedder(self.contents, model, space, relation, parser)
        if model in (None, "default") and not embedder.composer.takes_every_word:
            return Embedder(self.contents, CONTEXT, space, relation, parser)
        return embedder

    @question
    def neighbours(
        self,
        text: Text | Array,
        k: int = 10,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
        among: Among | None = None,
        measure: str = "cosine",
        parser: str | None = None,
        word: str | None = None,
        pos: str | None = None,
    ) -> Answer[list[Neighbour]]:
        """List the words nearest to a word or a vector; for a phrase, observed phrases too.

        With `word`, they are the words nearest to what that one means in the text. `pos`
        reads a single word as a `noun`, `verb`, `adjective` or `adverb`, and prefers that class.
        """
        if pos and word is not None:
            raise InputError("a word in its text has the class that it is read in. Leave out pos.")
        if pos:
            embedder = Embedder(self.contents, model, space, relation, parser)
            return embedder.neighbours_in_class(cast(Text, text), pos, k, among, measure)
        if word is not None:
            embedder = self._for_uses(model, space, relation, parser)
            nearest = use_neighbours(embedder, cast(Text, text), word, k, among, measure)
            return embedder.answer(nearest, text, is_whole=False)
        embedder = Embedder(self.contents, model, space, relation, parser=parser)
        return embedder.answer(embedder.neighbours(text, k, among, measure), text, is_whole=False)

    @question
    def similarity(
        self,
        first: Text | Array,
        second: Text | Array,
        *,
        model: str | None = None,
        relation: str | None = None,
        space: str | None = None,
        measure: str = "cosine",
        parser: str | None = None,
        word: str | Sequence[str] | None = None,
    ) -> Answer[float]:
        """Compare two words, phrases or longer texts by `cosine`, `dot`, `euclidean` or `lin`.

        With `word`, it compares the uses of that word in the two texts. A pair of words names one
        in each text.
        """
        if word is not None:
            embedder = self._for_uses(model, space, relation, parser)
            texts = cast(Text, first), cast(Text, second)
            likeness = use_similarity(embedder, texts, word, measure)
            return embedder.answer(likeness, *texts, is_whole=False)
        embedder = Embedder(self.contents, model, space, relation, parser=parser)
        if is_use_vector(first, embedder.space) and is_use_vector(second, embedder.space):
            return Answer(similarity(measure, first, second))
        return embedder.answer(embedder.similarity(first, second, measure), first, second)

    @question
    def analogy(
        self,
        a: Text,
        b: Text,
        c: Text,
        k: int = 10,
        *,
        model: str | None = None,
        space: str | None = None,
    ) -> Answer[list[Neighbour]]:
        """a is to b as c is to what? `analogy("man", "king", "woman")`"""
        embedder = Embedder(self.contents, model, space)
        return embedder.answer(embedder.analogy([a, b, c], k), a, b, c, is_whole=False)

    def contexts(self, text: Text, k: int = 20, *, space: str = "ppmi") -> "pandas.Series[float]":
        """The strongest contexts of a word or an observed phrase, in `ppmi` or `counts`."""
        import pandas

        embedder = Embedder(self.contents, "obs", space)
        if embedder.space.contexts is None:
            raise InputError(f"the dimensions of {space} are no contexts. Use ppmi or counts.")
        found = pandas.Series(embedder.vector(text), embedder.space.contexts, name=words_of(text))
        return found[found > 0].nlargest(k)

    @question
    def substitutes(
        self,
        text: Text,
        word: str,
        k: int = 10,
        *,
        relation: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Answer[list[Substitute]]:
        """What could stand for one word of a phrase: `substitutes("hold a meeting", "hold")`."""
        return substitutes(self.contents, text, word, k, space, relation, parser)

    @question
    def plausibility(
        self,
        *texts: Text | Iterable[Text],
        relation: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Answer[list[Plausible]]:
        """How natural each phrase is, and how often the corpus has it."""
        return plausible(self.contents, texts, space, relation, parser)

    def listing(
        self,
        items: Iterable[Text],
        *,
        model: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Listing:
        """A list to `search`. After its `keep()`, it is embedded only once for many queries."""
        return Listing(Embedder(self.contents, model, space, parser=parser), items)

    @question
    def embed(
        self,
        items: Iterable[Text],
        *,
        model: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Answer[Matrix]:
        """A row for each text. That of a missing text, or of one with no known word, is 0."""
        vectors = (
            listing := self.listing(items, model=model, space=space, parser=parser)
        ).vectors()
        return Answer(vectors, listing.notes, listing.notes)

    @question
    def search(
        self,
        query: Text,
        items: Iterable[Text] | Listing,
        k: int = 10,
        *,
        model: str | None = None,
        space: str | None = None,
        parser: str | None = None,
    ) -> Answer[list[Match]]:
        """The k items that are nearest to the query in meaning."""
        if not isinstance(items, Listing):
            items = self.listing(items, model=model, space=space, parser=parser)
        return items.search(query, k)

    def explain(
        self,
        text: Text,
        k: int = 8,
        *,
        model: str | None = None,
        relation: str | None = None,
        parser: str | None = None,
    ) -> Explanation:
        """The k strongest NNSE dimensions of a word or phrase, and those that composing changed."""
        return explain(self.contents, text, k, model, relation, parser)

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
        bundle(self.contents, self.contents.output(path), spaces, models, examples)

    def result_rows(self) -> list[dict[str, Any]]:
        """The rows of `distcomp results --json`."""
        return self.contents.rows()

    def results(self) -> "pandas.DataFrame":
        """A row for each task, subset, metric and model. Model `default` is the recommended one."""
        return _frame(self.result_rows())

    def grid(self) -> "pandas.DataFrame":
        """A row for each point of each model's grid and each relation, with what it scored."""
        import pandas

        from distcomp.query.scores.grids import grid_rows

        return pandas.DataFrame(list(grid_rows(self.contents)))

    @question
    def evaluate(
        self,
        task: str | os.PathLike[str],
        kind: str | None = None,
        *,
        encoder: str | None = None,
        train: str | os.PathLike[str] | None = None,
        parser: str | None = None,
    ) -> Answer["pandas.DataFrame"]:
        """Score on a published task, or on a file, without training again."""
        from distcomp.query.scores.scoring import evaluate

        rows, notes = evaluate(
            self.contents,
            os.fspath(task),
            kind,
            encoder,
            os.fspath(train) if train else None,
            parser,
        )
        return Answer(_frame(rows), notes, notes, rows)

    def export(
        self,
        what: str,
        format: str,
        path: str | os.PathLike[str],
        *,
        space: str | None = None,
        with_phrases: bool = False,
    ) -> list[Any]:
        """Write a space's words, or the `phrases` of `space`, and return the files."""
        from distcomp.query.export import export

        words = what != "phrases"
        if words and space not in (None, what):
            raise InputError(f"{what} is a space already. A space is chosen only for phrases.")
        stored = self.contents.stored(what if words else space)
        output = self.contents.output(path)
        written = export(stored, format, output, words, with_phrases or not words)
        return [file.name if "://" in file.name else Path(file.name) for file in written]


def _frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=list(RESULT_COLUMNS)).astype({"value": np.float64})
