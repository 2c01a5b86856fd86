"""A run's folder: the record of its plan, its lock, and its store of artefacts."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version

from pydantic import ValidationError

from distcomp.core.credentials import redacted
from distcomp.core.errors import DistcompError, InputError, SettingError
from distcomp.store.artefact import FORMAT_VERSION, Artefact, in_parallel, read_stamped
from distcomp.store.lease import Lease
from distcomp.store.location import STORE, DamagedError, Location
from distcomp.store.locks import acquired, lock_at
from distcomp.store.record import RunFile, RunRecord

RUN_FILE = "distcomp-run.json"
# Users see steps in these groups. Every step names one, and needs no step of a later one.
STAGES = ("ingest", "vocabulary", "count", "weight", "reduce", "train", "evaluate", "report")
_ALL = STAGES.index("report")  # which is written after a plan has ended
_OWN_NAMES = (RUN_FILE, STORE, "tasks", "job.json", "progress.json")
_MARK = ".distcomp"  # the folder is a run's, though it may have no record yet


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.shown = os.fspath(path)
        self.root = Location.given(path)
        self.progress = self.root / "progress.json"
        self.performance = self.root / "performance.html"
        self.job = self.root / "job.json"
        self.report = self.root / "report.html"
        self._file = self.root / RUN_FILE
        self._lock: Lease | None = None

    def store(self, cache: str | None) -> Location:
        """Its own, or a cache that it shares with other runs."""
        return (Location.given(cache) if cache else self.root) / STORE

    def store_of(self, record: RunRecord) -> Location:
        return self.store(record.settings.get("cache"))

    def records(self) -> list[RunRecord]:
        """The plans whose artefacts the run needs."""
        last = self.last()
        return list(filter(None, (last.latest, last.completed))) if last else []

    def needed(self) -> set[Artefact]:
        return {each for record in self.records() for each in self.artefacts(record).values()}

    def names(self, cached: bool) -> set[str]:
        """Of the artefacts that it needs in its own store, or in any cache."""
        return {each.name for each in self.needed() if (each.store != self.store(None)) == cached}

    @cached_property
    def identity(self) -> str:
        """Tells it from another run that comes to have its path."""
        return last.id if (last := self.last()) and last.id else uuid.uuid4().hex

    def last(self) -> RunFile | None:
        """As `read`, if there is something to go on from."""
        with suppress(DamagedError):
            return self.read() if self.exists() else None
        return None

    def check_ours(self) -> None:
        """Refuse a folder where a run would replace somebody's own files."""
        present = set(self.root.names())
        taken = present & {*_OWN_NAMES, self.report.name, self.performance.name}
        if taken and not (
            present & {RUN_FILE, _MARK} or (self.root / STORE / "hashes.json").exists()
        ):
            raise InputError(
                f"{self.shown} is no run, but holds {min(taken)}, a name that a run needs.\n"
                "Give the run a folder of its own."
            )

    def task_copy(self, name: str) -> Location:
        return self.root / "tasks" / f"{name}.txt"

    def begin(self, contents: dict[str, bytes]) -> None:
        """With its own copies of the tasks, its keys do not change when it goes offline."""
        if not self.exists():
            (self.root / _MARK).write_bytes(b"")
        for name, content in contents.items():
            if not (copy := self.task_copy(name)).exists() or copy.read_bytes() != content:
                copy.write_bytes(content)

    def exists(self) -> bool:
        return self._file.exists()

    def read(self) -> RunFile:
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
            return RunFile.model_validate(read_stamped(self._file))
        except (DamagedError, ValidationError) as error:
            cause = error if isinstance(error, DamagedError) else f"{self._file} is damaged."
            raise DamagedError(
                f"{cause}\nRepeat the whole command that made the run; finished work is kept."
            ) from None

    def artefacts(self, record: RunRecord, stage: str | None = None) -> dict[str, Artefact]:
        store = self.store_of(record)
        return {
            name: Artefact(store, kind, key)
            for name, (own_stage, kind, key) in record.artefacts.items()
            if stage in (None, own_stage)
        }

    def _reach(self, record: RunRecord) -> int:
        """How many stages it has behind it. A fit that failed holds none up."""
        names = record.unbuilt
        if record.failures:
            names = [name for name in names if name == "comparison"]
        return min((STAGES.index(record.artefacts[n].stage) for n in names), default=_ALL)

    def is_built(self, record: RunRecord, stage: str) -> bool:
        artefacts = list(self.artefacts(record, stage).values())
        return bool(artefacts) and all(in_parallel(lambda each: each.finished, artefacts))

    @contextmanager
    def attempt(self, record: RunRecord) -> Iterator[None]:
        """Queries keep answering from the completed plan, so a command that fails loses nothing."""
        before = self.last()
        last = before or RunFile(latest=RunRecord())
        built = [s for s in STAGES if s in last.built or self.is_built(last.latest, s)]
        self._write(last.model_copy(update={"latest": record, "built": built}))
        try:
            yield
        except SettingError:
            if before:
                self._write(before)
            raise

    def note_time(self, stage: str, seconds: float) -> None:
        content = self.read()
        content.timings[stage] = seconds
        self._write(content)

    def end(self, record: RunRecord) -> bool:
        """Whether queries now answer from it. A trial that stops early replaces nothing fuller."""
        content = self.read()
        is_as_far = not content.completed or self._reach(record) >= self._reach(content.completed)
        completed = record if is_as_far else content.completed
        self._write(content.model_copy(update={"latest": record, "completed": completed}))
        return is_as_far

    def _write(self, content: RunFile) -> None:
        self.check_lock()
        stamps = {"format": FORMAT_VERSION, "distcomp": version("distcomp"), "id": self.identity}
        self._file.write_json({**redacted(content.model_dump(mode="json")), **stamps}, durable=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not (lock := acquired(self.root / ".lock", self.root, self.shown, "a run")):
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
