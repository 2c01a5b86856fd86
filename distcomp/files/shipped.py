"""The files of `conf/`, which the wheel carries inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(name: str = "") -> Path:
    installed = _PACKAGE / "conf"
    return (installed if installed.is_dir() else _PACKAGE.parent / "conf") / name
