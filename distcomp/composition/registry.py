"""Models by name."""

import hashlib
import marshal
import os
import re
import runpy
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar

from distcomp.composition.protocol import Model
from distcomp.core.errors import InputError, suggest
from distcomp.core.space import Space
from distcomp.store.artefact import read_stamped
from distcomp.store.location import Location
from distcomp.store.upgrade import restored_settings

Class = TypeVar("Class", bound=type[Model])
MODEL_NAME = r"\w[\w.+-]*"
_FAMILIES = (
    "context.models",
    "fixed",
    "linear",
    "shifts",
    "matrices",
    "autoencoders",
    "lexicalised",
    "networks",
    "verbs",
)
_models: dict[str, type[Model]] = {}
_versions: dict[str, str] = {}
_begun: set[str] = set()
_importing = threading.RLock()


def register(name: str) -> Callable[[Class], Class]:
    """A class decorator that makes a model known to `make_model` and to configurations."""
    if not re.fullmatch(MODEL_NAME, name) or name in ("all", "default"):
        raise InputError(f"{name!r} cannot name a model. Use letters, digits, '.', '+' and '-'.")

    def add(model: Class) -> Class:
        if not is_built_in(model):
            _import_families()
        if name in _models and is_built_in(_models[name]):
            raise InputError(f"distcomp has a model called {name!r}. Choose another name.")
        if not is_built_in(model):
            _versions[name] = _hash_source(sys._getframe(1).f_code)
        model.name = name
        _models[name] = model
        return model

    return add


def is_built_in(model: type[Model]) -> bool:
    return model.__module__.startswith("distcomp.")


@cache
def _import_families() -> None:
    for family in _FAMILIES:
        import_module(f"distcomp.composition.{family}")


def _import_plugins(listed: str) -> None:
    """Code is never named by a configuration or a run, which may be somebody else's."""
    for plugin in entry_points(group="distcomp.models"):
        plugin.load()
    for path in filter(None, listed.split(os.pathsep)):
        if not os.path.isfile(path):
            raise InputError(f"DISTCOMP_PLUGINS names {path}, which is not a file.")
        try:
            runpy.run_path(path, run_name="plugin")
        except Exception as error:
            lines = [
                f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path
            ]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from None


def registered() -> dict[str, type[Model]]:
    _import_families()
    with _importing:
        if (listed := os.environ.get("DISTCOMP_PLUGINS", "")) not in _begun:
            _begun.add(listed)  # first, as a plugin may ask for a model while it is imported
            try:
                _import_plugins(listed)
            except BaseException:
                _begun.remove(listed)
                raise
    order = [f"distcomp.composition.{family}" for family in _FAMILIES]
    places = {name: [*order, m.__module__].index(m.__module__) for name, m in _models.items()}
    return {name: _models[name] for name in sorted(places, key=places.__getitem__)}


def code_version(model: type[Model]) -> str | None:
    """For a user's model, a hash of the code that registered it, so that an edit refits it."""
    return _versions.get(model.name)


def _hash_source(code: CodeType) -> str:
    if os.path.isfile(code.co_filename):
        return hashlib.sha256(Path(code.co_filename).read_bytes()).hexdigest()[:16]
    return hashlib.sha256(marshal.dumps(code)).hexdigest()[:16]


def model_class(name: str) -> type[Model]:
    if name not in (models := registered()):
        raise InputError(
            f"unknown model {name!r}. {suggest(name, models)}\n"
            "A model of your own must be imported first, or named in DISTCOMP_PLUGINS."
        )
    return models[name]


def settings_for(name: str, label: str, patterns: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """What `model_settings` gives a model. Later patterns win."""
    fields = model_class(name).model_fields
    fitting = (own for p, own in patterns.items() if fnmatchcase(name, p) or fnmatchcase(label, p))
    return {key: value for own in fitting for key, value in own.items() if key in fields}


def make_model(name: str, **settings: Any) -> Model:
    """A model that is ready to `fit`, in scikit-learn's manner."""
    return model_class(name)(**settings)


def stored_model(name: str, settings: Mapping[str, Any]) -> Model:
    """A model with the settings that were stored for it, perhaps before it had all of today's."""
    return make_model(name, **restored_settings(model_class(name), settings))


def load_model(folder: str | os.PathLike[str], space: Space | None = None) -> Model:
    """Read what `Model.save` wrote. Given a space, check that the model was fitted in it."""
    place = Location(os.fspath(folder))
    if not (place / "model.json").exists():
        raise InputError(f"{folder} holds no saved model: it has no model.json.")
    description = read_stamped(place / "model.json")
    model = stored_model(description["name"], description["settings"])
    return model.restore(place, space)
