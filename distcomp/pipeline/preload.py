"""What a local worker has loaded before its first task."""

import gc
from importlib import import_module

import numpy as np

from distcomp.counting.kernels import reach

for _name in (
    "distcomp.pipeline.steps.count",
    "distcomp.corpus.formats.scanner",
    "distributed",
    "zarr",
):
    import_module(_name)
reach(np.zeros(0, bool), np.zeros(1, np.int64), 1)  # numba starts up with its first kernel
gc.freeze()
gc.set_threshold(100_000)  # tasks make many tuples and few cycles
