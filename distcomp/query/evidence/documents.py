"""The corpus's documents, or how many there are in each group."""

from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, plural
from distcomp.index.documents import Documents, Field, Selection, Value
from distcomp.query.answer import Answer
from distcomp.query.conditions import Where, field_named, groups_of, notes_on, selected
from distcomp.query.contents import RunContents
from distcomp.store.documents import FILE, ID


class Document(NamedTuple):
    document: str  # its id, or without one its file
    tokens: int  # punctuation included
    metadata: dict[str, Value]


class DocumentGroup(NamedTuple):
    group: Value  # None for the documents that lack the field
    documents: int
    tokens: int


def list_documents(
    run: RunContents, k: int, where: Where, by: str | None
) -> Answer[list[Document] | list[DocumentGroup]]:
    if k < 0:
        raise InputError(f"k is {k}, but should be at least 1, or 0 for every row.")
    documents, within = run.documents, selected(run, where)
    whole = f"{plural(len(documents), 'document')}, with {plural(documents.tokens.sum(), 'token')}"
    notes = notes_on(within) or [whole]
    if by is not None:
        field = field_named(run, by)
        counts, tokens = group_sizes(documents, field, within)
        groups = [
            DocumentGroup(value, int(counts[number]), int(tokens[number]))
            for number, value in groups_of(field, within)
        ]
        return Answer(groups[: k or None], notes + _notes_on_cut(k, len(groups)))
    numbers = np.arange(len(documents)) if within is None else np.flatnonzero(within.flags)
    listed, rows = numbers[: k or None], []
    for fields, size in zip(documents.metadata(listed), documents.tokens[listed], strict=True):
        rows.append(Document(str(fields.pop(ID, fields[FILE])), int(size), fields))
    return Answer(rows, notes + _notes_on_cut(k, len(numbers)))


def group_sizes(
    documents: Documents, field: Field, within: Selection | None
) -> tuple[Array, Array]:
    """Count the documents and the tokens of each of a field's groups."""
    chosen = slice(None) if within is None else within.flags
    groups, count = field.groups[chosen], len(field.values)
    tokens = np.bincount(groups, documents.tokens[chosen], count).astype(np.int64)
    return np.bincount(groups, minlength=count), tokens


def _notes_on_cut(k: int, total: int) -> list[str]:
    return [f"these are the first {k:,} of {total:,}, and -k 0 lists all"] if 0 < k < total else []
