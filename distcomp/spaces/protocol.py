"""What every kind of space is: its settings, and the steps that build it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from distcomp.building.step import Planner, Step
from distcomp.building.workers import Workers
from distcomp.core.arrays import Matrix, Sparse
from distcomp.core.errors import SettingError, plural
from distcomp.core.settings import Auto, Settings, Width
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays, write_arrays, write_matrix
from distcomp.store.keys import keyed
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span

Info = dict[str, Any]  # what a manifest says of its artefact
Projection = Callable[[Matrix | Sparse], Matrix | Sparse]
WEIGHTED, IMPORTED = "ppmi", "vectors"  # the spaces that earlier stages make
_USUAL_DIMENSIONS, _ROWS_AT_ONCE = 300, 4_096


class Cost(NamedTuple):
    """In bytes."""

    disk: float = 0
    memory: float = 0  # of one worker, beside Python's own
    scratch: float = 0  # disk that is freed when the artefact is finished


class SpaceKind(Settings):
    """Its fields are the section of the configuration that has its name."""

    needs_counts: ClassVar[bool] = True  # else a run from imported vectors can have it too
    has_slots: ClassVar[bool] = False  # it is made from arcs, and declares NAME/expectations

    def steps(self, config: Any, name: str) -> list["SpaceStep"]:
        """List the steps that make NAME and NAME/phrases, each after those that it needs.

        Both artefacts have a `vectors.npy`. `config` is the run's whole configuration.
        """
        raise NotImplementedError

    def check(self, rows: int, columns: int) -> None:
        """Refuse what cannot work, as soon as the shape of the counts is known."""

    def expected_dimensions(self, rows: int, columns: int) -> int:
        return min(_USUAL_DIMENSIONS, max(2, min(rows, columns) // 8), rows, columns)

    def cost(self, kind: str, rows: int, columns: int, cells: float, d: int) -> Cost:
        """Of one of its artefacts, for a dry run."""
        return Cost(4 * rows * d, 30 * min(cells, 12e6) + 8 * columns * d, 4 * rows * d)

    def summary(self, vectors: Artefact) -> str:
        return f"{vectors.info['shape'][1]:,} dimensions"


@dataclass
class SpaceStep(Step[Planner, Workers]):
    """The step that makes one artefact of a space, and has that artefact's name."""

    space: SpaceKind
    name: str
    kind: str  # of the artefact
    settings: Info  # which enter its key
    inputs: Sequence[str]  # by name
    make: Callable[[Artefact, Workers], Info]  # writes the files, and returns the manifest's info
    aliases: Sequence[str] = ()  # the artefact's other names

    stage = "reduce"

    def declare(self, plan: Planner) -> None:
        plan.add(self, self.name, self.kind, self.settings, [plan[name] for name in self.inputs])
        for alias in self.aliases:
            plan.alias(alias, self.name)

    def build(self, plan: Planner, workers: Workers) -> None:
        into = plan[self.name]
        self._drop_work_made_from(into, plan)
        into.commit(self.make(into, workers))

    @staticmethod
    def _drop_work_made_from(lost: Artefact, plan: Planner) -> None:
        """An interrupted step may have begun on an earlier build of this artefact."""
        for step in plan.steps.values():
            if isinstance(step, SpaceStep) and lost in plan[step.name].inputs:
                plan[step.name].scratch.remove()

    def summary(self, plan: Planner) -> list[str]:
        artefact = plan[self.name]
        if self.name in plan.config.space_kinds:
            content = self.space.summary(artefact)
        elif "shape" in artefact.info:
            content = plural(artefact.info["shape"][0], "vector")
        else:
            content = "fitted"
        return [f"{self.name}: {content}"]


class Reduction(SpaceKind):
    """A transform is fitted to the words' rows; words and phrases are then projected alike."""

    kind: ClassVar[str]  # of the artefact of vectors, which is its name in the registry
    setting: ClassVar[str] = ""  # the key of its dimensions, if that is not the usual one
    transform: ClassVar[str] = "transform"  # the kind of the fitted artefact

    dimensions: Width | Auto = "auto"

    def fit(self, into: Artefact, workers: Workers) -> Info:
        """Fit to `into.inputs[0]`, store the transform, and return its `dimensions`."""
        raise NotImplementedError

    @classmethod
    def projection(cls, transform: Artefact, **settings: Any) -> Projection:
        raise NotImplementedError

    def source(self, config: Any) -> str:
        """Name the space that is reduced."""
        return WEIGHTED

    def settings(self, seed: int) -> tuple[Info, Info]:
        """Those of the transform, and those of the projection."""
        return {"space": self.kind, **keyed(self), "seed": seed}, {}

    def steps(self, config: Any, name: str) -> list[SpaceStep]:
        source, fitted = self.source(config), f"{name}/{self.transform}"
        fitting, projecting = self.settings(config.seed)
        steps = [SpaceStep(self, fitted, self.transform, fitting, [source], self.fit)]
        for part, kind in (("", self.kind), ("/phrases", f"phrase-{self.kind}")):
            inputs = [source + part, fitted]
            steps.append(SpaceStep(self, name + part, kind, projecting, inputs, self._project))
        return steps

    def dimensions_of(self, matrix: BlockMatrix) -> int:
        """For a factorisation, which cannot have more than the matrix."""
        if not matrix.artefact.info["cells"]:
            raise SettingError(
                "weighting left no value above 0, so there is nothing to reduce.\n"
                "Lower weighting.shift, or use a larger corpus."
            )
        self.check(*matrix.shape)
        return self.expected_dimensions(*matrix.shape)

    def expected_dimensions(self, rows: int, columns: int) -> int:
        usual = super().expected_dimensions(rows, columns)
        return usual if self.dimensions == "auto" else self.dimensions

    def check(self, rows: int, columns: int) -> None:
        if self.expected_dimensions(rows, columns) > min(rows, columns):
            raise self.too_many(f"{rows:,} words and {columns:,} contexts", min(rows, columns))

    def too_many(self, available: str, most: int) -> SettingError:
        key = self.setting or f"{self.kind}.dimensions"
        return SettingError(
            f"{key} is {self.dimensions:,}, but the matrix has only {available}.\n"
            f"Set it to {most} or less, or to auto; finished work is kept."
        )

    def _project(self, into: Artefact, workers: Workers) -> Info:
        source, fitted = into.inputs
        project = partial(_projected, type(self), source, fitted, into.recipe["settings"])
        spans = source.info.get("blocks") or row_spans(source.info["shape"][0])
        return store_rows(project, spans, fitted.info["dimensions"], into, workers)


def _projected(
    kind: type[Reduction], source: Artefact, fitted: Artefact, settings: Info, span: Span
) -> Matrix:
    project = kind.projection(fitted, **settings)
    if "blocks" in source.info:
        return project(BlockMatrix(source).read(span))
    return project(map_matrix(source / "vectors.npy")[slice(*span)])


def row_spans(rows: int) -> list[Span]:
    return [(start, min(start + _ROWS_AT_ONCE, rows)) for start in range(0, rows, _ROWS_AT_ONCE)]


def store_rows(
    compute: Callable[[Span], Matrix],
    spans: Sequence[Span],
    width: int,
    into: Artefact,
    workers: Workers,
) -> Info:
    """Write `vectors.npy` from blocks of rows, each computed by one task."""
    parts = workers.map(f"{into.kind} vectors", partial(_store_block, compute, into), spans)
    return workers.one("joining blocks", partial(_join, parts, width), into / "vectors.npy")


def _store_block(compute: Callable[[Span], Matrix], into: Artefact, span: Span) -> Location:
    place = into.scratch / f"rows-{span[0]}-{span[1]}"
    if not place.exists():
        write_arrays(place, {"vectors": compute(span)})
    return place


def _join(parts: list[Location], width: int, place: Location) -> Info:
    def blocks() -> Iterator[Matrix]:
        for part in parts:
            yield (block := read_arrays(part)["vectors"].astype(np.float32, copy=False))
            cells.append(int(np.count_nonzero(block)))

    cells: list[int] = []
    return {"shape": write_matrix(place, width, blocks()), "cells": sum(cells)}
