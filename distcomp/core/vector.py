"""An array that knows which space it came from."""

from typing import Any

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError


class Vector(np.ndarray[Any, Any]):
    """Arithmetic keeps the space, or notes that two were mixed. `numpy.asarray` drops it."""

    origin: tuple[str, str] | None = None  # the space's identity, and its name

    @classmethod
    def of(cls, values: Array, origin: tuple[str, str] | None) -> "Vector":
        vector = np.asarray(values).view(cls)
        vector.origin = origin
        return vector

    def __array_finalize__(self, source: Any) -> None:
        self.origin = getattr(source, "origin", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        origins = {getattr(each, "origin", None) for each in (context[1] if context else ())}
        kept = self.origin if len(origins - {None}) < 2 else _MIXED
        # A product with a matrix, such as a map between spaces, lies in no known one.
        return Vector.of(array, kept) if context and context[0] is not np.matmul else array

    def __reduce__(self) -> Any:
        return Vector.of, (np.asarray(self), self.origin)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


_MIXED = ("", "several spaces")


def check_origin(vector: Any, identity: str, name: str) -> None:
    if isinstance(vector, Vector) and vector.origin and vector.origin[0] != identity:
        other = vector.origin[1] + " in another run" * (vector.origin[1] == name)
        raise InputError(
            f"this vector comes from {other}, and its dimensions mean nothing in {name}.\n"
            "Ask its own space. If you have mapped it across, pass numpy.asarray(vector)."
        )
