"""Tell the files of any run or cache from a user's own."""

from distcomp.store.location import STORE, Location
from distcomp.store.run_folder import RUN_FILE

_RUN_MARKS = (RUN_FILE, ".distcomp")
_STORE_MARKS = (f"{STORE}/hashes.json", f"{STORE}/runs")
_NAMES_IN_A_RUN = (
    *_RUN_MARKS,
    "tasks",
    "report.html",
    "performance.html",
    "progress.json",
    "job.json",
    "logs",
    ".lock",
    ".lock.lease",
    ".submit.lock",
    ".submit.lock.lease",
)


def is_part_of_a_run(url: str) -> bool:
    """Whether a run or a cache keeps something at this absolute address, or may come to.

    A run's folder may also hold its user's files, under any other names.
    """
    parts = url.split("/")
    first_name = 3 if "://" in url else 1  # a bucket has no folder above it
    for depth in range(first_name, len(parts)):
        name = parts[depth].lower()  # as the disks of macOS and Windows compare names
        if name == STORE:
            marks: tuple[str, ...] = (*_RUN_MARKS, *_STORE_MARKS)
        elif name in _NAMES_IN_A_RUN:
            marks = _RUN_MARKS
        else:
            continue
        folder = Location("/".join(parts[:depth]))
        if any((folder / mark).exists() for mark in marks):
            return True
    return False


def protect_runs(url: str) -> str | None:
    """The protection that every `Output` of a user has, whichever run is open."""
    return "a part of a run" if is_part_of_a_run(url) else None
