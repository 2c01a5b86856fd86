"""Where each document of a shard begins, and what it is called."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa


class Mark(NamedTuple):
    """From this sentence on. None leaves a field as it was, and "" says that there is none."""

    sentence: int
    id: str | None
    title: str | None


def followed(marks: Iterable[Sequence[object]], before: Sequence[object]) -> Iterable[Mark]:
    """Each mark with what it leaves as it was filled in."""
    for sentence, *fields in marks:
        before = [old if new is None else new for old, new in zip(before, fields, strict=True)]
        yield Mark(sentence, *before)  # type: ignore[arg-type]


def as_table(marks: Sequence[Mark]) -> pa.Table:
    types = pa.int64(), pa.string(), pa.string()
    columns = [pa.array([mark[n] for mark in marks], kind) for n, kind in enumerate(types)]
    return pa.table(columns, Mark._fields)
