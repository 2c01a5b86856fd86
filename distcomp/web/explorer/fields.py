"""The fields and the values that the page offers, to choose documents by."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.index.documents import Documents, Field
from distcomp.query.conditions import MOST_GROUPS
from distcomp.store.documents import DECADE, FILE, ID, TITLE, YEAR
from distcomp.web.explorer.replies import Json, as_text

_NAMES_OF_DOCUMENTS = (FILE, TITLE, ID)
_MOST_VALUES = 300  # in one list; the others are found by typing


def offered_fields(documents: Documents) -> list[Json]:
    """Describe the fields in which documents differ, the likeliest to be compared by first."""
    fields = [field for field in map(documents.field, documents.names) if len(field.values) > 1]
    return [_described(field) for field in sorted(fields, key=_unlikeliness)]


def _unlikeliness(field: Field) -> tuple[bool, ...]:
    return (
        field.name in _NAMES_OF_DOCUMENTS,
        field.name != DECADE,
        field.name != YEAR,
        len(field.values) > MOST_GROUPS,
    )


def _described(field: Field) -> Json:
    """`ends` are the values of two sides to start from: the first and last, or the commonest."""
    present = field.values.drop_null()
    if field.kind == "text":
        sizes = np.bincount(field.groups)[: len(present)]
        ends = np.argsort(-sizes, kind="stable")[:2].tolist()
    else:
        ends = sorted({0, len(present) - 1})
    return {
        "name": field.name,
        "kind": field.kind,
        "ends": [as_text(present[place].as_py()) for place in ends],
        "has_history": len(field.values) <= MOST_GROUPS,
        "names_documents": field.name in _NAMES_OF_DOCUMENTS,
    }


def values_of(field: Field, typed: str) -> Json:
    """List the values that hold some text, each with its number of documents."""
    places = np.arange(len(field.values))
    if typed:
        has_text = pc.match_substring(field.values.cast(pa.string()), typed, ignore_case=True)
        places = places[has_text.fill_null(False).to_numpy(zero_copy_only=False)]
    listed = places[:_MOST_VALUES]
    values = map(as_text, field.values.take(listed).to_pylist())
    sizes = np.bincount(field.groups)[listed].tolist()
    return {"values": list(zip(values, sizes, strict=True)), "total": len(places)}
