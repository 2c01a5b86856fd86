"""Train `slots`: block after block, in tasks that each end with a checkpoint.

A large corpus is shared among members, which start from one partly trained model, learn apart on
their own machines, and are averaged.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import numpy as np

from distcomp.building.workers import Workers
from distcomp.core.arcs import CLASSES, ROLES
from distcomp.core.arrays import Array
from distcomp.core.errors import SettingError
from distcomp.core.slots import Slots
from distcomp.counting.arc_counts import commonest_slots
from distcomp.counting.arc_text import read_block
from distcomp.native.wide_rows import WIDTH, aligned
from distcomp.spaces.protocol import Info
from distcomp.spaces.senses import write_slots
from distcomp.spaces.slots.examples import Examples, Sampling, draw_examples
from distcomp.spaces.slots.inventory import Inventory, Text
from distcomp.spaces.slots.kernels import BATCH, Workspace, learn
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.location import Location

TASK_SECONDS = 60.0  # what a kill can lose
_CHECKPOINT_SHARE = 0.05  # of the time, at most
_SHARED = 4  # the shared start is one such part of a member's steps
_POSITIVE_GATES, _LAST_RATE, _SAFE_REPEATS = 0.75, 1e-3, 5


class Parameters(NamedTuple):
    table: Array  # by slice, row, and column within the slice
    biases: Array

    @classmethod
    def initial(cls, inventory: Inventory, dimensions: int, seed: int) -> "Parameters":
        """Columns past the dimensions start at 0 in every row, and so stay there."""
        random, units = np.random.default_rng(seed), len(inventory.counts)
        rows = inventory.first_pair + len(inventory.pairs)
        table = aligned((-(-dimensions // WIDTH), rows, WIDTH))
        for part, first in zip(table, range(0, dimensions, WIDTH), strict=True):
            width = min(WIDTH, dimensions - first)
            drawn = random.random((2 * units + ROLES, width), np.float32)
            part[units : 3 * units, :width] = (drawn[:-ROLES] - 0.5) / dimensions
            part[3 * units :][:ROLES, :width] = np.where(drawn[-ROLES:] < _POSITIVE_GATES, 1, -1)
        return cls(table, np.zeros(units, np.float32))


class Course(NamedTuple):
    """All that decides the result. A step is one pass over one block."""

    scratch: Location
    blocks: int
    epochs: int
    dimensions: int
    rate: float
    sample: float
    negatives: int
    window: int
    without_topic: float
    min_count: int
    pair_min_count: int
    max_pairs: int
    seed: int
    members: int = 1
    member: int = 0  # 0 is the start that they share, or the only one

    @property
    def shared_steps(self) -> int:
        return -(-self.blocks * self.epochs // (_SHARED * self.members)) * (self.members > 1)

    @property
    def own_blocks(self) -> range:
        return range(max(self.member - 1, 0), self.blocks, self.members)

    @property
    def all_steps(self) -> int:
        return self.shared_steps + len(self.own_blocks) * self.epochs

    @property
    def steps(self) -> int:
        """Where this part of the course ends."""
        return self.all_steps if self.member else self.shared_steps or self.all_steps

    def checkpoints(self, step: int) -> Location:
        is_own = self.member and step > self.shared_steps
        return self.scratch / f"member-{self.member}" if is_own else self.scratch

    def inventory(self) -> Inventory:
        return Inventory(**read_arrays(self.scratch / "inventory"))

    def text_place(self, block: int) -> Location:
        return self.scratch / f"text-{block}"

    def examples(self, sampling: Sampling, step: int) -> Examples:
        blocks = self.own_blocks if self.member else range(self.blocks)
        text = Text(**read_arrays(self.text_place(blocks[step % len(blocks)])))
        seed = np.random.default_rng([self.seed, step, self.member]).integers(1 << 62)
        return draw_examples(text, sampling, int(seed))

    def rates(self, step: int) -> tuple[float, float]:
        first, last = (
            self.rate * max(1 - at / self.all_steps, _LAST_RATE) for at in (step, step + 1)
        )
        return first, last

    def progress(self) -> int:
        """The steps that are done. The mark of a checkpoint is written after its parts."""
        marks = (n for n in self.checkpoints(self.steps).names() if n.startswith("done-"))
        first = self.shared_steps if self.member else 0
        return max((int(name.removeprefix("done-")) for name in marks), default=first)

    def save(self, parameters: Parameters, step: int, pool: ThreadPoolExecutor) -> None:
        def write(number: int) -> None:
            write_arrays(
                self.checkpoints(step) / f"step-{step}/{number}", {"part": parameters.table[number]}
            )

        list(pool.map(write, range(len(parameters.table))))
        write_arrays(self.checkpoints(step) / f"done-{step}", {"biases": parameters.biases})

    def load(self, step: int, pool: ThreadPoolExecutor) -> Parameters:
        def read(number: int) -> None:
            table[number] = read_arrays(self.checkpoints(step) / f"step-{step}/{number}")["part"]

        inventory = self.inventory()
        if not step:
            return Parameters.initial(inventory, self.dimensions, self.seed)
        rows = inventory.first_pair + len(inventory.pairs)
        table = aligned((-(-self.dimensions // WIDTH), rows, WIDTH))
        list(pool.map(read, range(len(table))))
        return Parameters(
            table, read_arrays(self.checkpoints(step) / f"done-{step}")["biases"].copy()
        )


def train(course: Course, into: Artefact, workers: Workers) -> Info:
    arcs, counts = into.inputs
    if not (course.scratch / "inventory").exists():
        common = partial(commonest_slots, counts, course.pair_min_count)
        slots = np.hstack(workers.map("choosing slots", common, range(counts.info["parts"])))
        senses = read_arrays(arcs / "senses.safetensors.zst")["counts"]
        chosen = Inventory.of(senses, slots, course.min_count, course.max_pairs)
        write_arrays(course.scratch / "inventory", asdict(chosen))
    workers.map("coding arcs", partial(_code, course, arcs), range(course.blocks))
    members = [course._replace(member=n + 1) for n in range(course.members) if course.members > 1]
    left = sum(each.steps - each.progress() for each in (course, *members))
    with workers.step("training slots", left) as advance:
        for courses in ([course], members):
            _follow(courses, workers, advance)
    return workers.one("storing slots", partial(_store, members or [course]), into)


def _follow(courses: list[Course], workers: Workers, advance: Callable[..., None]) -> None:
    done = {course: course.progress() for course in courses}
    before = dict(done)
    while going := [(course, step) for course, step in done.items() if step < course.steps]:
        for (course, step), reached in zip(
            going, workers.spread("learning", _go_on, going), strict=True
        ):
            # Late, since a task may be running twice.
            if before[course] < step and (
                before[course] > course.shared_steps or not course.member
            ):
                (course.checkpoints(step) / f"step-{before[course]}").remove()
            advance(tasks=reached - step)
            before[course], done[course] = step, reached


def _go_on(threads: int, place: tuple[Course, int]) -> int:
    return train_from(place[0], threads, place[1])


def _code(course: Course, arcs: Artefact, block: int) -> None:
    if not (place := course.text_place(block)).exists():
        write_arrays(place, course.inventory().code(read_block(arcs, block))._asdict())


def _store(members: list[Course], into: Artefact) -> Info:
    course, *others = members
    with ThreadPoolExecutor(1) as pool:
        inventory, (table, biases) = course.inventory(), course.load(course.steps, pool)
        for count, other in enumerate(others, 2):
            for mean, own in zip((table, biases), other.load(other.steps, pool), strict=True):
                own -= mean
                mean += np.divide(own, count, out=own)
    if not np.isfinite(table).all():
        raise SettingError("the training of slots diverged. Lower slots.rate.")
    cuts = [*(len(biases) * np.arange(1, 4)), inventory.first_pair]
    o, w, t, g, f = (np.hstack(list(p))[:, : course.dimensions] for p in np.split(table, cuts, 1))
    units = inventory.units.reshape(-1, len(CLASSES))
    write_slots(into, Slots(units, inventory.counts, o, biases, w, t, g, inventory.pairs, f))
    return {"units": len(biases), "pairs": len(f)}


def train_from(course: Course, threads: int, step: int) -> int:
    """Go on for a while, and return the step of the new checkpoint."""
    inventory, started = course.inventory(), time.monotonic()
    settings = course.sample, course.negatives, course.window, course.without_topic
    draw = partial(course.examples, Sampling.of(inventory, *settings))
    # With few words, a batch steps on one row many times over, and would overshoot.
    repeats = BATCH * (course.negatives + 1) * inventory.likeliest(course.sample)
    course = course._replace(rate=course.rate / max(1, repeats / _SAFE_REPEATS))
    with ThreadPoolExecutor(threads) as pool:
        parameters = course.load(step, pool)
        deadline = started + max(TASK_SECONDS, 2 * (time.monotonic() - started) / _CHECKPOINT_SHARE)
        while True:
            for examples in list(pool.map(draw, range(step, min(step + threads, course.steps)))):
                learn_together(parameters, examples, course.rates(step), pool, threads)
                step += 1
            if step == course.steps or time.monotonic() > deadline:
                course.save(parameters, step, pool)
                return step


def learn_together(
    parameters: Parameters,
    examples: Examples,
    rates: tuple[float, float],
    pool: ThreadPoolExecutor,
    threads: int,
) -> None:
    slices = len(parameters.table)
    shared, threads = Workspace.of(slices, examples.outputs.shape[1]), min(threads, slices)
    firsts = (number * slices // threads for number in range(threads))
    list(pool.map(partial(learn, *parameters, examples, rates, shared), firsts))
