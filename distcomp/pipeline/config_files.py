"""Assemble a configuration from a file or preset, and settings given beside it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from distcomp.core.errors import InputError, suggest
from distcomp.files.layers import Layers, Raw, anchored
from distcomp.files.shipped import shipped
from distcomp.files.yaml_files import parse_value, read_yaml
from distcomp.grammar.schemes import shipped_relations
from distcomp.pipeline.config import Config
from distcomp.spaces.encoder import is_folder_name

INPUT_KEYS = ("corpus", "vectors", "counts")
_FILE_KEYS = (*INPUT_KEYS, "triples", "compounds", "metadata")
_PATH_KEYS = (*_FILE_KEYS, "cache", "phrases.lists")
_CORPUS_HINT = "If it is a corpus, write --corpus before each file, or put a glob in quotes."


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
    layers = _ConfigLayers(Config)
    layers.read({} if source is None else source, Path.cwd())
    layers.add(overrides, Path.cwd())
    return layers.checked()


def presets() -> list[str]:
    return sorted(path.stem for path in shipped().glob("*.yaml"))


class _ConfigLayers(Layers[Config]):
    whole = ("tasks", "training.sets")
    names = (
        r"(tagsets|label_schemes)\.(.+?)\.(classes|lemmas|roles)\.(.*)",
        r"(tagsets|label_schemes|relations|model_settings)\.(.+)\.(.*)",
        r"(tagsets|label_schemes|relations|model_settings)\.(.*)",
    )

    def locate(self, name: str, folder: Path) -> tuple[Path, Path]:
        """Paths in a file start from its folder; those in a preset, from the current one."""
        path, preset = folder / os.path.expanduser(name), Path(name).name.removesuffix(".yaml")
        if not path.is_file() and preset in presets() and os.path.dirname(name) in ("", "conf"):
            path = shipped(f"{preset}.yaml")
        if not path.is_file():
            hint = _CORPUS_HINT if path.exists() else suggest(preset, presets())
            raise InputError(f"{name} is neither a configuration file nor a preset. {hint}")
        try:
            if path.suffix.lower() not in (".yaml", ".yml", ".json"):
                read_yaml(str(path))
        except InputError as error:
            raise InputError(
                f"{name} was taken for a configuration. {_CORPUS_HINT}\n({error})"
            ) from None
        return path, Path.cwd() if path.resolve().parent == shipped().resolve() else path.parent

    def add(self, settings: Mapping[str, Any], folder: Path, prefix: str = "") -> None:
        files_first = sorted(settings.items(), key=lambda item: item[0] not in _FILE_KEYS)
        super().add(dict(files_first), folder, prefix)

    def prepare(self, key: str, value: Any, folder: Path) -> Any:
        if value is None and key in (f"relations.{name}" for name in shipped_relations()):
            return {}  # as shipped
        if key == "training.sets" and value is not None:  # a name with a dot or a slash is a path
            sets = map(str.strip, value.split(",")) if isinstance(value, str) else _listed(value)
            value = [{"path": e} if isinstance(e, str) and {".", "/"} & set(e) else e for e in sets]
        if key in self.whole and isinstance(value, list | dict):
            return [anchored(e, folder) if isinstance(e, dict) else e for e in _listed(value)]
        is_path = key.endswith(".path") or (key == "encoder" and is_folder_name(str(value), folder))
        return anchored(value, folder) if is_path or key in _PATH_KEYS else value

    def put(self, raw: Raw, parts: Sequence[str], value: Any) -> None:
        """A key such as `vectors.limit` describes the files, whichever layer names them."""
        key, *inner = parts
        old = raw.get(key) if key in _FILE_KEYS else None
        if isinstance(old, dict) and "path" not in old and not inner:
            raw[key] = [{**_entry(each), **old} for each in _listed(value)]
        elif isinstance(old, str | list) and old and inner and inner != ["path"]:
            raw[key] = list(map(_entry, _listed(old)))
            for entry in raw[key]:
                if value is None:
                    entry.pop(".".join(inner), None)
                super().put({key: entry}, parts, value)
        else:
            super().put(raw, parts, value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entry(value: Any) -> Raw:
    return value if isinstance(value, dict) else {"path": value}
