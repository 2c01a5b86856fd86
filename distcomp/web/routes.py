"""What the explorer's page asks of a run."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from distcomp.core.errors import InputError
from distcomp.query import dimensions
from distcomp.query.comparing import compare
from distcomp.query.run import Run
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
    def __init__(self, run: Run, items: Sequence[str]) -> None:
        self._run, self._items = run, items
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
        run, space = self._run.contents, self._run.space()
        observed, spaces = space.observed, {}
        for name in dict.fromkeys([space.name, *run.record.spaces]):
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
            "relations": run.record.relations_in_use,
            "suggestions": list(firsts.values()) or space.vocabulary.keys[:_SUGGESTED],
            "items": len(self._items),
        }

    def _caveat(self, label: str, space: str) -> str | None:
        composer = self._run.contents.find_composer(label, space)
        return composer.prototype.caveat(composer.space)

    def neighbours(self, asked: Question) -> Json:
        return compare(
            self._run.contents,
            asked.text,
            asked.models,
            asked.space,
            asked.relation,
            min(asked.k, 50),
        )

    def similarity(self, asked: Question) -> Json:
        chosen: Json = {"space": asked.space, "relation": asked.relation}
        found = self._run.ask(
            self._run.similarity, asked.text, asked.other, model=asked.model, **chosen
        )
        return {"similarity": found.value, "notes": self._run.read(asked.other, **chosen).notes}

    def idioms(self, asked: Question) -> Json:
        word = asked.text.strip() or None
        found = self._run.idioms(asked.k, relation=asked.relation, word=word, space=asked.space)
        return {
            "idioms": [
                {**each._asdict(), "examples": [example.pieces() for example in each.examples]}
                for each in found
            ]
        }

    def dimensions(self, asked: Question) -> Json:
        """Of a text; with none, the first k of all."""
        if asked.text.strip():
            found = self._run.explain(asked.text, model=asked.model, relation=asked.relation)
            return {**found.as_json(), "changes": found.changes()}
        space = dimensions.nnse_space(self._run.contents)
        numbers = range(min(asked.k, space.dimensions))
        return {"all": dimensions.top_words(space, numbers, 10), "total": space.dimensions}

    def search(self, asked: Question) -> Json:
        listing = self._listing(asked.items, asked.model, asked.space)
        found = self._run.ask(self._run.search, asked.text, listing, asked.k)
        return {"matches": [each._asdict() for each in found.value], "notes": found.notes}

    def _embed(self, text: str, model: str | None, space: str | None) -> Listing:
        items = [item for line in text.splitlines() if (item := line.strip())] or self._items
        if not items:
            raise InputError("There is no list to search. Paste one, an item on each line.")
        listing = self._run.listing(items, model=model, space=space)
        listing.keep()
        return listing
