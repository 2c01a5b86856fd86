"""Hashes of content and settings."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from distcomp.files.shipped import shipped_data
from distcomp.store.upgrade import implied_settings


def digest(content: Any) -> str:
    text = json.dumps(content, sort_keys=True, default=keyed)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def keyed(settings: BaseModel, *without: str) -> dict[str, Any]:
    """The part of a group of settings that enters a key: every value, default or not.

    Only a value that artefacts had before the setting existed is left out, so that they keep their
    keys. `upgrade.restored_settings` puts it back.
    """
    implied = implied_settings(type(settings))
    return {
        name: value
        for name, value in settings
        if name not in without and (name not in implied or value != implied[name])
    }


def algorithm(kind: str) -> tuple[int, str]:
    """The version of the code that builds a kind of artefact, and what last changed in it."""
    entry = shipped_data("formats/versions").get(kind, {})
    return int(entry.get("version", 1)), entry.get("change", "")
