"""Choose documents by conditions on their fields, such as `year=1970..1979` or `country!=USA`."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, excerpt, plural, some, suggest
from distcomp.core.field_values import bounds
from distcomp.index.documents import Field, Selection, Value
from distcomp.query.contents import RunContents
from distcomp.store.documents import DECADE, FOLDER

Where = str | Sequence[str] | Selection | None  # the explorer chooses its documents itself
MISSING = "(missing)"  # how the group of missing values is shown, and may be asked for
MOST_GROUPS = 250  # of a history, or of shares of senses

_CONDITION = re.compile(r"\s*(.*?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*", re.DOTALL)
_VALUES_NAMED, _VALUES_SEARCHED = 8, 20_000


def selected(run: RunContents, where: Where) -> Selection | None:
    """Give the documents that meet all the conditions, or None if there is no condition."""
    if isinstance(where, Selection):
        return where
    conditions = _listed(where)
    return run.recent(_selected, conditions) if conditions else None


def _selected(run: RunContents, conditions: tuple[str, ...]) -> Selection:
    each = [_meeting(run, condition) for condition in conditions]
    flags = np.logical_and.reduce(each)
    if not flags.any():
        pairs = zip(conditions, each, strict=True)
        counts = "; ".join(f"{excerpt(text)} has {alone.sum():,}" for text, alone in pairs)
        raise InputError(f"no document meets every condition. Alone, {counts}.")
    return Selection(run.documents, flags, " and ".join(conditions))


def notes_on(selection: Selection | None) -> list[str]:
    """Say how much of the corpus an answer is about, unless it is about all."""
    if selection is None:
        return []
    documents = f"{len(selection):,} of {plural(len(selection.documents), 'document')}"
    return [f"{selection.name}: {documents}, with {plural(selection.tokens, 'token')}"]


def field_named(run: RunContents, name: str) -> Field:
    names = run.documents.names
    alike = [known for known in names if known.lower() == str(name).lower()]
    if name in names or len(alike) == 1:
        return run.documents.field(name if name in names else alike[0])
    message = f"the documents have no field {excerpt(str(name))}. {suggest(str(name), names)}"
    if "documents" not in run.artefacts:
        message += "\nAn earlier release built this run. Repeat its command to read the fields."
    elif "Did you mean" not in message:
        message += "\n`distcomp run --metadata TABLE` adds fields from a spreadsheet."
    raise InputError(message)


def groups_of(field: Field, within: Selection | None) -> list[tuple[int, Value]]:
    """List the number and the value of each group that some documents have, in order."""
    groups = field.groups if within is None else field.groups[within.flags]
    numbers = np.flatnonzero(np.bincount(groups))
    return list(zip(numbers.tolist(), field.values.take(numbers).to_pylist(), strict=True))


def groups_to_describe(field: Field, within: Selection | None) -> list[tuple[int, Value]]:
    """List the groups for a question that looks into each, and so cannot take very many."""
    groups = groups_of(field, within)
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"{excerpt(field.name)} has {len(groups):,} groups, and this takes at most "
            f"{MOST_GROUPS}.\nChoose a coarser field, or fewer documents with --where."
        )
    return groups


def in_group(run: RunContents, field: Field, number: int, within: Selection | None) -> Selection:
    """Give those of some documents that are in one group of a field."""
    flags = field.groups == number
    name = f"{field.name}={shown(field.values[number].as_py())}"
    return Selection(run.documents, flags if within is None else flags & within.flags, name)


def shown(value: Value) -> str:
    return MISSING if value is None else str(value)


def _listed(where: str | Sequence[str] | None) -> tuple[str, ...]:
    conditions = [] if where is None else [where] if isinstance(where, str) else where
    if not isinstance(conditions, list | tuple) or not all(isinstance(c, str) for c in conditions):
        raise InputError('a condition is a text such as "year=1970..1979", or a list of them.')
    return tuple(conditions)


def _meeting(run: RunContents, condition: str) -> Array:
    """Flag the documents that meet one condition."""
    text = unicodedata.normalize("NFC", condition.encode(errors="replace").decode())
    if not (match := _CONDITION.fullmatch(text)) or not match[1]:
        raise InputError(
            f"{excerpt(condition)} is no condition. Write FIELD=VALUE, as in year=1975, "
            "year=1970..1979, country=USA,GBR or country!=USA."
        )
    name, operator, values = match.groups()
    field = field_named(run, name)
    if operator[0] in "<>":
        chosen = _beyond(field, operator, values)
    else:
        chosen = np.logical_or.reduce([_having(field, each) for each in _split(field, values)])
    if operator == "!=":
        chosen = ~chosen
    if not chosen.any():
        raise InputError(f"no document has {excerpt(condition)}. {_choices(field, values)}")
    return np.asarray(chosen[field.groups])


def _split(field: Field, values: str) -> list[str]:
    """Commas part the values, unless they stand in quotes, or the whole is one value."""
    if not values or (field.kind == "text" and _flags(pc.equal(field.values, values)).any()):
        return [values]
    (parts,) = csv.reader([" ".join(values.splitlines())], skipinitialspace=True)
    # A stray comma must not bring in the documents that lack the field.
    return [part.strip() for part in parts if part.strip()] or [""]


def _having(field: Field, value: str) -> Array:
    """Flag the field's values that one typed value or range stands for. There must be some."""
    if value in ("", MISSING):
        chosen = _flags(pc.is_null(field.values))
    elif field.kind == "text":
        chosen = _having_text(field, value)
    else:
        first, is_range, last = value.partition("..")
        low = _bounds(field, first)[0] if first.strip() else None
        high = _bounds(field, last if is_range else first)[1] if last or not is_range else None
        chosen = _between(field, low, high)
    if not chosen.any():
        asked = excerpt(f"{field.name}={value}")
        raise InputError(f"no document has {asked}. {_choices(field, value)}")
    return chosen


def _having_text(field: Field, value: str) -> Array:
    chosen = _flags(pc.equal(field.values, value))
    if field.name == FOLDER:  # which holds those below it too
        folder = value.rstrip("/")
        return chosen | _matching(field, re.escape(folder) + "(/.*)?")
    if not chosen.any() and "*" in value:
        return _matching(field, ".*".join(map(re.escape, value.split("*"))))
    return chosen


def _matching(field: Field, expression: str) -> Array:
    return _flags(pc.match_substring_regex(field.values, f"^(?s:{expression})$"))


def _beyond(field: Field, operator: str, value: str) -> Array:
    if field.kind == "text":
        raise InputError(
            f"{excerpt(field.name)} holds text, so it takes = or != but not {operator}."
        )
    low, high = _bounds(field, value)
    comparison, bound = {
        "<": (pc.less, low),
        "<=": (pc.less_equal, high),
        ">": (pc.greater, high),
        ">=": (pc.greater_equal, low),
    }[operator]
    return _flags(comparison(field.values, bound))


def _bounds(field: Field, value: str) -> tuple[Any, Any]:
    if field.name.endswith(DECADE):
        value = value.strip().removesuffix("s")
    try:
        return bounds(field.kind, value.strip())
    except InputError as error:
        raise InputError(f"{excerpt(field.name)}: {error} {_choices(field, value)}") from None


def _between(field: Field, low: Any, high: Any) -> Array:
    chosen = _flags(pc.is_valid(field.values))
    if low is not None:
        chosen = chosen & _flags(pc.greater_equal(field.values, low))
    if high is not None:
        chosen = chosen & _flags(pc.less_equal(field.values, high))
    return chosen


def _choices(field: Field, value: str) -> str:
    """Name the values that are near a typed one, or else those that there are."""
    values = field.values.drop_null()
    names = list(map(str, values[:_VALUES_SEARCHED].to_pylist()))
    if field.kind == "text":
        by_lower_case = {name.lower(): name for name in names}
        if near := get_close_matches(value.lower(), by_lower_case):
            return f"Did you mean {' or '.join(excerpt(by_lower_case[name]) for name in near)}?"
        hint = " It holds text, which has no ranges." if ".." in value else ""
        listed = some([excerpt(name) for name in names[:_VALUES_NAMED]], _VALUES_NAMED, len(values))
        return f"Its values are {listed}.{hint}"
    if len(values) <= _VALUES_NAMED:
        return f"Its values are {', '.join(names)}."
    near = get_close_matches(value, names)
    return f"Its values run from {values[0]} to {values[-1]}" + (
        f", and include {', '.join(sorted(near))}." if near else "."
    )


def _flags(booleans: pa.Array) -> Array:
    return np.asarray(booleans.fill_null(False).to_numpy(zero_copy_only=False))
