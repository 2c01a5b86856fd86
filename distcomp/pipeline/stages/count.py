"""count: groups of shards give partial counts, and one owner merges each row block."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arrays import Array, spans
from distcomp.core.errors import InputError
from distcomp.core.vocabulary import KeyStyle
from distcomp.counting import kernels
from distcomp.counting.coding import CodedShard, Index
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.progress import Sizes
from distcomp.pipeline.session import Session
from distcomp.pipeline.stages import arc_contexts
from distcomp.pipeline.stages.groups import Group, shard_groups, tokens_of
from distcomp.pipeline.stages.observed_phrases import Finder, Search
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span, narrowed, write_rows
from distcomp.store.tables import read_keys, read_table

_CELLS_FOR_AN_OCCURRENCE = 12  # roughly, in a sentence; only block sizes depend on it
Prepare = Callable[[Any], kernels.Counter | arc_contexts.Counted]


class Axes(NamedTuple):
    words: Artefact
    contexts: Artefact
    style: KeyStyle
    window: int

    def read(self) -> tuple[Index, Index, Array]:
        """The words, the contexts, and each word's own column, with a last entry of -1."""
        words = Index(read_keys(self.words / "words.parquet"))
        contexts = Index(read_keys(self.contexts / "contexts.parquet"))
        return words, contexts, np.append(contexts.places(words.keys), -1)


def declare(plan: Plan) -> None:
    settings, axes = plan.config.count, [plan["words"], plan["contexts"]]
    plan.add("count", "counts", "counts", settings, axes)
    plan.add("count", "counts/phrases", "phrase-counts", settings, [*axes, plan["phrases"]])


def build(plan: Plan, session: Session) -> None:
    config, rows = plan.config, {"words": plan["counts"], "phrases": plan["counts/phrases"]}
    window = kernels.window_size(config.count.window)
    axes = Axes(plan["words"], plan["contexts"], config.style, window)
    for name, into in rows.items():
        if into.finished:
            continue
        if config.count.contexts == "arcs":
            prepare = partial(
                arc_contexts.counter, plan["arcs"], plan["contexts"], plan[name], plan.relations
            )
            _count(plan, session, name, into, prepare, arc_contexts.shares(plan), None)
            continue
        groups, count = shard_groups(plan, session), partial(_word_counter, axes)
        if name == "phrases":
            count = partial(_phrase_counter, axes, Search.of(plan), plan["phrases"])
        _count(plan, session, name, into, count, groups, tokens_of(groups))


def _count(
    plan: Plan,
    session: Session,
    rows: str,
    into: Artefact,
    prepare: Prepare,
    groups: Sequence[Group | arc_contexts.Share],
    sizes: Sizes | None,
) -> None:
    columns = plan["contexts"].info["contexts"]
    frequencies = read_table(plan[rows] / f"{rows}.parquet", ["count"])["count"].to_numpy()
    cells = np.minimum(frequencies * _CELLS_FOR_AN_OCCURRENCE, columns)
    blocks = spans(cells, plan.config.blocks.cells)
    unmerged = [span for span in blocks if not _totals_place(into, span).exists()]
    count_group = partial(_count_group, into, prepare, unmerged)
    session.stream(f"counting {rows}", count_group, groups if unmerged else [], sizes)
    merge = partial(_merge_block, into, [group.name for group in groups], columns)
    sums, filled = np.zeros(columns, np.int64), 0
    for _, totals in session.each(f"merging {rows}", merge, blocks):
        sums += totals["columns"]
        filled += int(totals["cells"])
    if rows == "words" and not filled:
        raise InputError("no two words of the vocabulary share a sentence. Use a larger corpus.")
    write_arrays(into / "totals.safetensors.zst", {"columns": sums})
    shape = (len(frequencies), columns)
    into.commit({"shape": shape, "blocks": blocks, "cells": filled, "sum": int(sums.sum())})


def _partial_place(into: Artefact, group: str, span: Span) -> Location:
    return into.scratch / f"rows-{span[0]}-{span[1]}" / group


def _totals_place(into: Artefact, span: Span) -> Location:
    return into.scratch / f"rows-{span[0]}-{span[1]}.totals"


def _count_group(
    into: Artefact, prepare: Prepare, blocks: list[Span], group: Group | arc_contexts.Share
) -> None:
    missing = [span for span in blocks if not _partial_place(into, group.name, span).exists()]
    if not missing:
        return
    counter = prepare(group)
    for span in missing:
        data, indices, indptr = counter.block(*span)
        arrays = {"data": narrowed(data, np.uint16), "indices": indices, "indptr": indptr}
        write_arrays(_partial_place(into, group.name, span), arrays)


def _merge_block(into: Artefact, groups: list[str], columns: int, span: Span) -> dict[str, Array]:
    if not (place := _totals_place(into, span)).exists():
        parts = (read_arrays(_partial_place(into, group, span)) for group in groups)
        (data, indices, indptr), sums = kernels.total((kernels.Part(**p) for p in parts), columns)
        write_rows(BlockMatrix(into).place(span), narrowed(data), indices, indptr, columns)
        write_arrays(place, {"columns": sums, "cells": np.array(len(data))})
    return read_arrays(place)


def _word_counter(axes: Axes, group: Group) -> kernels.Counter:
    words, contexts, own = axes.read()
    rows, columns, starts = [], [], []
    for stored in group.shards:
        coded = CodedShard(stored, axes.style)
        rows.append(coded.token_places(words))
        columns.append(coded.token_places(contexts))
        starts.append(coded.shard.starts)
    text = np.concatenate(columns), kernels.concatenated_starts(starts), axes.window, len(contexts)
    return kernels.Counter.of(*text, own[:-1, None], np.concatenate(rows))


def _phrase_counter(axes: Axes, search: Search, phrases: Artefact, group: Group) -> kernels.Counter:
    words, contexts, own = axes.read()
    finder = Finder(search, phrases, words)
    found, columns, starts, offset = [], [], [], 0
    for stored in group.shards:
        coded = CodedShard(stored, axes.style, parse=True)
        found.append(finder.find(coded).kept + np.array([[0], [offset], [offset]]))
        columns.append(coded.token_places(contexts))
        starts.append(coded.shard.starts)
        offset += stored.tokens
    rows, first, second = np.hstack(found)
    text = np.concatenate(columns), kernels.concatenated_starts(starts), axes.window, len(contexts)
    return kernels.Counter.of(*text, own[finder.own_words], rows, (first, second))


def summary(plan: Plan) -> list[str]:
    words, phrases = plan["counts"].info["cells"], plan["counts/phrases"].info["cells"]
    return [f"{words:,} cells for words and {phrases:,} for phrases"]
