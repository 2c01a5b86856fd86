"""Index the shards, for concordances and sketches."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from distcomp.core.arrays import spans
from distcomp.core.errors import plural
from distcomp.core.phrase import Relation
from distcomp.core.vocabulary import KeyStyle
from distcomp.counting.coding import Index, StoredShard
from distcomp.index.layout import ATTRIBUTES
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.progress import Sizes
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps import ingest
from distcomp.spaces.stored import read_vocabulary
from distcomp.store.artefact import Artefact
from distcomp.store.tables import read_keys

SEGMENT_TOKENS = 16_000_000  # a question looks into each segment, and a task holds one
COMMON_FROM = 200_000  # tokens and arcs of a word; any fewer are counted when it is sketched
_COMMON_AT_ONCE = 16  # words for a task, which has to open every segment


class IndexStep(RunStep):
    name = "index"
    stage = "train"
    label = "index"

    def declare(self, plan: Plan) -> None:
        if plan.config.corpus and plan.config.index:
            settings = {"relations": list(plan.relations.items()), "rules": plan.config.arc_rules}
            inputs = [plan["words"], *(file for _, file in ingest.files(plan))]
            plan.add(self, "index", "index", settings, inputs)

    def build(self, plan: Plan, session: Session) -> None:
        into = plan["index"]
        parts = [
            StoredShard(portion.artefact / name, tokens, portion.annotation)
            for portion in ingest.portions(plan)
            for name, tokens in portion.info["shards"].items()
        ]
        tokens = np.array([part.tokens for part in parts])
        bounds = spans(tokens, min(SEGMENT_TOKENS, plan.config.blocks.tokens))
        # Segments that an interrupted attempt cut otherwise are of no use.
        cuts, noted = [[part.place.name for part in parts], bounds], into.scratch / "cuts"
        if not noted.exists() or noted.read_bytes() != repr(cuts).encode():
            into.discard()
            noted.write_bytes(repr(cuts).encode())
        task = partial(_segment, into, plan["words"], plan.config.style, plan.relations)
        lengths = [int(tokens[start:stop].sum()) for start, stop in bounds]
        segments = list(enumerate(parts[start:stop] for start, stop in bounds))
        session.stream("indexing", task, segments, Sizes(lengths, "tokens"))
        info = {"segments": len(bounds), "tokens": lengths, "relations": list(plan.relations)}
        common = _store_collocations(plan, session, info)
        into.commit(info | {"common": common, "attributes": list(ATTRIBUTES)})

    def summary(self, plan: Plan) -> list[str]:
        return [f"indexed the text in {plural(plan['index'].info['segments'], 'segment')}"]


def _store_collocations(plan: Plan, session: Session, info: Mapping[str, Any]) -> list[int]:
    """Count the collocates of the commonest words ahead, and return those words' rows."""
    from distcomp.index.segment import CorpusIndex

    index = CorpusIndex(plan["index"], read_vocabulary(plan["words"]), info)
    tokens = sum(each.tokens[: len(index.vocabulary)].astype(np.int64) for each in index.segments)
    rows: list[int] = np.flatnonzero(tokens + index.arcs >= COMMON_FROM).tolist()
    tasks = -(-len(rows) // _COMMON_AT_ONCE)
    if tasks:
        task = partial(_collocations, plan["index"], plan["words"], info)
        session.map("counting collocates", task, [rows[first::tasks] for first in range(tasks)])
    return rows


def _collocations(
    into: Artefact, words: Artefact, info: Mapping[str, Any], rows: list[int]
) -> None:
    from distcomp.index.collocations import store_collocations
    from distcomp.index.segment import CorpusIndex

    index = CorpusIndex(into, read_vocabulary(words), info)
    for row in rows:
        store_collocations(index, row)


def _segment(
    into: Artefact,
    words: Artefact,
    style: KeyStyle,
    relations: Mapping[str, Relation],
    segment: tuple[int, list[StoredShard]],
) -> None:
    from distcomp.index.building import build_segment

    place = into / f"segment-{segment[0]}"
    if not (place / "words.safetensors.zst").exists():
        rows = Index(read_keys(words / "words.parquet"))
        build_segment(place, segment[1], rows, style, relations)
