"""How kernels are compiled: once for each kind of processor, and free of the interpreter lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core.codegen import get_host_cpu_features

Function = TypeVar("Function", bound=Callable[..., Any])
_njit: Any = numba.njit
as_int = cast(Callable[[Any], int], np.int64)  # in a kernel, int() leaves an unsigned type unsigned
_PROCESSOR = xxhash.xxh32_hexdigest(get_host_cpu_features().encode())


def _compiled(function: Function, **options: Any) -> Function:
    # numba numbers its files without a lock, so nodes that share them could load each other's code.
    function.__qualname__ += f"_{_PROCESSOR}"
    try:
        return cast(Function, _njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # neither the installation nor the user's cache can be written to
        return cast(Function, _njit(nogil=True, **options)(function))


def kernel(function: Function) -> Function:
    return _compiled(function)


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references in its loops."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A kernel's helper. Keep it in the kernel's file: numba's cache watches only that one."""
    return cast(Function, _njit(inline="always")(function))


def float_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})
