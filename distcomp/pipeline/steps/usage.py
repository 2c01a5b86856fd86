"""Record the forms of the words and examples of the phrases, in one pass over the text."""

from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from distcomp.core.arrays import Array
from distcomp.core.errors import plural
from distcomp.counting import usage
from distcomp.counting.coding import CodedShard, Index, StoredShard
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps.groups import shard_groups, tokens_of
from distcomp.pipeline.steps.observed_phrases import Finder, Search
from distcomp.spaces.stored import read_vocabulary
from distcomp.store.artefact import Artefact
from distcomp.store.shard import Shard
from distcomp.store.tables import read_keys, write_table
from distcomp.store.writing import Writing

_PLACES = [f"{word}_{end}" for word in ("first", "second") for end in ("start", "stop")]
_EXAMPLES = pa.schema(
    {"row": pa.int32(), "sentence": pa.string()} | dict.fromkeys(_PLACES, "int32")
)


class Seen(NamedTuple):
    forms: pa.Table
    occurrences: Array  # rows of: the phrase, a rating, the shard, and the two tokens

    def plus(self, other: "Seen", most: int) -> "Seen":
        occurrences = np.hstack([self.occurrences, other.occurrences])
        forms = usage.add_forms([self.forms, other.forms])
        return Seen(forms, usage.best_occurrences(occurrences, most))


class UsageStep(RunStep):
    name = "usage"
    stage = "train"
    label = "usage"

    def declare(self, plan: Plan) -> None:
        if plan.config.corpus:
            plan.add(self, "forms", "forms", {}, [plan["words"], plan["phrases"]])
            settings = {"examples": plan.config.phrases.examples}
            plan.add(self, "examples", "examples", settings, [plan["phrases"]])

    def build(self, plan: Plan, session: Session) -> None:
        groups, most = shard_groups(plan, session), plan.config.phrases.examples
        firsts = accumulate((len(group.shards) for group in groups), initial=0)
        numbered = [
            dict(enumerate(g.shards, first)) for g, first in zip(groups, firsts, strict=False)
        ]
        look = partial(_look, Search.of(plan), plan["phrases"], most)
        parts = session.stream_each("noting usage", look, numbered, tokens_of(groups))
        seen = next(parts)[1]
        for _, part in parts:
            seen = seen.plus(part, most)
        if not plan["forms"].finished:
            _write_forms(plan, seen.forms)
        if not plan["examples"].finished:
            shares = [
                (own, seen.occurrences[:, np.isin(seen.occurrences[2], [*own])]) for own in numbered
            ]
            tables = session.stream("quoting", _quote, shares, tokens_of(groups))
            examples = pa.concat_tables(tables).sort_by(
                [("row", "ascending"), ("rating", "ascending")]
            )
            write_table(plan["examples"] / "examples.parquet", examples.drop_columns("rating"))
            plan["examples"].commit({"sentences": len(examples)})

    def summary(self, plan: Plan) -> list[str]:
        forms, examples = plan["forms"].info["forms"], plan["examples"].info["sentences"]
        return [f"{plural(forms, 'form')} of words, and {plural(examples, 'example')} of phrases"]


def _look(search: Search, phrases: Artefact, most: int, shards: dict[int, StoredShard]) -> Seen:
    finder = Finder(search, phrases, Index(read_keys(search.words / "words.parquet")))
    forms, best = [], []
    for number, stored in shards.items():
        coded = CodedShard(stored, search.style, parse=True)
        entry_rows, found, (rows, first, second) = finder.find(coded)
        forms.append(usage.count_forms(coded, entry_rows, found, list(search.relations)))
        if len(rows):
            ratings = usage.rate_occurrences(coded.shard, first, second)
            own = np.stack([rows, ratings, np.full(len(rows), number), first, second])
            best.append(usage.best_occurrences(own, most))
    occurrences = np.hstack([np.zeros((5, 0), np.int64), *best])
    return Seen(usage.add_forms(forms), usage.best_occurrences(occurrences, most))


def _write_forms(plan: Plan, forms: pa.Table) -> None:
    order = [("form", "ascending"), ("count", "descending"), ("row", "ascending")]
    forms = forms.sort_by([*order, ("pos", "ascending")])
    vocabulary = read_vocabulary(plan["words"])
    lemmas = (vocabulary.plain(vocabulary.keys[row]) for row in forms["row"].to_numpy())
    endings = usage.usual_endings(forms["form"].to_pylist(), lemmas)
    write_table(plan["forms"] / "forms.parquet", forms)
    plan["forms"].commit({"forms": len(forms), "endings": endings})


def _quote(share: tuple[dict[int, StoredShard], Array]) -> pa.Table:
    shards, occurrences = share
    schema = _EXAMPLES.append(pa.field("rating", pa.int64()))
    tables = [schema.empty_table()]
    for number in np.unique(occurrences[2]).tolist():
        rows, ratings, _, first, second = occurrences[:, occurrences[2] == number]
        place, tokens, _ = shards[number]
        shard, writing = Shard.read(place, False), Writing.read(place, tokens)
        texts = usage.sentences_around(shard, writing, first, second)
        tables.append(pa.table({"row": rows, **texts, "rating": ratings}).cast(schema))
    return pa.concat_tables(tables)
