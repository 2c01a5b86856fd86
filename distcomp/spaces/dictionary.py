"""A dictionary for non-negative sparse codes, learnt from sufficient statistics."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from distcomp.core.arrays import Array, Matrix, row_lengths, unit
from distcomp.core.errors import InputError
from distcomp.spaces.basis import multiply

Solver = Literal["builtin", "spams"]
ROUGH = 2e-4  # the tolerance of codes that only steer the dictionary
LEAST_STRENGTH = 1e-4
_WORST_KEPT = 64
_IDLE, _TWINS = 1e-3, 0.85  # an atom's use against the mean, and its cosine with another
_PANEL, _SLICE, _PASSES = 64, 512, 2


def import_spams() -> Any:
    try:
        import spams
    except ImportError:
        raise InputError(
            "nnse.solver is spams, which is not installed.\n"
            "Install spams-bin (GPL; the extra `spams`), or leave the setting out."
        ) from None
    return spams


@dataclass(frozen=True)
class Dictionary:
    atoms: Matrix  # a row for each, of length at most 1
    strength: float  # λ
    solver: Solver = "builtin"

    @cached_property
    def gram(self) -> Matrix:
        return self.atoms @ self.atoms.T

    def project(self, rows: Matrix, tolerance: float = 1e-6) -> Matrix:
        """Codes for rows of the input space, which are scaled to unit length first."""
        if self.solver == "spams":
            samples, atoms = (np.asfortranarray(m.T, float) for m in (unit(rows), self.atoms))
            codes = import_spams().lasso(
                samples, D=atoms, lambda1=self.strength, pos=True, numThreads=1
            )
            return np.ascontiguousarray(codes.T.toarray(), self.atoms.dtype)
        return self.encode(unit(rows), tolerance)[0]

    def encode(self, rows: Matrix, tolerance: float) -> tuple[Matrix, Array]:
        """The codes of unit rows, and each row's objective."""
        from distcomp.spaces.lasso import encode

        return encode(rows, self.atoms, self.gram, self.strength, tolerance)


class Statistics(NamedTuple):
    """All that the dictionary needs to know of some rows. They add up."""

    code_products: Matrix  # Σ aᵀa
    row_products: Matrix  # Σ aᵀx
    rows: int
    loss: float
    filled: int
    worst: Matrix  # the rows that the dictionary serves worst

    @classmethod
    def of(cls, rows: Matrix, dictionary: Dictionary) -> "Statistics":
        from scipy.sparse import csr_array

        codes, losses = dictionary.encode(rows := unit(rows), ROUGH)
        worst = rows[np.argsort(-losses, kind="stable")[:_WORST_KEPT]]
        places = np.flatnonzero(codes)
        starts = np.searchsorted(places, codes.shape[1] * np.arange(len(codes) + 1))
        used = csr_array((codes.take(places), places % codes.shape[1], starts), codes.shape)
        aa, ax = (multiply(used, each, transposed=True) for each in (codes, rows))
        return cls(aa, ax, len(rows), float(losses.sum()), used.nnz, worst)

    @classmethod
    def total(cls, *parts: "Statistics") -> "Statistics":
        *sums, worst = zip(*parts, strict=True)
        return cls._make([*map(sum, sums), np.vstack(worst)])


def first_atoms(rows: Matrix, count: int, random: np.random.Generator) -> Matrix:
    """Rows of the data, a little disturbed so that repeated and empty ones differ."""
    chosen = np.sort(random.choice(len(rows), count, replace=count > len(rows)))
    noise = unit(random.standard_normal((count, rows.shape[1]), np.float32))
    return unit(unit(np.asarray(rows[chosen])) + 0.1 * noise)


def improve(
    atoms: Matrix, code_products: Matrix, row_products: Matrix, threads: int
) -> tuple[Matrix, Matrix]:
    """Block coordinate descent over the atoms (Mairal et al. 2010), and their Gram matrix.

    Threads take fixed slices of the columns, so that their number changes nothing.
    """
    from distcomp.spaces.lasso import move_atoms

    def pull(columns: slice) -> None:
        pulls[:, columns] = row_products[panel, columns] - code_products[panel] @ atoms[:, columns]

    atoms, width = atoms.copy(), atoms.shape[1]
    slices = [slice(start, start + _SLICE) for start in range(0, width, _SLICE)]
    with ThreadPoolExecutor(threads) as pool:
        for start in [*range(0, len(atoms), _PANEL)] * _PASSES:
            pulls = np.empty_like(atoms[panel := slice(start, start + _PANEL)])
            list(pool.map(pull, slices))
            move_atoms(atoms[panel], code_products[panel, panel].copy(), pulls)
        first, *rest = pool.map(lambda own: (part := atoms[:, own]) @ part.T, slices)
    return atoms, sum(rest, first)


def revive(
    atoms: Matrix, gram: Matrix, code_products: Matrix, row_products: Matrix, worst: Matrix
) -> int:
    """Put the worst-served rows in the place of idle and doubled atoms. Returns how many."""
    use, worst = code_products.diagonal(), worst[row_lengths(worst) > 0]
    doubled = np.triu(gram > _TWINS, 1).any(axis=0)
    dead = np.flatnonzero((use <= _IDLE * use.mean()) | doubled)[: len(worst)]
    atoms[dead] = worst[: len(dead)]
    gram[dead] = atoms[dead] @ atoms.T
    gram[:, dead] = gram[dead].T
    code_products[dead] = code_products[:, dead] = row_products[dead] = 0
    return len(dead)


def towards_density(strength: float, found: float, wanted: float) -> float:
    """A step of λ. Density falls roughly as a power of it."""
    return float(np.clip(strength * np.clip(found / wanted, 0.5, 2), LEAST_STRENGTH, 0.9))


def strength_for(density: float, rows: Matrix, atoms: Matrix, strength: float) -> float:
    """The λ that gives these rows the density, searched from a guess."""
    for _ in range(15):
        found = float(np.mean(Dictionary(atoms, strength).project(rows, ROUGH / 10) > 0))
        following = towards_density(strength, found, density)
        if abs(following / strength - 1) < 0.005:
            break
        strength = following
    return strength


def train_with_spams(rows: Matrix, atoms: Matrix, strength: float, visits: int) -> Matrix:
    """SPAMS's online learner, from the given atoms, until it has seen `visits` rows."""
    samples, start = (np.asfortranarray(matrix.T, float) for matrix in (unit(rows), atoms))
    batch = min(512, len(rows))
    learnt = import_spams().trainDL(
        samples,
        D=start,
        lambda1=strength,
        posAlpha=True,
        batchsize=batch,
        iter=max(1, visits // batch),
        numThreads=1,
        verbose=False,
    )
    return np.ascontiguousarray(learnt.T, np.float32)
