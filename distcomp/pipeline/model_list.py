"""The models that a configuration asks for, each with its settings checked."""

from fnmatch import fnmatchcase
from itertools import product
from math import prod
from typing import Any, get_origin

from distcomp.composition.context.models import CONTEXT, WEIGHTED_ADDITION
from distcomp.composition.protocol import Model
from distcomp.composition.registry import model_class, registered, settings_for
from distcomp.core.errors import InputError, suggest
from distcomp.pipeline.config import Config, ModelEntry

_MAX_GRID = 1_000


def list_models(config: Config) -> dict[str, list[Model]]:
    """By label, each with every point of its grid.

    An entry's settings win over `model_settings`, and later patterns over earlier.
    """
    _check_patterns(config)
    entries = [entry for entry in config.models if entry.name != "all"]
    if len(entries) < len(config.models):
        named = {entry.label or entry.name for entry in entries}
        usable = (
            name for name, kind in registered().items() if config.has_slots >= kind.needs_slots
        )
        entries = [ModelEntry(name=name) for name in usable if name not in named] + entries
    if config.has_slots and "models" not in config.model_fields_set:
        entries += [
            ModelEntry(name=name) for name, kind in registered().items() if kind.needs_slots
        ]
    names = {entry.name for entry in entries}
    if CONTEXT in names and WEIGHTED_ADDITION not in names:
        entries.append(ModelEntry(name=WEIGHTED_ADDITION))  # its fair baseline
    models: dict[str, list[Model]] = {}
    for entry in entries:
        kind, label = model_class(entry.name), entry.label or entry.name
        settings = settings_for(entry.name, label, config.model_settings) | (
            entry.model_extra or {}
        )
        if kind.needs_slots and not config.has_slots:
            raise InputError(
                f"models: {label} needs the space slots or joint. Add one to `spaces`."
            )
        if "seed" in settings:
            raise InputError(f"{label}: in a run, seeds are set for all models, by seed or seeds.")
        grid = _grid(kind, settings)
        if label == "default" or models.setdefault(label, grid) != grid:
            raise InputError(f"models: the name {label!r} is taken. Give this entry another label.")
    return models


def _grid(kind: type[Model], settings: dict[str, Any]) -> list[Model]:
    """A list where one value belongs means that each is to be tried."""

    def choices(key: str, value: Any) -> list[Any]:
        field = kind.model_fields.get(key)
        takes_list = field is not None and get_origin(field.annotation) in (list, tuple)
        return value if isinstance(value, list) and value and not takes_list else [value]

    axes = [choices(key, value) for key, value in settings.items()]
    if (size := prod(map(len, axes))) > _MAX_GRID:
        raise InputError(f"{kind.name}: its grid has {size:,} points; the limit is {_MAX_GRID:,}.")
    return [kind(**dict(zip(settings, point, strict=True))) for point in product(*axes)]


def _check_patterns(config: Config) -> None:
    known = {**registered(), **{e.label: model_class(e.name) for e in config.models if e.label}}
    for pattern, settings in config.model_settings.items():
        matching = [kind for name, kind in known.items() if fnmatchcase(name, pattern)]
        if not matching:
            raise InputError(
                f"model_settings: unknown model {pattern!r}. {suggest(pattern, known)}"
            )
        valid = sorted({name for kind in matching for name in kind.model_fields})
        for key in settings:
            if key not in valid:
                hint = suggest(key, valid) if valid else "That model has no settings."
                raise InputError(f"unknown key 'model_settings.{pattern}.{key}'. {hint}")
