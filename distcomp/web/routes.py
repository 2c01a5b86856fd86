"""What the explorer's page asks of a run."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from distcomp.core.errors import InputError
from distcomp.query import dimensions
from distcomp.query.comparing import compare
from distcomp.query.contents import RunContents
from distcomp.query.embedder import Embedder
from distcomp.query.idioms import Idioms
from distcomp.query.search import Listing

Json = dict[str, Any]
_SUGGESTED = 6


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = ""
    other: str = ""
    space: str | None = None
    model: str | None = None
    models: Annotated[list[str], Field(max_length=100)] = []
    relation: str | None = None
    k: Annotated[int, Field(ge=1, le=20_000)] = 10
    items: str = ""  # one on each line; by default, the list that the command was given


class Routes:
    def __init__(self, run: RunContents, items: Sequence[str]) -> None:
        self._run, self._items = run, items
        self._idioms = cache(lambda space: Idioms(run, None, space))
        self._listing = lru_cache(2)(self._embed)
        self._about = self._describe()  # so that an unfinished run is refused at the start
        self.routes: dict[str, Callable[[Question], Json]] = {
            "run": lambda _: self._about,
            "neighbours": self.neighbours,
            "similarity": self.similarity,
            "idioms": self.idioms,
            "dimensions": self.dimensions,
            "search": self.search,
        }

    def _describe(self) -> Json:
        run, space = self._run, self._run.space()
        observed, spaces = space.observed, {}
        for name in dict.fromkeys([space.name, *run.record["spaces"]]):
            usable = [label for label in run.labels(name) if run.composes(label, name)]
            models = list(dict.fromkeys([run.default_label(name), "add", *usable]))
            sound = [label for label in models if not self._caveat(label, name)]
            shown = sound[:2] + sound[2:][-1:]  # the last is usually the least like addition
            spaces[name] = {"models": models, "shown": shown, "searcher": run.list_label(name)}
        firsts: dict[str, str] = {}
        for row, phrase in enumerate(observed.phrases[:2_000]):
            firsts.setdefault(phrase.relation, space.phrase_text(row))
        return {
            "name": PurePath(run.bundle or run.folder.root.url).name,
            "words": len(space),
            "phrases": len(observed.phrases),
            "spaces": spaces,
            "relations": run.record["relations_in_use"],
            "suggestions": list(firsts.values()) or space.vocabulary.keys[:_SUGGESTED],
            "items": len(self._items),
        }

    def _caveat(self, label: str, space: str) -> str | None:
        composer = self._run.find_composer(label, space)
        return composer.prototype.caveat(composer.space)

    def neighbours(self, asked: Question) -> Json:
        return compare(
            self._run, asked.text, asked.models, asked.space, asked.relation, min(asked.k, 50)
        )

    def similarity(self, asked: Question) -> Json:
        embedder = Embedder(self._run, asked.model, asked.space, asked.relation)
        cosine = embedder.similarity(asked.text, asked.other)
        return {"similarity": cosine, "notes": embedder.read(asked.other).notes}

    def idioms(self, asked: Question) -> Json:
        ranking = self._idioms(self._run.stored(asked.space).name)
        found = ranking.top(asked.k, asked.relation, None, asked.text.strip() or None)
        return {
            "idioms": [
                {**each._asdict(), "examples": [example.pieces() for example in each.examples]}
                for each in found
            ]
        }

    def dimensions(self, asked: Question) -> Json:
        """Of a text; with none, the first k of all."""
        if asked.text.strip():
            found = dimensions.explain(self._run, asked.text, 8, asked.model, asked.relation)
            return {**found.as_json(), "changes": found.changes()}
        space = dimensions.nnse_space(self._run)
        numbers = range(min(asked.k, space.dimensions))
        return {"all": dimensions.top_words(space, numbers, 10), "total": space.dimensions}

    def search(self, asked: Question) -> Json:
        notes = Embedder(self._run, asked.model, asked.space, for_list=True).read(asked.text).notes
        listing = self._listing(asked.items, asked.model, asked.space)
        found = listing.search(asked.text, asked.k)
        return {"matches": [each._asdict() for each in found], "notes": [*notes, *listing.notes]}

    def _embed(self, text: str, model: str | None, space: str | None) -> Listing:
        items = [item for line in text.splitlines() if (item := line.strip())] or self._items
        if not items:
            raise InputError("There is no list to search. Paste one, an item on each line.")
        listing = Listing(Embedder(self._run, model, space, for_list=True), items)
        listing.keep()
        return listing
