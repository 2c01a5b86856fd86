"""vocabulary: choose the words that get rows, the contexts, and the phrases."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, SettingError, plural
from distcomp.core.vocabulary import KeyStyle
from distcomp.counting import vocabulary
from distcomp.counting.coding import Beside, CodedShard, Index
from distcomp.counting.kernels import reach, window_size
from distcomp.grammar.lexicon import Lexicon
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.session import Session
from distcomp.pipeline.sources import shown
from distcomp.pipeline.steps import arc_contexts, arcs, ingest, observed_phrases
from distcomp.pipeline.steps.doubts import doubts
from distcomp.pipeline.steps.groups import Group, owners, shard_groups, tokens_of
from distcomp.store.artefact import Artefact
from distcomp.store.keys import digest, keyed
from distcomp.store.location import Location
from distcomp.store.shard import read_lexicon
from distcomp.store.tables import read_keys, read_partition, write_partitions, write_table


def declare(plan: Plan) -> None:
    config = plan.config
    # A sum does not depend on the order of the files, so neither does the key.
    files = sorted(
        ((file, [s.description.tagset, s.description.labels]) for s, file in ingest.files(plan)),
        key=lambda pair: (pair[0].key, str(pair[1])),
    )
    schemes = {name: keyed(scheme, "arcs") for name, scheme in config.all_schemes.items()}
    settings = {
        **keyed(config.vocabulary, "contexts"),
        "seed": config.seed if config.vocabulary.sample_rows else None,
        "wanted": digest(sorted(plan.wanted_words)),
        "grammar": digest([config.all_tagsets, schemes, [said for _, said in files]]),
        "language": [config.language, config.particles, config.known_relations["AN"].typed],
    }
    words = plan.add("vocabulary", "words", "words", settings, [file for file, _ in files])
    arcs.declare(plan)
    contexts = {"contexts": config.vocabulary.contexts, **keyed(config.count, "contexts")}
    source = plan["arc-counts"] if config.count.contexts == "arcs" else words
    plan.add("vocabulary", "contexts", "contexts", contexts, [source])
    observed_phrases.declare(plan)


def build(plan: Plan, session: Session) -> None:
    if not ingest.totals(plan)["tokens"]:
        paths = ", ".join(shown(corpus.path) for corpus in plan.config.corpus)
        raise InputError(f"the corpus is empty: {paths} holds no sentences. Check the path.")
    groups = shard_groups(plan, session)
    if not plan["words"].finished:
        choose_words(plan, session, groups)
    arcs.build(plan, session, groups)
    if not plan["contexts"].finished and plan.config.count.contexts == "arcs":
        arc_contexts.choose(plan, session)
    if not plan["contexts"].finished:
        _choose_contexts(plan, session, groups)
    if not plan["phrases"].finished:
        observed_phrases.build(plan, session, groups)


def choose_words(plan: Plan, session: Session, groups: list[Group]) -> None:
    words, settings = plan["words"], plan.config.vocabulary
    min_count = vocabulary.min_count(settings.min_count, ingest.totals(plan)["tokens"])
    partitions = owners(groups)
    census = partial(_census, words, plan.config.style, partitions)
    parts = session.stream("counting words", census, groups, tokens_of(groups))
    merge = partial(_merge_census, parts, plan.config.style, min_count, plan.wanted_words)
    merged = session.map("merging words", merge, range(partitions))
    frequent = vocabulary.by_frequency(pa.concat_tables(table for table, _ in merged))
    seed = plan.config.seed if settings.sample_rows else None
    rows = vocabulary.choose_rows(frequent, settings.max_rows, seed)
    candidates = frequent.filter(pc.greater_equal(frequent["count"], min_count)).select(["key"])
    write_table(words / "words.parquet", rows)
    write_table(words / "candidates.parquet", candidates)
    info = {"words": len(rows), "min_count": min_count, "tagged": plan.config.style.tagged}
    own = {"language": plan.config.language, "particles": plan.config.particles}
    words.commit({**info, **own, "word_tokens": sum(total for _, total in merged)})


def _census(words: Artefact, style: KeyStyle, partitions: int, group: Group) -> Location:
    place = words.scratch / f"{group.name}-{partitions}.parts"
    if not place.exists():
        lexicons = (Lexicon(read_lexicon(shard.place), shard.annotation) for shard in group.shards)
        table = vocabulary.census(lexicons, style)
        write_partitions(place, table, vocabulary.word_hashes(table["word"]), partitions)
    return place


def _merge_census(
    parts: list[Location], style: KeyStyle, min_count: int, wanted: Collection[str], partition: int
) -> tuple[pa.Table, int]:
    """The frequent words, and the number of tokens of all words with a letter."""
    table = pa.concat_tables(read_partition(part, partition) for part in parts)
    spelt = table["count"].filter(pc.match_substring_regex(table["word"], r"\pL"))
    return vocabulary.frequent_words([table], style, min_count, wanted), pc.sum(spelt).as_py() or 0


def _choose_contexts(plan: Plan, session: Session, groups: list[Group]) -> None:
    words, config = plan["words"], plan.config
    candidates = read_keys(words / "candidates.parquet")
    if not len(candidates):
        raise SettingError(
            f"no word occurs {words.info['min_count']} times or more.\n"
            "Lower vocabulary.min_count, or use a larger corpus."
        )
    score = partial(_cooccurrences, words, config.style, window_size(config.count.window))
    parts = session.stream_each("choosing contexts", score, groups, tokens_of(groups))
    total: Any = sum(part for _, part in parts)
    contexts = vocabulary.choose_contexts(candidates, total, config.vocabulary.contexts)
    write_table(plan["contexts"] / "contexts.parquet", contexts)
    plan["contexts"].commit({"contexts": len(contexts)})


def _cooccurrences(words: Artefact, style: KeyStyle, window: int, group: Group) -> Array:
    """How many row tokens each candidate context is seen with."""
    rows, candidates = (Index(read_keys(words / f"{n}.parquet")) for n in ("words", "candidates"))
    sums, beside = np.zeros(len(candidates) + 1, np.int64), Beside(rows, candidates)
    for stored in group.shards:
        coded = CodedShard(stored, style)
        is_row = (coded.entry_places(rows) >= 0).take(coded.shard.words)
        ranges = reach(is_row, coded.shard.starts, window)
        company = ranges[:, 1] - ranges[:, 0] - is_row
        by_entry = np.bincount(coded.shard.words, company, len(coded.shard.lexicon))
        np.add.at(sums, beside.entry_places(coded), by_entry.astype(np.int64))
    return sums[:-1]


def summary(plan: Plan) -> list[str]:
    words = plan["words"].info
    return [
        f"{plural(words['words'], 'word')} (min_count {words['min_count']}), "
        f"{plural(plan['contexts'].info['contexts'], 'context')}",
        *observed_phrases.summary(plan),
        *arcs.summary(plan),
        *doubts(plan),
    ]
