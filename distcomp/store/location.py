"""A place on a disk or in S3. Small and picklable, so that tasks carry it instead of data."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from distcomp.core.errors import DistcompError, InputError
from distcomp.files.folders import fresh_status
from distcomp.files.output import address, noticing_full_disk, replacing, uploading
from distcomp.files.remote import file_system, reaching, version_of

STORE, SUSPECTS = "artefacts", "suspects"


class DamagedError(InputError):
    """Stored data that is missing, or is not what was written."""


@dataclass(frozen=True)
class Location:
    url: str

    @classmethod
    def given(cls, path: str | os.PathLike[str]) -> "Location":
        """As a user names it."""
        return cls(address(path))

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.url}/{name}")

    def __str__(self) -> str:
        return self.url

    @property
    def is_remote(self) -> bool:
        return "://" in self.url

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.url.rpartition("/")[0])

    @property
    def path(self) -> Path:
        if self.is_remote:
            raise InputError(f"{self} is not on a disk, which is needed here.")
        return Path(self.url)

    @contextmanager
    def remote(self) -> Iterator[tuple[Any, str]]:
        with reaching(self.url):
            yield file_system(self.url)

    def version(self) -> str | None:
        """Changes whenever the file is replaced. None if there is no such file."""
        try:
            if self.is_remote:
                with self.remote() as (system, name):
                    return version_of(system.info(name)) or ""
            status = fresh_status(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"

    def exists(self) -> bool:
        return self.version() is not None

    def names(self) -> list[str]:
        """Of the files and folders directly inside."""
        with suppress(FileNotFoundError, NotADirectoryError):
            if not self.is_remote:
                fresh_status(self.path)
                return os.listdir(self.url)
            with self.remote() as (system, name):
                return [path.rpartition("/")[2] for path in system.ls(name)]
        return []

    def files(self) -> dict[str, int]:
        """The size of every file below, by its path from here."""
        if self.is_remote:
            with suppress(FileNotFoundError), self.remote() as (system, name):
                found = system.find(f"{name}/", detail=True).items()
                inside = (each for each in found if each[0].startswith(f"{name}/"))
                return {path[len(name) + 1 :]: info["size"] for path, info in inside}
            return {}
        sizes = {}
        for folder, _, names in os.walk(self.url) if self.exists() else ():
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    sizes[path.relative_to(self.url).as_posix()] = path.stat().st_size
        return sizes

    @contextmanager
    def writing(self) -> Iterator[IO[bytes]]:
        with replacing(self.url) as path, path.open("wb") as file:
            yield file

    def write_bytes(self, data: bytes, durable: bool = False) -> None:
        """`durable` is for what cannot be rebuilt, and so must survive a crash of the machine."""
        if self.is_remote:
            with uploading(self.url) as (system, name):
                system.pipe_file(name, data)
        else:
            with self.writing() as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())

    @contextmanager
    def _expected(self) -> Iterator[None]:
        try:
            if not self.is_remote:
                fresh_status(self.path)
            yield
        except FileNotFoundError:
            raise self.damaged("no such file") from None

    def read_bytes(self, start: int | None = None, stop: int | None = None) -> bytes:
        with self._expected():
            if self.is_remote:
                with self.remote() as (system, name):
                    content: bytes = system.cat_file(name, start=start, end=stop)
                    return content
            with self.path.open("rb") as file:
                file.seek(start or 0)
                size = os.fstat(file.fileno()).st_size
                return file.read(max(0, min(size if stop is None else stop, size) - (start or 0)))

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The file itself, or a temporary copy. What is mapped from a copy outlives it."""
        if not self.is_remote:
            with self._expected():
                yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="distcomp-") as folder:
            copy = Path(folder, self.name)
            with self._expected(), self.remote() as (system, name), noticing_full_disk(copy):
                system.get_file(name, str(copy))
            yield copy

    def write_json(self, content: Any, durable: bool = False) -> None:
        self.write_bytes(json.dumps(content, indent=1).encode(), durable)

    def read_json(self) -> Any:
        raw = self.read_bytes()
        try:
            return json.loads(raw)
        except ValueError as error:
            raise self.damaged(error) from None

    def unlink(self) -> None:
        with suppress(FileNotFoundError):
            if self.is_remote:
                with self.remote() as (system, name):
                    system.rm_file(name)
            else:
                self.path.unlink()

    def remove(self) -> None:
        """A folder and all in it."""
        if not self.is_remote:
            shutil.rmtree(self.path, ignore_errors=True)
        elif files := self.files():
            with self.remote() as (system, name):
                system.rm([f"{name}/{file}" for file in files])

    def damaged(self, cause: object) -> DamagedError:
        """The error to raise. It also leaves a note for the next run to check this artefact."""
        above, within, below = self.url.rpartition(f"/{STORE}/")
        message = f"{self} is missing or damaged ({cause})."
        if not within or below.count("/") < 2:
            return DamagedError(message)
        with suppress(OSError, DistcompError):  # the reader may have no right to write
            note = ".".join(below.split("/")[:2])
            (Location(above) / STORE / SUSPECTS / note).write_bytes(b"")
        return DamagedError(f"{message}\nRepeat `distcomp run` to rebuild it.")
