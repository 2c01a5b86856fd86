"""The compiled parts of indexing."""

import numpy as np

from distcomp.core.arrays import Array
from distcomp.index.layout import CLASS_PAIRS, ArcTypes
from distcomp.native.compiled import kernel
from distcomp.native.intrinsics import prefetch

_AHEAD = 16


@kernel
def hash_strings(data: Array, ends: Array) -> Array:
    """63 bits each."""
    hashes = np.empty(len(ends) - 1, np.int64)
    for number in range(len(hashes)):
        mixed = np.uint64(1)
        for at in range(ends[number], ends[number + 1]):
            mixed = (mixed + data[at]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(29)
        hashes[number] = mixed >> np.uint64(1)
    return hashes


@kernel
def number_types(arcs: ArcTypes, types: Array, count: int) -> tuple[Array, int]:
    """Return each arc's place among the first `count` columns of `types`, and their new count.

    A type that is not there yet is added. A count beyond the table says that it was full.
    """
    # The types of each kind and pair of classes form a list, which is seldom longer than a few.
    newest = np.zeros(CLASS_PAIRS << 16, np.int32)
    older = np.zeros(types.shape[1], np.int32)
    for number in range(1, count):
        listed = CLASS_PAIRS * types[0, number] + types[3, number]
        older[number], newest[listed] = newest[listed], number
    numbers = np.empty(len(arcs.kinds), np.int32)
    for arc in range(len(numbers)):
        kind, members, phrases = arcs.kinds[arc], arcs.members[arc], arcs.phrases[arc]
        listed = CLASS_PAIRS * kind + arcs.classes[arc]
        number = newest[listed]
        while number and (types[1, number] != members or types[2, number] != phrases):
            number = older[number]
        if not number:
            if count == types.shape[1]:
                return numbers, count + 1
            number, count = count, count + 1
            types[0, number], types[1, number], types[2, number] = kind, members, phrases
            types[3, number] = arcs.classes[arc]
            older[number], newest[listed] = newest[listed], number
        numbers[arc] = number
    return numbers, count


@kernel
def tally(ids: Array, arcs: Array, totals: Array) -> None:
    """Add to each word's tokens, ends of arcs and rows of hits. Punctuation has the last row."""
    ends = np.zeros(len(ids), np.int32)
    for arc in range(arcs.shape[1]):
        ends[arcs[1, arc]] += 1
        ends[arcs[2, arc]] += 1
    for token, word in enumerate(ids):
        totals[word, 0] += 1
        totals[word, 1] += ends[token]
        totals[word, 2] += max(1, ends[token])


@kernel
def scatter(ids: Array, arcs: Array, first: int, cursors: Array, hits: Array) -> None:
    """Put a shard's tokens, which start at position `first`, after their words' earlier rows."""
    starts = np.zeros(len(ids) + 2, np.int32)
    for arc in range(arcs.shape[1]):
        starts[arcs[1, arc] + 2] += 1
        starts[arcs[2, arc] + 2] += 1
    for token in range(len(ids)):
        starts[token + 2] += starts[token + 1]
    ends = np.empty((starts[-1], 2), np.uint32)
    for arc in range(arcs.shape[1]):
        for side in range(2):
            own, other = arcs[1 + side, arc], arcs[2 - side, arc]
            ends[starts[own + 1], 0] = ids[other]
            way = 2 * abs(other - own) + (other < own)
            ends[starts[own + 1], 1] = (2 * arcs[0, arc] + side) << 16 | way
            starts[own + 1] += 1
    for token, word in enumerate(ids):
        prefetch(hits, 3 * cursors[ids[min(token + _AHEAD, len(ids) - 1)]])
        if word >= 0:
            row = cursors[word]
            hits[row, 0], hits[row, 1], hits[row, 2] = first + token, 0, 0
            for end in range(starts[token], starts[token + 1]):
                hits[row, 0], hits[row, 1], hits[row, 2] = first + token, ends[end, 0], ends[end, 1]
                row += 1
            cursors[word] = max(row, cursors[word] + 1)
