"""The error for a pattern that is not understood, which points at the place."""

import re

from distcomp.core.errors import InputError

_SHOWN = 40  # characters on each side of the place


def refusal(pattern: str, place: int, problem: str) -> InputError:
    """Word an error, with the pattern below it and a mark under one of its characters."""
    start = max(0, place - _SHOWN)
    shown = re.sub(r"\s", " ", pattern[start : place + _SHOWN])
    mark = " " * (place - start) + "^"
    return InputError(f"at character {place + 1} of the pattern: {problem}\n  {shown}\n  {mark}")
