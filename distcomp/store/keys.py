"""Hashes of content and settings. A new setting at its default changes none of them."""

import hashlib
import json
from functools import cache
from typing import Any

from pydantic import BaseModel

from distcomp.files.shipped import shipped_data


def digest(content: Any) -> str:
    text = json.dumps(content, sort_keys=True, default=keyed)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def keyed(settings: BaseModel, *without: str) -> dict[str, Any]:
    """The part of a group of settings that enters a key."""
    optional = _optional(type(settings))
    return {
        name: value
        for name, value in settings
        if name not in without and (name not in optional or value != optional[name])
    }


@cache
def _optional(group: type[BaseModel]) -> dict[str, Any]:
    """The defaults of the settings that format 1 did not have. A user's own class has none."""
    released = shipped_data("formats/keys-1")
    ours = [base for base in group.__mro__ if base.__module__.startswith("distcomp.")]
    ours = [base for base in ours if issubclass(base, BaseModel)]
    later = {name for base in ours for name in vars(base)["__pydantic_fields__"]}
    later -= {name for base in ours for name in released.get(base.__name__, ())}
    return {name: group.model_fields[name].get_default(call_default_factory=True) for name in later}


def algorithm(kind: str) -> tuple[int, str]:
    """The version of the code that builds a kind of artefact, and what last changed in it."""
    own = shipped_data("formats/versions").get(kind, {})
    return int(own.get("version", 1)), own.get("change", "")
