"""Assemble a configuration from a file or preset, and settings given beside it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from distcomp.core.errors import InputError, suggest
from distcomp.core.settings import explain
from distcomp.files.shipped import shipped
from distcomp.files.yaml_files import parse_value, read_yaml
from distcomp.pipeline.config import Config
from distcomp.spaces.encoder import is_folder_name

Raw = dict[str, Any]
INPUT_KEYS = ("corpus", "vectors", "counts")
_PATH_KEYS = (*INPUT_KEYS, "triples", "compounds")


def parse_assignments(assignments: Sequence[str]) -> Raw:
    """The settings of `--set KEY=VALUE` arguments."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {assignment} should be KEY=VALUE, like svd.dimensions=100.")
        settings[key.strip()] = parse_value(value.strip())
    return settings


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any] | None, overrides: Mapping[str, Any]
) -> tuple[Config, Raw]:
    """The checked configuration, and just the keys that were given, with absolute paths."""
    places: dict[str, str] = {}
    if source is None or isinstance(source, Mapping):
        raw = _nested(source or {}, Path.cwd())
    else:
        raw = _read(os.fspath(source), Path.cwd(), places, ())
    given = _nested(overrides, Path.cwd())
    raw = _merged(raw, given)
    try:
        return Config(**raw), raw
    except ValidationError as error:
        key, message = explain(error, Config, raw)
        place = None if key in _leaves(given) else places.get(key)
        raise InputError(f"{place}: {message}" if place else message) from None


def presets() -> list[str]:
    return sorted(path.stem for path in shipped().glob("*.yaml"))


def _read(name: str, folder: Path, places: dict[str, str], within: tuple[Path, ...]) -> Raw:
    """Paths in a file start from its folder; those in a preset, from the current one."""
    path = folder / os.path.expanduser(name)
    preset = Path(name).name.removesuffix(".yaml")
    if not path.is_file() and preset in presets() and os.path.dirname(name) in ("", "conf"):
        path = shipped(f"{preset}.yaml")
    if not path.is_file():
        hint = "For a corpus, write --corpus before it." if path.exists() else None
        raise InputError(
            f"{name} is neither a configuration file nor a preset. "
            + (hint or suggest(preset, presets()))
        )
    if path.resolve() in within:
        raise InputError(f"{name} extends itself.")
    try:
        content, lines = read_yaml(str(path))
    except InputError as error:
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            raise
        raise InputError(
            f"{name} was taken for a configuration. If it is a corpus, write --corpus before "
            f"each file, or put a glob in quotes.\n({error})"
        ) from None
    shown = os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path
    parent = content.pop("extends", None)
    raw = _read(str(parent), path.parent, places, (*within, path.resolve())) if parent else {}
    places.update({key: f"{shown}, line {line}" for key, line in lines.items()})
    is_preset = path.resolve().parent == shipped().resolve()
    return _merged(raw, _nested(content, Path.cwd() if is_preset else path.parent))


def _nested(settings: Mapping[str, Any], folder: Path) -> Raw:
    """Unfold dotted keys, and anchor paths."""
    raw: Raw = {}
    for key, given in settings.items():
        top, *inner = str(key).split(".")
        if top == "model_settings" and len(inner) > 2:  # a model's name may hold a dot
            inner = [".".join(inner[:-1]), inner[-1]]
        value = _plain(given)
        for part in reversed(inner):
            value = {part: value}
        if value is None and top in Config.model_fields:  # a section with nothing under it
            continue
        if top == "cache" or (top == "encoder" and is_folder_name(str(value), folder)):
            value = _anchored(value, folder)
        if top == "phrases" and isinstance(value, dict) and "lists" in value:
            value = {**value, "lists": _anchored(value["lists"], folder)}
        if top == "tasks" and isinstance(value, list | dict):
            entries = value if isinstance(value, list) else [value]
            value = [_anchored(e, folder) if isinstance(e, dict) else e for e in entries]
        if top == "training" and isinstance(value, dict) and "sets" in value:
            value = {**value, "sets": _anchored_sets(value["sets"], folder)}
        raw = _merged(raw, {top: _anchored(value, folder) if top in _PATH_KEYS else value})
    return raw


def _plain(value: Any) -> Any:
    """What JSON can hold, from what a Python caller may pass."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _anchored(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_anchored(item, folder) for item in value]
    if isinstance(value, dict) and "path" in value:
        return {**value, "path": _anchored(value["path"], folder)}
    if isinstance(value, str | int) and value != "" and "://" not in str(value):
        return os.path.abspath(folder / os.path.expanduser(str(value)))
    return value


def _anchored_sets(value: Any, folder: Path) -> Any:
    """Among training sets, a name with a dot or a slash is a list's path."""
    entries = (
        value.split(",")
        if isinstance(value, str)
        else value
        if isinstance(value, list)
        else [value]
    )
    entries = [entry.strip() if isinstance(entry, str) else entry for entry in entries]
    entries = [{"path": e} if isinstance(e, str) and {".", "/"} & set(e) else e for e in entries]
    return [_anchored(entry, folder) if isinstance(entry, dict) else entry for entry in entries]


def _merged(base: Raw, extra: Raw) -> Raw:
    merged = dict(base)
    for key, value in extra.items():
        old = base.get(key)
        if key in _PATH_KEYS and _describes_files(value) and old:
            merged[key] = _described(old, value)
        elif key in _PATH_KEYS and _describes_files(old) and not _describes_files(value):
            merged[key] = _described(value, old)
        else:
            both = isinstance(value, dict) and isinstance(old, dict)
            merged[key] = _merged(base[key], value) if both else value
    return merged


def _describes_files(value: Any) -> bool:
    """As `--set vectors.limit=9` does, whichever files are named."""
    return isinstance(value, dict) and "path" not in value


def _described(entries: Any, description: Any) -> Any:
    if isinstance(entries, list):
        return [_described(entry, description) for entry in entries]
    return {**(entries if isinstance(entries, dict) else {"path": entries}), **description}


def _leaves(raw: Raw, prefix: str = "") -> set[str]:
    keys = set()
    for key, value in raw.items():
        keys |= _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key}
    return keys
