"""The non-negative lasso: for each row x, minimise ½‖x − aD‖² + λ‖a‖₁ over a ≥ 0."""

import numpy as np

from distcomp.core.arrays import Array, Matrix, rowdot
from distcomp.native.compiled import float_kernel, inlined

_NEWCOMERS = 24  # at least this many atoms may join the working set at once
_MAX_PASSES, _MAX_SWEEPS = 200, 2_000


def encode(
    rows: Matrix, dictionary: Matrix, gram: Matrix, strength: float, tolerance: float
) -> tuple[Matrix, Array]:
    """Codes that are optimal within `tolerance`, and each row's objective. `gram` is DDᵀ."""
    targets = rows.astype(dictionary.dtype, copy=False) @ dictionary.T
    targets -= strength
    codes, gains = np.zeros_like(targets), np.zeros(len(rows))
    _descend(gram, targets, tolerance, codes, gains)
    return codes, rowdot(rows, rows)[:, 0] / 2 - gains


@float_kernel
def _descend(gram: Matrix, targets: Matrix, tolerance: float, codes: Matrix, gains: Array) -> None:
    """Coordinate descent on a working set, whose part of the Gram matrix stays in the cache."""
    atoms = len(gram)
    slopes, members = np.empty(atoms, gram.dtype), np.empty(atoms, np.uint32)
    packed = np.empty(atoms * (atoms + 8), gram.dtype)
    for row in range(len(codes)):
        code = codes[row]
        for _ in range(_MAX_PASSES):
            for atom in range(atoms):
                slopes[atom] = targets[row, atom]
            for atom in range(atoms):
                if code[atom] > 0:
                    _subtract(slopes, code[atom], gram[atom])
            size, worst = _working_set(code, slopes, members)
            if worst <= tolerance:
                break
            width = (size + 7) // 8 * 8  # whole vector registers
            part = packed[: size * width].reshape(size, width)
            values, own_slopes = np.empty(size, gram.dtype), np.empty(width, gram.dtype)
            own_slopes[size:] = 0
            for place in range(size):
                source, target = gram[members[place]], part[place]
                for other in range(size):
                    target[other] = source[members[other]]
                target[size:] = 0
                values[place], own_slopes[place] = code[members[place]], slopes[members[place]]
            _sweep(part, values, own_slopes, max(0.3 * tolerance, 0.03 * worst))
            for place in range(size):
                code[members[place]] = values[place]
        for atom in range(atoms):
            gains[row] += code[atom] * (targets[row, atom] + slopes[atom]) / 2


@inlined
def _subtract(slopes: Array, step: float, column: Array) -> None:
    for at in range(len(slopes)):
        slopes[at] -= step * column[at]


@inlined
def _working_set(code: Array, slopes: Array, members: Array) -> tuple[int, float]:
    """The atoms in use and those that would help most, and the worst violation among all."""
    used, eager, worst = 0, 0, 0.0
    for atom in range(len(code)):
        used += code[atom] > 0
        eager += code[atom] == 0 and slopes[atom] > 0
        worst = max(worst, abs(slopes[atom]) if code[atom] > 0 else slopes[atom])
    room, bar = max(_NEWCOMERS, 2 * used), 0.0
    while eager > room and bar < 0.9 * worst:
        bar += 0.05 * worst
        eager = 0
        for atom in range(len(code)):
            eager += (code[atom] == 0) & (slopes[atom] > bar)
    size = 0
    for atom in range(len(code)):
        if code[atom] > 0 or slopes[atom] > bar:
            members[size] = atom
            size += 1
    return size, worst


@inlined
def _sweep(gram: Matrix, values: Array, slopes: Array, tolerance: float) -> None:
    for _ in range(_MAX_SWEEPS):
        largest = 0.0
        for atom in range(len(values)):
            step = max(slopes[atom] / gram[atom, atom], -values[atom])
            if step != 0:
                values[atom] += step
                for at in range(len(slopes)):
                    slopes[at] -= step * gram[atom, at]
                largest = max(largest, abs(step))
        if largest <= tolerance:
            return


@float_kernel
def move_atoms(atoms: Matrix, code_products: Matrix, pulls: Matrix) -> None:
    """One after another, each to its best place of length 1 at most. A pull becomes its move."""
    for place in range(len(atoms)):
        atom, pull, use = atoms[place], pulls[place], code_products[place, place]
        if use <= 0:
            pull[:] = 0
            continue
        for before in range(place):
            _subtract(pull, code_products[place, before], pulls[before])
        squares = np.float32(0)
        for at in range(len(atom)):
            pull[at] = atom[at] + pull[at] / use
            squares += pull[at] * pull[at]
        shrinking = np.float32(1 / max(1.0, np.sqrt(squares)))
        for at in range(len(atom)):
            moved = shrinking * pull[at]
            pull[at], atom[at] = moved - atom[at], moved
