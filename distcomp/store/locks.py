"""Locks that free themselves when their holder dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from distcomp.core.errors import DistcompError, InputError
from distcomp.store.disk_lease import DiskLease
from distcomp.store.lease import Lease
from distcomp.store.location import Location
from distcomp.store.s3_lease import S3Lease


def lock_at(place: Location) -> Lease:
    """The lock of this name, not yet acquired."""
    return S3Lease(place) if place.is_remote else DiskLease(place)


@contextmanager
def waiting_for(place: Location) -> Iterator[None]:
    """Hold a lock, after waiting for as long as others have it."""
    while not (lock := lock_at(place)).acquire():
        time.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


def acquired(place: Location, folder: Location, shown: str, holding: str) -> Lease | None:
    """The lock of a `folder` that the user named, unless another command has it."""
    try:
        return lock if (lock := lock_at(place)).acquire() else None
    except DistcompError:
        raise
    except OSError as error:
        cause = "it is a file" if folder.path.is_file() else error.strerror
        raise InputError(f"{shown} cannot hold {holding}: {cause}.") from None
