"""Locks that free themselves when their holder dies."""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Protocol

from distcomp.core.errors import DistcompError, InputError, StorageError
from distcomp.store.location import Location

LEASE_SECONDS = 30.0
_RENEWALS = 10  # in that time


class Lock(Protocol):
    def acquire(self) -> bool:
        """False, within seconds, if a living process holds it."""

    def release(self) -> None: ...

    def is_held(self) -> bool:
        """By any living process."""

    def check(self) -> None:
        """Raise if the lock has been lost."""


def lock_at(place: Location) -> Lock:
    return _Lease(place) if place.is_remote else _FileLock(place)


@contextmanager
def waiting_for(place: Location) -> Iterator[None]:
    while not (lock := lock_at(place)).acquire():
        time.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


class _FileLock:
    def __init__(self, place: Location) -> None:
        from filelock import FileLock

        self._path = place.path
        self._lock = FileLock(place.path, thread_local=False)

    def acquire(self, timeout: float = 2) -> bool:
        from filelock import Timeout

        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._lock.release()

    def is_held(self) -> bool:
        try:
            if not self.acquire(0):
                return True
        except OSError:  # who may not try the lock cannot tell that it is free
            return True
        self.release()
        return False

    def check(self) -> None:
        pass


class _Seen(NamedTuple):
    tag: str
    holder: dict[str, Any]
    age: float  # by the server's clock


class _Lease:
    """S3 has no locks. The holder keeps rewriting an object, on condition that nobody else has."""

    def __init__(self, place: Location) -> None:
        self._place = place
        self._holder = {"token": uuid.uuid4().hex, "machine": _machine(), "pid": os.getpid()}
        self._tag = ""
        self._lost = False
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def _call(self, method: str, **arguments: Any) -> Any:
        with self._place.remote() as (system, name):
            bucket, key, _ = system.split_path(name)
            return system.call_s3(method, Bucket=bucket, Key=key, **arguments)

    def _look(self) -> _Seen | None:
        try:
            head = self._call("head_object")
        except FileNotFoundError:
            return None
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"])
        return _Seen(head["ETag"], head["Metadata"], (now - head["LastModified"]).total_seconds())

    def _write(self, tag: str | None) -> bool:
        """Replace the version `tag`, or with None create the object."""
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        holder = {name: str(value) for name, value in self._holder.items()}
        body = json.dumps({**holder, "renewal": uuid.uuid4().hex}).encode()
        try:
            self._tag = self._call("put_object", Body=body, Metadata=holder, **condition)["ETag"]
            return True
        except (StorageError, FileExistsError, FileNotFoundError) as error:
            seen = self._look()
            if seen and seen.holder.get("token") == holder["token"]:  # only the reply was lost
                self._tag = seen.tag
                return True
            if (seen.tag if seen else None) != tag:
                return False
            if isinstance(error, FileNotFoundError):
                raise InputError(
                    f"the bucket of {self._place} does not exist. Create it first."
                ) from None
            if "PreconditionFailed" in _cause_codes(error):  # taken and freed meanwhile
                return False
            raise

    def acquire(self) -> bool:
        first = seen = self._look()
        while seen and _is_alive(seen):
            if seen.tag != first.tag or _is_here(seen):  # type: ignore[union-attr]
                return False
            time.sleep(LEASE_SECONDS / _RENEWALS / 4)
            seen = self._look()
        if not self._write(seen.tag if seen else None):
            return False
        self._renewer.start()
        return True

    def _keep_renewing(self) -> None:
        while not self._lost and not self._released.wait(LEASE_SECONDS / _RENEWALS):
            with suppress(DistcompError, OSError):  # an outage; the work itself will report it
                self._lost = not self._write(self._tag)

    def release(self) -> None:
        self._released.set()
        self._renewer.join(LEASE_SECONDS / _RENEWALS)
        with suppress(DistcompError):  # it lapses by itself
            if (seen := self._look()) and seen.holder.get("token") == self._holder["token"]:
                self._place.unlink()

    def is_held(self) -> bool:
        return (seen := self._look()) is not None and _is_alive(seen)

    def check(self) -> None:
        if self._lost:
            raise StorageError(
                f"another distcomp took {self._place} while this one was out of touch.\n"
                "Let it finish, or repeat the command; finished work is kept."
            )


def _cause_codes(error: BaseException | None) -> list[str]:
    if error is None:
        return []
    response = getattr(error, "response", None) or {}
    return [response.get("Error", {}).get("Code", ""), *_cause_codes(error.__cause__)]


def _machine() -> str:
    """Two processes with the same answer can see each other's ids."""
    parts = [socket.gethostname()]
    with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as boot:
        parts += [boot.read().strip(), os.readlink("/proc/self/ns/pid")]
    return uuid.uuid5(uuid.NAMESPACE_DNS, " ".join(parts)).hex


def _is_here(seen: _Seen) -> bool:
    import psutil

    return seen.holder.get("machine") == _machine() and psutil.pid_exists(int(seen.holder["pid"]))


def _is_alive(seen: _Seen) -> bool:
    gone = seen.holder.get("machine") == _machine() and not _is_here(seen)
    return seen.age <= LEASE_SECONDS and not gone
