"""Ridge regression through the SVD, which stays stable when the design is rank-deficient."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import svd

from distcomp.core.arrays import Array, Matrix

_RELATIVE_GRID = np.logspace(-10, 4, 57)  # times the design's mean squared singular value
_SAFE_RANGE = 1e-6  # of the squares, in double precision
_RANK_TOLERANCE = 1e-7  # vectors are stored in single precision


class Solution(NamedTuple):
    """The map x → (x·basisᵀ)·image + intercept, whose rank is at most the number of examples."""

    basis: Matrix
    image: Matrix
    intercept: Array
    strength: float

    @property
    def weights(self) -> Matrix:
        """As [output, input]."""
        return self.image.T @ self.basis


def solve_ridge(
    design: Matrix,
    targets: Matrix,
    strength: float | Literal["gcv"],
    intercept: bool = True,
    grid: Sequence[float] = (),
) -> Solution:
    """A strength of 0 gives the least-squares solution of minimum norm, intercept included."""
    if strength == 0 and intercept:
        extended = solve_ridge(
            np.pad(design, ((0, 0), (0, 1)), constant_values=1), targets, 0, False
        )
        basis, image = extended.basis, extended.image
        return Solution(basis[:, :-1], image, basis[:, -1] @ image, 0.0)

    centre, target_centre = (values.mean(axis=0) * intercept for values in (design, targets))
    targets = targets - target_centre
    left, singular, right = _decomposed(design - centre)
    kept = singular > _RANK_TOLERANCE * max(singular[0], float(np.linalg.norm(centre)))
    left, singular, right = left[:, kept], singular[kept], right[kept]
    along = left.T @ targets
    if strength == "gcv":
        scale = np.mean(singular**2) if len(singular) else 1.0
        strengths = np.asarray(grid, float) if len(grid) else scale * _RELATIVE_GRID
        outside = np.sum((targets - left @ along) ** 2)
        strength = _cross_validate(strengths, singular, along, outside, len(design) - intercept)
    image = (singular / (singular**2 + strength))[:, None] * along
    return Solution(right, image, target_centre - (centre @ right.T) @ image, float(strength))


def _decomposed(design: Matrix) -> tuple[Matrix, Array, Matrix]:
    """The SVD. A tall matrix has it several times as fast from its square, if that is safe."""
    if len(design) > 2 * design.shape[1]:
        squares, right = np.linalg.eigh(design.T @ design)
        if squares[0] > _SAFE_RANGE * squares[-1]:
            singular, right = np.sqrt(squares[::-1]), right[:, ::-1]
            return design @ (right / singular), singular, right.T
    left, singular, right = svd(design, full_matrices=False, check_finite=False)
    return left, singular, right


def _cross_validate(
    strengths: Array, singular: Array, along: Matrix, outside: float, freedom: int
) -> float:
    """The first strength with the least generalised cross-validation error."""
    shrunk = strengths[:, None] / (singular**2 + strengths[:, None])
    residuals = outside + shrunk**2 @ np.sum(along**2, axis=1)
    spare = freedom - len(singular) + shrunk.sum(axis=1)
    errors = np.divide(residuals, spare**2, out=np.full(len(spare), np.inf), where=spare > 0)
    return float(strengths[errors.argmin()])
