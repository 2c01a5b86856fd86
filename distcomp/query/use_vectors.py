"""Vectors from what stands around a word or a phrase in the index."""

from functools import cache, cached_property

import numpy as np

from distcomp.core.arcs import slot_ids
from distcomp.core.arrays import Array, Matrix, dense, unit
from distcomp.core.slots import class_numbers
from distcomp.core.space import Space
from distcomp.counting.phrase_ids import positions
from distcomp.grammar.tree import Tree, flattened
from distcomp.index.segment import CorpusIndex
from distcomp.index.uses import Uses, uses
from distcomp.query.contents import RunContents
from distcomp.query.patterns import Patterns
from distcomp.spaces.stored import read_projection
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.tables import read_table
from distcomp.store.upgrade import restored_settings

MOST_USES = 2_000


def summed(owners: Array, vectors: Matrix, count: int) -> Matrix:
    from scipy.sparse import csr_array

    cells = np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))
    return np.asarray(csr_array(cells, (count, len(owners))) @ vectors)


def partner_roles(space: Space, index: CorpusIndex, roles: Array) -> Array:
    """Among arcs, for the index's roles of the word itself; negative where no arc fits."""
    distinct, places = np.unique(roles // 2, return_inverse=True)
    arcs = np.array([space.arc_in(index.name_of(number)) for number in distinct.tolist()], int)
    found: Array = 2 * arcs[places] + 1 - roles % 2
    return found


def expectations(space: Space, index: CorpusIndex, found: Uses, arcs: Array) -> Matrix:
    """For each use, what the partners of these arcs expect in its place."""
    slots, (owners, _, roles, partners) = space.slots, arcs
    roles = partner_roles(space, index, roles)
    stated = [space.classes_in(index.name_of(r // 2))[1 - r % 2] for r in arcs[2].tolist()]
    units = slots.find(partners, class_numbers(stated))
    counts = np.bincount(owners, (roles >= 0) & (units >= 0), len(found.classes)).clip(1)
    sums = summed(owners, slots.expected(roles.clip(-1), units), len(counts))
    return np.asarray(sums / np.sqrt(counts)[:, None], np.float32)


class Observer:
    """The vector that a phrase would have had, if the run had stored one for it."""

    def __init__(self, run: RunContents, space: str | None = None) -> None:
        self._run, self._stored, self._space = run, run.stored(space), run.space(space)
        self._projection, self._arrays = cache(read_projection), cache(read_arrays)

    @staticmethod
    def can_serve(run: RunContents, space: str | None) -> bool:
        return bool(run.built("index")) and run.stored(space).vectors.kind != "encoded"

    @classmethod
    def of(cls, run: RunContents, space: str) -> "Observer":
        observer: Observer = run.kept.setdefault((cls, space), cls(run, space))
        return observer

    def observe(self, tree: Tree) -> tuple[Array | None, int]:
        """And how often it occurs. There is no vector if it never does."""
        patterns = Patterns(self._run)
        if not (hits := patterns.of_tree(tree) or patterns.of_tree(tree, exact=False)):
            return None, 0
        page = hits.page("random", 0, MOST_USES)
        found = uses(self._run.index, page, flattened(tree, self._space.links).words)
        stored = self._stored
        return self._vector(stored.vectors, stored.phrase_vectors, found, hits.total), hits.total

    def _vector(self, words: Artefact, phrases: Artefact, found: Uses, total: int) -> Array:
        if phrases.kind == "phrase-joint":
            from distcomp.spaces.joint import Joint

            slotted, counted, svd = phrases.inputs
            u, v = (self._vector(svd, each, found, total)[None] for each in (slotted, counted))
            joint = Joint(**restored_settings(Joint, phrases.manifest["settings"]))
            return np.asarray(joint.of_phrases(u, v, svd)[0])
        if phrases.kind == "phrase-slots":
            return self._induced(phrases, found)
        counts = self._counts(found) * (total / len(found.classes))
        if words.kind == "counts":
            return counts
        return np.asarray(dense(self._projection(words)(counts[None]))[0])

    def _counts(self, found: Uses) -> Array:
        settings, columns = self._run.record.settings["count"], self._columns
        if settings.get("contexts") == "arcs":
            roles = partner_roles(self._space, self._run.index, found.arcs[2])
            own = positions(slot_ids(found.arcs[3], roles)[roles >= 0], columns)
        else:
            window = np.inf if settings["window"] == "sentence" else settings["window"]
            own = positions(found.near[1, found.near[4] <= window], columns)
        return np.bincount(own[own >= 0], minlength=len(columns)).astype(float)

    @cached_property
    def _columns(self) -> Array:
        """Each context's row, or its id among arcs."""
        table = read_table(self._run.finished("contexts") / "contexts.parquet")
        if "id" in table.column_names:
            return np.asarray(table["id"].to_numpy())
        return np.array([self._space.vocabulary.rows.get(k, -1) for k in table["key"].to_pylist()])

    def _induced(self, phrases: Artefact, found: Uses) -> Array:
        slots, learnt = self._space.slots, self._arrays(phrases / "induction.safetensors.zst")
        arcs = expectations(self._space, self._run.index, found, found.arcs[:, found.arcs[1] == 0])
        is_topic = ~found.linked & (found.near[3] <= learnt["window"]) & (found.near[2] >= 0)
        owners, words, classes = found.near[:3, is_topic]
        chances = learnt["keep"][units := slots.find(words, classes)] * (units >= 0)
        sizes = np.sqrt(np.bincount(owners, chances, len(arcs)).clip(1))
        topic = (chances / sizes[owners]) @ slots.topics[units] / len(arcs)
        centre = learnt["centres"][np.bincount(found.classes.clip(0)).argmax()]
        mean = np.concatenate([arcs.mean(axis=0), topic]).astype(np.float32) - centre
        return np.asarray(unit(mean[None] @ learnt["map"])[0])
