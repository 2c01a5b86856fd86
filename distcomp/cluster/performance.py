"""Dask's performance report, as one file that needs no network."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from distcomp.core.credentials import redacted
from distcomp.store.location import Location


@contextmanager
def performance_report(client: Any, place: Location, say: Callable[[str], None]) -> Iterator[None]:
    """Dask's own context manager would copy the caller's source, and any password in it."""
    started = time.time()
    count = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.monitor.count)
    client.get_task_stream(start=0, stop=0)  # which starts the recording
    try:
        yield
    finally:
        try:
            ask = client.scheduler.performance_report
            page = client.sync(ask, start=started, last_count=count, code="", mode="inline")
            place.write_bytes(redacted(page).encode())
            say(f"Dask's performance report is {place}")
        except Exception as error:  # it must not hide how the run itself ended
            say(f"warning: no performance report could be saved ({error})")
