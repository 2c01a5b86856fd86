"""Artefacts: folders named by a hash of all that decides their content."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from distcomp.core.errors import InputError
from distcomp.files.output import PARTIAL
from distcomp.store.keys import digest, keyed
from distcomp.store.location import DamagedError, Location
from distcomp.store.upgrade import upgraded

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
Result = TypeVar("Result")


def sealed(content: Mapping[str, Any]) -> dict[str, Any]:
    """Stamped, and with a checksum: a flipped bit in JSON is often just another number."""
    plain = json.loads(json.dumps({"format": FORMAT_VERSION, **content}))
    return {**plain, "checksum": digest(plain)}


def read_stamped(place: Location) -> dict[str, Any]:
    """A JSON file of ours in today's format, whichever release wrote it."""
    return upgraded(place, read_as_stored(place))


def read_as_stored(place: Location) -> dict[str, Any]:
    """A JSON file of ours, checked but not upgraded. This is for copying it."""
    content: dict[str, Any] = place.read_json()
    if (
        isinstance(content, dict)
        and "checksum" in content
        and content.pop("checksum") != digest(content)
    ):
        raise place.damaged("it does not match its checksum")
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        if place.name == MANIFEST:
            raise place.damaged("it has no format version")
        raise InputError(f"{place} was not written by distcomp. Choose another folder.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{place} has format version {version}, and this distcomp reads up to "
            f"{FORMAT_VERSION}. Upgrade distcomp."
        )
    return content


@dataclass(frozen=True)
class Artefact:
    """Workers write into `folder`; it counts as finished once `commit` has written the manifest."""

    store: Location
    kind: str
    key: str
    recipe: Mapping[str, Any] = field(default_factory=dict, compare=False)
    was_built: bool = field(default=False, compare=False)  # so that its absence is damage

    @classmethod
    def derive(
        cls, store: Location, kind: str, version: int, settings: Any, inputs: Sequence["Artefact"]
    ) -> "Artefact":
        recipe = {
            "kind": kind,
            "version": version,
            "settings": json.loads(json.dumps(settings, default=keyed)),
            "inputs": [artefact.name for artefact in inputs],
        }
        return cls(store, kind, digest(recipe), recipe)

    def __reduce__(self) -> tuple[Any, ...]:
        # Tasks need only the place, and a recipe can list thousands of inputs.
        return Artefact, (self.store, self.kind, self.key)

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.key}"

    @property
    def folder(self) -> Location:
        return self.store / self.kind / self.key

    def __truediv__(self, name: str) -> Location:
        return self.folder / name

    @property
    def scratch(self) -> Location:
        """Intermediate results, which let an interrupted build resume."""
        return self / "scratch"

    @property
    def finished(self) -> bool:
        if "_finished" not in vars(self) and (self / MANIFEST).exists():
            vars(self)["_finished"] = True  # in S3, each look is a request
        if self.was_built and "_finished" not in vars(self):
            if self.scratch.names():  # a note of damage would cost the repair its progress
                raise DamagedError(f"{self.folder} is being rebuilt. Let `distcomp run` finish.")
            raise (self / MANIFEST).damaged("no such file")
        return "_finished" in vars(self)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_stamped(self / MANIFEST)

    @property
    def info(self) -> dict[str, Any]:
        info: dict[str, Any] = self.manifest["info"]
        return info

    @property
    def inputs(self) -> list["Artefact"]:
        """What it is made from."""
        return [self._named(name) for name in (self.recipe or self.manifest)["inputs"]]

    def _named(self, name: str) -> "Artefact":
        kind, _, key = name.partition("/")
        return Artefact(self.store, kind, key)

    @staticmethod
    def own_files(paths: Iterable[str]) -> list[str]:
        """Zarr's files are left out, since each block has a hash of all that it holds."""
        passed_over = (MANIFEST, PARTIAL)
        return sorted(
            path
            for path in paths
            if not (path.startswith("scratch/") or path.endswith(passed_over) or ".zarr/" in path)
        )

    def commit(self, info: Mapping[str, Any]) -> None:
        files = self.own_files(self.folder.files())
        manifest = {"key": self.key, **self.recipe, "files": files, "info": info}
        (self / MANIFEST).write_json(sealed(manifest))
        vars(self).pop("manifest", None)
        self.scratch.remove()

    def discard(self) -> None:
        (self / MANIFEST).unlink()  # first, so that what is half removed is unfinished
        self.folder.remove()
        for remembered in ("_finished", "manifest"):
            vars(self).pop(remembered, None)


def in_parallel(
    function: Callable[[Artefact], Result], artefacts: Sequence[Artefact]
) -> list[Result]:
    """In S3 the time goes in waiting for replies."""
    if not artefacts or not artefacts[0].store.is_remote:
        return list(map(function, artefacts))
    with ThreadPoolExecutor(16) as threads:
        return list(threads.map(function, artefacts))
