"""The files of `conf/`, which the wheel carries inside the package."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(name: str = "") -> Path:
    installed = _PACKAGE / "conf"
    return (installed if installed.is_dir() else _PACKAGE.parent / "conf") / name


@cache
def shipped_data(name: str) -> Any:
    """Every value is text, since a tag may be spelt NO or 1."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return yaml.load(shipped(f"{name}.yaml").read_bytes(), loader)
