"""What the page asks when it compares documents: their fields, keywords, changes and histories."""

from collections.abc import Callable
from functools import cached_property

from distcomp.index.documents import Selection
from distcomp.query.conditions import field_named
from distcomp.query.contrast.items import items_of
from distcomp.query.patterns import Patterns
from distcomp.query.run import Run
from distcomp.web.explorer.choices import two_sides
from distcomp.web.explorer.fields import offered_fields, values_of
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.replies import Json, as_text, remarks_on, row_of, size_of
from distcomp.web.explorer.scans import Scans

_EXAMPLES_OF_A_SENSE = 2


class ContrastRoutes:
    def __init__(self, run: Run) -> None:
        self._run, self.scans = run, Scans(run.url)
        self.routes: dict[str, Callable[[Question], Json]] = {
            "fields": lambda _: {"fields": self._fields},
            "values": self.values,
            "sizes": self.sizes,
            "keywords": self.keywords,
            "change": self.change,
            "scan": self.scan,
            "history": self.history,
            "shares": self.shares,
        }

    @cached_property
    def _fields(self) -> list[Json]:
        """A bundle may have documents, but it has no index to compare them by, and is refused."""
        return offered_fields(self._run.contents.index.documents)

    def _sides(self, asked: Question) -> list[Selection]:
        return two_sides(self._run.contents, asked.first, asked.second)

    def values(self, asked: Question) -> Json:
        return values_of(field_named(self._run.contents, asked.field), asked.text)

    def sizes(self, asked: Question) -> Json:
        """The size of the documents `within`."""
        return {"size": size_of(asked.within.selection(self._run.contents))}

    def keywords(self, asked: Question) -> Json:
        """Those of each side against the other."""
        run, (side_a, side_b) = self._run, self._sides(asked)
        options: Json = {"k": asked.k, "words": asked.words, "of": asked.of, "pos": asked.pos}
        answers = [
            run.ask(run.keywords, where, against, **options)
            for where, against in ((side_a, side_b), (side_b, side_a))
        ]
        lists = [{"rows": list(map(row_of, each.value)), **remarks_on(each)} for each in answers]
        return {"lists": lists}

    def change(self, asked: Question) -> Json:
        """Of one word or phrase."""
        run, (side_a, side_b) = self._run, self._sides(asked)
        found = run.ask(run.change, asked.headword, where=side_a, against=side_b, pos=asked.pos)
        return {"row": row_of(found.value[0]), "key": self._key(asked), **remarks_on(found)}

    def _key(self, asked: Question) -> str | None:
        """Give the key that the text was taken for, or None if it was searched for as typed."""
        run = self._run.contents
        (item,), _ = items_of(run, [asked.headword], asked.pos)
        if not run.index.count(item.name):
            return None
        is_key = Patterns(run).of_tree(item.name, asked.pos).total == item.hits.total
        return item.name if is_key else None

    def scan(self, asked: Question) -> Json:
        """The state of the scan of the whole vocabulary, and its first k rows once it has ended."""
        state = self.scans.act(asked, self._sides(asked))
        if "rows" in state:
            return state | {"rows": state["rows"][: asked.k], "total": len(state["rows"])}
        return state

    def history(self, asked: Question) -> Json:
        run, where = self._run, asked.within.selection(self._run.contents)
        found = run.ask(run.change, asked.headword, by=asked.field, where=where, pos=asked.pos)
        return {
            "periods": [row_of(row) | {"group": as_text(row.group)} for row in found.value],
            "tracks": [row_of(row) | {"group": as_text(row.group)} for row in found.value.tracks],
            "key": self._key(asked),
            **remarks_on(found),
        }

    def shares(self, asked: Question) -> Json:
        """A word's senses, and the share of each in every group."""
        run, where = self._run, asked.within.selection(self._run.contents)
        options: Json = {"number": asked.number or None, "pos": asked.pos, "by": asked.field}
        found = run.ask(run.senses, asked.headword, _EXAMPLES_OF_A_SENSE, where=where, **options)
        senses = list(map(row_of, found.value))
        for share in (share for sense in senses for share in sense["groups"]):
            share["group"] = as_text(share["group"])
        return {"senses": senses, **remarks_on(found)}
