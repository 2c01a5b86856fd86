"""Draw a block's examples: a target, its arcs and topic, and words that it might have been."""

from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array
from distcomp.native.compiled import as_int, inlined, kernel
from distcomp.native.intrinsics import pointer
from distcomp.spaces.slots.inventory import Inventory, Text

TOPIC, PAIR = -1, -2  # in place of a gate's row, for inputs that have none
# A negative serves several targets, and so is fetched from memory once. They lie some sentences
# apart, since the errors of one sentence would add up.
_NEGATIVE_USES, _APART = 4, 8
_GOLDEN = (5**0.5 - 1) / 2  # steps of this length visit all parts of a table evenly


class Examples(NamedTuple):
    """h = Σ scale · gate ⊙ row over an example's inputs, which is to predict its first output."""

    starts: Array
    rows: Array
    gates: Array
    scales: Array
    outputs: Array  # for each example its target's row, then those of the negatives


class Sampling(NamedTuple):
    keep: Array  # the chance that a token of each unit is kept
    classes: Array
    noise: Array  # for each class, units in proportion to their chance of being a negative
    negatives: int
    window: int
    without_topic: float
    first_gate: int

    @classmethod
    def of(
        cls, inventory: Inventory, sample: float, negatives: int, window: int, without_topic: float
    ) -> "Sampling":
        chances = inventory.keep(sample), inventory.classes, inventory.noise()
        return cls(*chances, negatives, window, float(without_topic), inventory.first_gate)


@inlined
def _chance(state: Array) -> float:
    """A linear congruential generator, of which only the high bits are used."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return as_int(state[0] >> np.uint64(40)) / (1 << 24)


@kernel
def draw_examples(text: Text, sampling: Sampling, seed: int) -> Examples:
    state, kept = np.full(1, seed, np.uint64), np.zeros(len(text.units), np.bool_)
    for token, unit in enumerate(text.units):
        kept[token] = _chance(state) < sampling.keep[unit] * (unit >= 0)
    targets = np.flatnonzero(kept)
    topical = np.ones(len(targets), np.bool_)
    for number in range(len(targets)):
        topical[number] = _chance(state) >= sampling.without_topic
    starts, rows, gates, scales = inputs_of(text, sampling, targets, topical, kept, targets)
    outputs = np.empty((len(targets), 1 + sampling.negatives), np.int32)
    noise, fresh = sampling.noise, -(-sampling.negatives // _NEGATIVE_USES)
    seen, size = np.full(len(noise), int(_chance(state) * noise.shape[1])), noise.shape[1]
    for number, target in enumerate(text.units[targets]):
        outputs[number, 0], own = target, sampling.classes[target]
        for place in range(sampling.negatives):
            draw = fresh * (seen[own] + _APART * (place // fresh)) + place % fresh
            outputs[number, 1 + place] = noise[own, draw * (int(_GOLDEN * size) | 1) & size - 1]
        seen[own] += 1
    return Examples(starts, rows, gates, scales, outputs)


@kernel
def inputs_of(
    text: Text, sampling: Sampling, targets: Array, topical: Array, kept: Array, without: Array
) -> tuple[Array, Array, Array, Array]:
    """Of target tokens in their order, each leaving out one token. Only `kept` ones are topics."""
    units, places, ends = pointer(text.units), pointer(text.places), pointer(text.end_starts)
    roles, others, pairs = pointer(text.roles), pointer(text.others), pointer(text.pairs)
    count, window, most = len(sampling.keep), sampling.window, 1
    for token in targets:
        most += 2 * (ends[token + 1] - ends[token] + window)
    rows, gates = np.empty(most, np.int32), np.empty(most, np.int32)
    scales, starts = np.empty(most, np.float32), np.zeros(len(targets) + 1, np.int64)
    linked, used, sentence = np.full(len(kept), -1, np.int32), 0, 0
    for number, token in enumerate(targets):
        while text.starts[sentence + 1] <= token:
            sentence += 1
        linked[token] = linked[without[number]] = number
        arcs = 0
        for end in range(ends[token], ends[token + 1]):
            other = others[end]
            linked[other] = number
            if units[other] >= 0 and other != without[number]:
                rows[used], gates[used] = count + units[other], sampling.first_gate + roles[end]
                rows[used + 1], gates[used + 1] = pairs[end], PAIR
                used, arcs = used + 1 + (pairs[end] >= 0), arcs + 1
        topic, reach = used, window if topical[number] or not arcs else 0
        first, last = text.starts[sentence], text.starts[sentence + 1] - 1
        for near in range(max(first, token - reach), min(last, token + reach) + 1):
            rows[used], gates[used] = 2 * count + units[near], TOPIC
            within = abs(as_int(places[near]) - as_int(places[token])) <= window
            used += within & kept[near] & (linked[near] != number)
        for item in range(starts[number], used):
            scales[item] = 1 / np.sqrt(np.float32(arcs if item < topic else used - topic))
        starts[number + 1] = used
    return starts, rows[:used], gates[:used], scales[:used]
