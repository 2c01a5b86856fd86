"""Import the workers' libraries once, on another core, while the driver imports its own."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distcomp.cluster.tuning import WORKER_SETTINGS, as_environment

_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_settings: dict[str, Any] = {}


def warm_up(module: str) -> None:
    """Local workers will be forked from a process that has imported `module`."""
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        return
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([module])
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle
    try:
        with starting_workers():  # these are read as a process starts, so Dask would be too late
            os.environ.update(as_environment(WORKER_SETTINGS), **dict.fromkeys(_THREADS, "1"))
            os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
            forkserver.ensure_running()
    except OSError:  # such as a TMPDIR too long for a socket; workers then start afresh
        return
    finally:
        signal.signal(signal.SIGINT, handler)
    _settings["distributed.worker.multiprocessing-method"] = "forkserver"


def warm_settings() -> dict[str, Any]:
    return dict(_settings)


@contextmanager
def starting_workers() -> Iterator[None]:
    """Dask sets OMP_NUM_THREADS=1 and the like here, for its workers, and leaves them set."""
    before = dict(os.environ)
    os.environ["PYTHONSAFEPATH"] = "1"  # or a user's tokenize.py would stand in for Python's
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
