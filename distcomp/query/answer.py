"""A question's answer with its notes, which Python, the commands and the explorer only present."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Generic, ParamSpec, Self, TypeVar

from distcomp.grammar.tree import Tree

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


@dataclass
class Answer(Generic[Value]):
    value: Value
    notes: Sequence[str] = ()  # all that was assumed or left out
    warnings: Sequence[str] = ()  # what must be said even where notes are not shown
    rows: Sequence[dict[str, Any]] = ()  # of a value that is a DataFrame, with None for NaN
    trees: Sequence[Tree] = ()  # one for each text that was asked about

    def warning(self, warnings: Sequence[str]) -> Self:
        """Give the same answer with some more warnings, which are notes too."""
        return replace(self, notes=[*self.notes, *warnings], warnings=[*self.warnings, *warnings])

    def warned(self) -> Value:
        for warning in self.warnings:
            warnings.warn(warning, stacklevel=3)
        return self.value


def question(answer: Callable[Arguments, Answer[Value]]) -> Callable[Arguments, Value]:
    """A plain call gives the value, and warns. `Run.ask` gives the whole answer."""

    @wraps(answer)
    def ask(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        return answer(*arguments, **options).warned()

    return ask


def as_plain(value: Any) -> Any:
    """Turn an answer's named tuples into dictionaries, however they are nested, for JSON."""
    if hasattr(value, "_asdict"):
        return {name: as_plain(part) for name, part in value._asdict().items()}
    return list(map(as_plain, value)) if isinstance(value, list | tuple) else value
