"""Learn from examples on any number of threads, always with the same result.

The table of parameters is cut by columns into slices. For a small batch, each slice gives its part
of every score; the parts are added in a fixed order; then each slice updates its own columns. No
two threads ever write the same number, so it does not matter which takes a slice.
"""

from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array
from distcomp.native.compiled import bare_kernel, inlined
from distcomp.native.intrinsics import pointer, prefetch
from distcomp.native.wide_rows import WIDTH, filled, give_way, latest, load, store, swap_if, total
from distcomp.spaces.slots.examples import PAIR, Examples

BATCH = 16
PAIR_RATE, GATE_RATE = 0.5, 0.02
_LINE = 16  # numbers in a line of the cache; counters are kept this far apart
_PATIENCE = 2_000  # looks at the counters before giving the core away
_STEPS, _REACH = 512, 12
_TOP = np.float32(2 * _REACH - 1 / _STEPS)
_SCORES = (np.arange(2 * _REACH * _STEPS) + 0.5) / _STEPS - _REACH
_SIGMOID = (1 / (1 + np.exp(-_SCORES))).astype(np.float32)


class Workspace(NamedTuple):
    """What the threads share while they learn from one lot of examples."""

    hidden: Array
    scores: Array  # of this batch and the one before, by turns
    errors: Array
    turns: Array  # for each slice, twice the steps that it has done, plus one during a step
    sigmoid: Array

    @classmethod
    def of(cls, slices: int, outputs: int) -> "Workspace":
        hidden = np.zeros((slices, BATCH + 1, WIDTH), np.float32)
        scores = np.zeros((3, slices, BATCH * outputs), np.float32)
        return cls(hidden, scores[:2], scores[2], np.zeros(slices * _LINE, np.int64), _SIGMOID)


@inlined
def _fetch(table: Array, row: int) -> None:
    for line in range(0, WIDTH, _LINE):
        prefetch(table, WIDTH * row + line)


@bare_kernel
def _score(table: Array, examples: Examples, first: int, hidden: Array, scores: Array) -> None:
    """One slice's h, and its part of each score."""
    starts, rows, gates = pointer(examples.starts), pointer(examples.rows), pointer(examples.gates)
    scales, outputs, parts = pointer(examples.scales), pointer(examples.outputs), pointer(scores)
    count, width = examples.outputs.shape
    for own in range(min(BATCH, count - first)):
        h = filled(0)
        for item in range(starts[first + own], starts[first + own + 1]):
            if gates[item] >= 0:
                h = h + scales[item] * load(table, rows[item]) * load(table, gates[item])
            else:
                h = h + scales[item] * load(table, rows[item])
        store(hidden, own, h)
        for place in range(own * width, (own + 1) * width):
            parts[place] = total(h * load(table, outputs[first * width + place]))


@bare_kernel
def _judge(
    examples: Examples, first: int, scores: Array, sigmoid: Array, rate: float, errors: Array
) -> None:
    """The step down the logistic loss, for each output. `scores` has a row for each slice."""
    outputs, parts, steps = pointer(examples.outputs), pointer(scores), pointer(errors)
    (count, width), (slices, size) = examples.outputs.shape, scores.shape
    for place in range(size):
        steps[place] = _REACH
    for part in range(slices):
        for place in range(size):
            steps[place] += parts[part * size + place]
    for target in range(0, min(BATCH, count - first) * width, width):
        for place in range(target, target + width):
            score = min(steps[place], _TOP) if steps[place] > 0 else np.float32(0)
            same = outputs[first * width + place] == outputs[first * width + target]
            wanted = (place == target) - pointer(sigmoid)[int(score * _STEPS)]
            steps[place] = 0 if same and place != target else rate * wanted


@bare_kernel
def _update(table: Array, examples: Examples, first: int, hidden: Array, errors: Array) -> None:
    """Waiting for memory is most of the work, so the next batch's rows are fetched meanwhile."""
    starts, rows, gates = pointer(examples.starts), pointer(examples.rows), pointer(examples.gates)
    scales, outputs, steps = pointer(examples.scales), pointer(examples.outputs), pointer(errors)
    count, width = examples.outputs.shape
    for own in range(min(BATCH, count - first)):
        ahead, pull = min(first + own + BATCH, count - 1), filled(0)
        coming, end = starts[ahead], starts[ahead + 1]
        for place in range(width):
            _fetch(table, outputs[ahead * width + place])
            pull = pull + steps[own * width + place] * load(
                table, outputs[(first + own) * width + place]
            )
        store(hidden, BATCH, pull)
        h = load(hidden, own)
        for place in range(width):
            if coming + place < end:
                _fetch(table, rows[coming + place])
            row = outputs[(first + own) * width + place]
            store(table, row, load(table, row) + steps[own * width + place] * h)
        for item in range(coming + width, end):
            _fetch(table, rows[item])
        pull = load(hidden, BATCH)
        for item in range(starts[first + own], starts[first + own + 1]):
            row, gate, scale = rows[item], gates[item], scales[item]
            if gate >= 0:
                w, g = load(table, row), load(table, gate)
                store(table, row, w + scale * pull * g)
                store(table, gate, g + GATE_RATE * scale * pull * w)
            else:
                scale *= np.float32(PAIR_RATE if gate == PAIR else 1)
                store(table, row, load(table, row) + scale * pull)


@bare_kernel
def _step(
    table: Array,
    biases: Array,
    examples: Examples,
    rate: float,
    shared: Workspace,
    part: int,
    step: int,
) -> None:
    """Update from the batch before, and score this one. The first slice has the biases."""
    hidden, errors, scores = shared.hidden[part], shared.errors[part], shared.scores[step % 2, part]
    outputs, bias, size = pointer(examples.outputs), pointer(biases), len(errors)
    if step:
        _judge(
            examples, (step - 1) * BATCH, shared.scores[1 - step % 2], shared.sigmoid, rate, errors
        )
        _update(table[part], examples, (step - 1) * BATCH, hidden, errors)
    _score(table[part], examples, step * BATCH, hidden, scores)
    if not part:
        for at in range(max(step - 1, 0) * size, min(step * size, examples.outputs.size)):
            bias[outputs[at]] += pointer(errors)[at - (step - 1) * size]
        for at in range(step * size, min((step + 1) * size, examples.outputs.size)):
            pointer(scores)[at - step * size] += bias[outputs[at]]


@bare_kernel
def learn(
    table: Array,
    biases: Array,
    examples: Examples,
    rates: tuple[float, float],
    shared: Workspace,
    own_slice: int,
) -> None:
    """Call it from one thread or several. Each starts at its own slice, and takes any that is free.

    So a thread that the system sets aside holds the others up only if it is in the middle of one.
    """
    turns, slices, batches, waited = shared.turns, len(table), -(-len(examples.outputs) // BATCH), 0
    while True:
        step = batches + 1
        for part in range(slices):
            step = min(step, latest(turns, part * _LINE) // 2)
        if step > batches:
            return
        waited += 1
        rate = rates[0] + (rates[1] - rates[0]) * (step - 1) / max(batches, 1)
        for offset in range(slices):
            part = (own_slice + offset) % slices
            free = latest(turns, part * _LINE) == 2 * step
            if free and swap_if(turns, part * _LINE, 2 * step, 2 * step + 1):
                _step(table, biases, examples, rate, shared, part, step)
                swap_if(turns, part * _LINE, 2 * step + 1, 2 * step + 2)
                waited = 0
        if waited > _PATIENCE:
            give_way()
