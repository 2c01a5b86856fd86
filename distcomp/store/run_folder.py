"""A run's folder: the record of its plan, its lock, and its store of artefacts."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from typing import Any

from distcomp.core.credentials import redacted
from distcomp.core.errors import DistcompError, InputError, SettingError
from distcomp.store.artefact import FORMAT_VERSION, Artefact, in_parallel, read_stamped
from distcomp.store.location import STORE, DamagedError, Location
from distcomp.store.locks import Lock, lock_at

RUN_FILE = "distcomp-run.json"
STAGES = ("ingest", "vocabulary", "count", "weight", "reduce", "train", "evaluate", "report")
Record = dict[str, Any]


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.shown = os.fspath(path)
        self.root = Location.given(path)
        self.progress = self.root / "progress.json"
        self.performance = self.root / "performance.html"
        self.job = self.root / "job.json"
        self.report = self.root / "report.html"
        self._file = self.root / RUN_FILE
        self._lock: Lock | None = None

    def store(self, cache: str | None) -> Location:
        """Its own, or a cache that it shares with other runs."""
        return (Location.given(cache) if cache else self.root) / STORE

    def store_of(self, record: Record) -> Location:
        return self.store(record["settings"].get("cache"))

    def records(self) -> list[Record]:
        """The plans whose artefacts the run needs."""
        content = self.last()
        return [record for name in ("latest", "completed") if (record := content.get(name))]

    def needed(self) -> set[Artefact]:
        return {each for record in self.records() for each in self.artefacts(record).values()}

    def names(self, cached: bool) -> set[str]:
        """Of the artefacts that it needs in its own store, or in any cache."""
        return {each.name for each in self.needed() if (each.store != self.store(None)) == cached}

    @cached_property
    def identity(self) -> str:
        """Tells it from another run that comes to have its path."""
        return str(self.last().get("id") or uuid.uuid4().hex)

    def last(self) -> Record:
        """As `read`, but empty if there is nothing to go on from."""
        try:
            return self.read() if self.exists() else {}
        except DamagedError:
            return {}

    def task_copy(self, name: str) -> Location:
        return self.root / "tasks" / f"{name}.txt"

    def keep_tasks(self, contents: dict[str, bytes]) -> None:
        """With its own copies, the run's keys do not change when it goes offline."""
        for name, content in contents.items():
            if not (copy := self.task_copy(name)).exists() or copy.read_bytes() != content:
                copy.write_bytes(content)

    def exists(self) -> bool:
        return self._file.exists()

    def read(self) -> Record:
        """`latest` is the last command's plan, and `completed` the last that ran to its end."""
        if not self.exists():
            if self.job.exists():
                raise InputError(
                    f"the job that is to build {self.shown} has not begun. "
                    f"See `distcomp status {self.shown}`."
                )
            found = "is not a distcomp run" if self.root.exists() else "does not exist"
            if not self.root.is_remote and self.root.path.is_file():
                found = "is a file, and this command needs a whole run"
            raise InputError(f"{self.shown} {found}. Name the folder given to `distcomp run -o`.")
        try:
            return read_stamped(self._file)
        except DamagedError as error:
            raise DamagedError(
                f"{error}\nRepeat the whole command that made the run; finished work is kept."
            ) from None

    def artefacts(self, record: Record, stage: str | None = None) -> dict[str, Artefact]:
        store = self.store_of(record)
        return {
            name: Artefact(store, kind, key)
            for name, (own_stage, kind, key) in record["artefacts"].items()
            if stage in (None, own_stage)
        }

    def is_built(self, record: Record, stage: str) -> bool:
        artefacts = list(self.artefacts(record, stage).values())
        return bool(artefacts) and all(in_parallel(lambda each: each.finished, artefacts))

    @contextmanager
    def attempt(self, record: Record) -> Iterator[None]:
        """Queries keep answering from the completed plan, so a command that fails loses nothing."""
        before = self.last() or {"completed": None, "built": []}
        built = [
            stage
            for stage in STAGES
            if stage in before["built"]
            or ("latest" in before and self.is_built(before["latest"], stage))
        ]
        self._write({**before, "latest": record, "built": built})
        try:
            yield
        except SettingError:
            if "latest" in before:
                self._write(before)
            raise

    def note_time(self, stage: str, seconds: float) -> None:
        content = self.read()
        self._write({**content, "timings": {**content.get("timings", {}), stage: seconds}})

    def end(self, record: Record) -> None:
        self._write({**self.read(), "latest": record, "completed": record})

    def _write(self, content: Record) -> None:
        self.check_lock()
        stamps = {"format": FORMAT_VERSION, "distcomp": version("distcomp"), "id": self.identity}
        self._file.write_json({**redacted(content), **stamps}, durable=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = lock_at(self.root / ".lock")
        try:
            held = lock.acquire()
        except DistcompError:
            raise
        except OSError as error:
            cause = "it is a file" if self.root.path.is_file() else error.strerror
            raise InputError(f"{self.shown} cannot hold a run: {cause}.") from None
        if not held:
            raise InputError(
                f"another distcomp is working on {self.shown}.\n"
                f"Wait for it (`distcomp status {self.shown}`), or choose another folder."
            )
        self._lock = lock
        try:
            yield
        finally:
            with suppress(DistcompError):
                lock.check()
                self.progress.unlink()
            self._lock = None
            lock.release()

    def check_lock(self) -> None:
        if self._lock:
            self._lock.check()

    def is_running(self) -> bool:
        return self.progress.exists() and lock_at(self.root / ".lock").is_held()
