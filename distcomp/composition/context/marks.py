"""Fixed random patterns, which are the same in every process and on every machine."""

import hashlib
from collections.abc import Sequence

import numpy as np

from distcomp.core.arrays import Array, Matrix


def marks(names: Sequence[str], dimensions: int) -> Matrix:
    """A unit vector for each name. Those of different names are nearly at right angles."""
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(name, len(numbers)) for name in names]
    size = -(-dimensions // 8)
    digests = b"".join(_hashed(name, size) for name in numbers)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8).reshape(-1, size), 1, dimensions)
    entries = np.array([-1, 1], np.float32) / np.float32(np.sqrt(dimensions))
    return np.asarray(entries[bits[places]])


def negating_signs(share: float, dimensions: int) -> Array:
    """A sign for each dimension, of which an evenly spread share is -1.

    A space's strongest dimensions come first, so a random choice could flip far more or less of
    a vector than the share.
    """
    passed = np.floor(share * np.arange(dimensions + 1) + 0.5)
    return np.where(np.diff(passed) > 0, -1, 1).astype(np.float32)


def _hashed(name: str, size: int) -> bytes:
    return hashlib.shake_128(name.encode(errors="replace")).digest(size)
