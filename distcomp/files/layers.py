"""Settings in layers: files that extend one another, and what is given beside them."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from distcomp.core.credentials import without_credentials
from distcomp.core.errors import InputError, excerpt
from distcomp.core.settings import dotted_keys, explain
from distcomp.files.yaml_files import read_yaml

_DEEPEST = 20
Raw = dict[str, Any]
Group = TypeVar("Group", bound=BaseModel)


class Layers(ABC, Generic[Group]):
    """Values by their whole dotted keys, so that every spelling of a key is the same one.

    A library that merges nested mappings would not do. A name may hold dots, so where a key divides
    is known only once it is whole: `rect: {bld: {hidden: 5}}` must replace `rect.bld.hidden: 4`.
    """

    whole: Collection[str] = ()  # keys whose mapping is one value
    names: Collection[str] = ()  # patterns that divide the keys in which a name may hold dots

    def __init__(self, group: type[Group]) -> None:
        self._group, self._keys = group, set(dotted_keys(group))
        self._sections = {key.rpartition(".")[0] for key in self._keys}
        self._entries: list[tuple[str, Any]] = []
        self._unset: dict[str, int] = {}  # how many entries there were at each null
        self._places: dict[str, str] = {}

    @abstractmethod
    def locate(self, name: str, folder: Path) -> tuple[Path | Raw, Path]:
        """What a name stands for, and the folder that its paths start from."""

    @abstractmethod
    def prepare(self, key: str, value: Any, folder: Path) -> Any:
        """The value, with its paths made absolute."""

    def read(self, source: Any, folder: Path, within: tuple[Path, ...] = ()) -> None:
        """Add a name, a file or a mapping, after what it extends."""
        lines, base = {}, folder
        if not isinstance(source, Mapping):
            source, base = self.locate(os.fspath(source), folder)
        if isinstance(path := source, Path):
            if path.resolve() in within:
                raise InputError(f"{path} extends itself. Remove `extends` from one of the files.")
            content, numbers, blank = read_yaml(str(path))
            shown = os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path
            lines = {key: f"{shown}, line {number}" for key, number in numbers.items()}
            # A section or a list with nothing under it says nothing.
            blank &= {
                k for k, field in self._group.model_fields.items() if field.default is not None
            }
            source = {key: value for key, value in content.items() if key not in blank}
            folder, within = path.parent, (*within, path.resolve())
        if parent := source.get("extends"):
            self.read(str(parent), folder, within)
        self.add({key: value for key, value in source.items() if key != "extends"}, base)
        self._places.update(lines)

    def add(self, settings: Mapping[str, Any], folder: Path, prefix: str = "") -> None:
        """Null unsets its key, and all beneath it."""
        for name, value in settings.items():
            key = f"{prefix}{name}"
            if isinstance(value, Mapping) and key not in self.whole and key.count(".") < _DEEPEST:
                self.add(value, folder, f"{key}.")
                if not value:
                    self._entries.append((f"{key}.", {}))
                continue
            if value is None:
                self._unset[key] = len(self._entries)
            self._entries.append((key, self.prepare(key, _plain(value, key), folder)))
            self._places.pop(key, None)

    def checked(self, unplaced: str = "") -> tuple[Group, Raw]:
        """The settings, and just the keys that were given."""
        raw: Raw = {}
        for number, (key, value) in enumerate(self._entries):
            if self._was_unset(key, since=number):
                continue
            if named_parts := self._divided_at_names(key):
                if value is not None:
                    self.put(raw, named_parts, value)
            else:
                self.put(raw, key.split(".", _DEEPEST), value)
        try:
            return self._group(**raw), raw
        except ValidationError as error:
            key, message = explain(error, self._group, raw)
            place, message = self._places.get(key, unplaced), without_credentials(message)
            raise InputError(f"{place}: {message}" if place else message) from None

    def _was_unset(self, key: str, since: int) -> bool:
        """Whether a later entry is null for this key, or for a section that holds it."""
        enclosing = accumulate(key.split(".", _DEEPEST), "{}.{}".format)
        return any(since < self._unset.get(section, 0) for section in enclosing)

    def _divided_at_names(self, key: str) -> Sequence[str] | None:
        for pattern in self.names:
            if match := re.fullmatch(pattern, key):
                return match.groups()
        return None

    def put(self, raw: Raw, parts: Sequence[str], value: Any) -> None:
        """Null is put only under a misspelt key, so that the key is refused."""
        misspelt = ".".join(parts) not in self._keys and ".".join(parts[:-1]) in self._sections
        if value is None and not misspelt:
            return
        for part in parts[:-1]:
            if not isinstance(raw.get(part), dict):
                raw[part] = {}
            raw = raw[part]
        if parts[-1] or value != {}:  # the key of an empty mapping ends in a dot
            raw[parts[-1]] = value


def anchored(value: Any, folder: Path) -> Any:
    """A path, a mapping with one, or a list of either, made absolute."""
    if isinstance(value, list):
        return [anchored(item, folder) for item in value]
    if isinstance(value, dict) and "path" in value:
        return {**value, "path": anchored(value["path"], folder)}
    if isinstance(value, str | int) and value != "" and "://" not in str(value):
        return os.path.abspath(folder / os.path.expanduser(str(value)))
    return value


def _plain(value: Any, key: str, depth: int = 0) -> Any:
    """What JSON can hold, from what a Python caller may pass."""
    if depth > _DEEPEST:
        raise InputError(f"{excerpt(key)} is nested deeper than any setting. Write its value out.")
    if isinstance(value, Mapping):
        return {str(name): _plain(item, key, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item, key, depth + 1) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
