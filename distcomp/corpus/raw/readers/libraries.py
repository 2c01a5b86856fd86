"""The libraries of the extra `documents`."""

import importlib
from typing import Any

from distcomp.core.errors import InputError


def library(module: str, path: str, kind: str) -> Any:
    """Import what reads a file of this kind, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{path} is {kind}, which needs the extra `documents`.\n"
            "Install it: pip install 'distcomp[documents]'"
        ) from None
