"""Add the fields of a user's table to the documents that its rows name."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.errors import InputError, excerpt, plural, some, suggest
from distcomp.files.headed_tables import read_table
from distcomp.files.spreadsheet import keyword
from distcomp.store.documents import FILE, FOLDER, ID

_KEY_HEADINGS = {
    *("id", "docid", "documentid", "textid", "doc", "document"),
    *("file", "filename", "filepath", "path"),
}
_FOLDERS = r"^.*/"
_SUFFIXES = r"(\.[A-Za-z]\w{0,7})?(\.(gz|bz2|xz|zst))?$"


class MetadataTable(NamedTuple):
    name: str  # without its folder, since a bundle may hold the notes that name it
    columns: dict[str, pa.Array]  # an empty cell is null
    lines: list[int]  # of each row in the file
    key: str | None  # the column that the user said names the documents
    notes: list[str]


class _Join(NamedTuple):
    """One way to find each document's row."""

    column: str
    by: str  # what of a document the column's cells are
    cells: pa.Array
    names: pa.Array  # of each document

    @property
    def rows_matched(self) -> int:
        is_matched = pc.is_in(self.cells, self.names, skip_nulls=True)
        return len(self.cells.filter(is_matched).unique())


def read_metadata(path: str, key: str | None) -> MetadataTable:
    header, rows, notes = read_table(path)
    lines = list(rows)
    if len(header) < 2 or not lines:
        raise InputError(
            f"{path} should have a header, and a row for each document: its id or its file's name "
            "in one column, and its fields in the others."
        )
    if key is not None and key not in header:
        raise InputError(f"metadata.key: {path} has no column {key!r}. {suggest(key, header)}")
    columns = {
        heading: pa.array([" ".join(line.cells[n].split()) or None for line in lines], pa.string())
        for n, heading in enumerate(header)
        if heading == key or any(line.cells[n] for line in lines)
    }
    name = os.path.basename(path.partition("?")[0])
    notes = [note.replace(path, name) for note in notes]
    return MetadataTable(name, columns, [line.number for line in lines], key, notes)


def add_fields(fields: pa.Table, table: MetadataTable) -> tuple[pa.Table, list[str]]:
    """Give the documents' fields with the table's, and notes. A filled cell replaces a value."""
    join = _best_join(fields, table)
    _check_repeats(table, join)
    rows = pc.index_in(join.names, join.cells, skip_nulls=True)
    columns = dict(zip(fields.column_names, fields.columns, strict=True))
    replaced = []
    for heading, cells in table.columns.items():
        if heading == join.column:
            continue
        name = f"{heading}_1" if heading in (ID, FILE, FOLDER) else heading
        values = cells.take(rows)
        if name in columns and pc.any(pc.not_equal(values, columns[name])).as_py():
            replaced.append(name)
        columns[name] = pc.coalesce(values, columns.get(name, values))

    given = f"{len(rows) - rows.null_count:,} of {plural(len(rows), 'document')}"
    notes = [*table.notes, f"{table.name}: the column {join.column!r} names {given} by {join.by}"]
    is_matched = pc.is_in(join.cells, join.names, skip_nulls=True).to_numpy(zero_copy_only=False)
    if unmatched := np.flatnonzero(~is_matched).tolist():
        places = [
            f"line {table.lines[row]}, {excerpt(join.cells[row].as_py() or '')}"
            for row in unmatched[:5]
        ]
        listed = some(places, 5, len(unmatched))
        notes.append(f"{table.name}: no document matches {plural(len(unmatched), 'row')}: {listed}")
    if replaced:
        notes.append(f"{table.name}: its values replace the corpus's own in {', '.join(replaced)}")
    return pa.table(columns), notes


def _best_join(fields: pa.Table, table: MetadataTable) -> _Join:
    """Try the columns that are headed as ids, then those that name a field, and then the first.

    Any other column could match by chance, as a count of pages matches ids that are numbers.
    """
    headings = list(table.columns)
    candidates = [table.key] if table.key else [h for h in headings if keyword(h) in _KEY_HEADINGS]
    shared = [table.key] if table.key else [] if candidates else headings[:1]
    by_field = [
        _Join(h, f"their field {h!r}", table.columns[h], fields[h].combine_chunks())
        for h in shared
        if h in fields.column_names and h not in (ID, FILE)
    ]
    by_name = [
        join for h in candidates or headings[:1] for join in _joins(fields, h, table.columns)
    ]
    best = max([*by_field, *by_name], key=lambda join: join.rows_matched)
    if best.rows_matched:
        return best
    cell = next(iter(best.cells.drop_null()[:1].to_pylist()), "")
    example = pc.coalesce(fields[ID], fields[FILE])[0].as_py()
    raise InputError(
        f"no row of {table.name} names a document. Its column {best.column!r} has such as "
        f"{excerpt(cell)}, and a document is called {excerpt(example)}.\n"
        "Head the column of ids or file names `id` or `file`, or --set metadata.key=COLUMN."
    )


def _joins(fields: pa.Table, heading: str, columns: Mapping[str, pa.Array]) -> Iterator[_Join]:
    """List the ways in which a column may name documents, the most exact first."""
    cells, files = columns[heading], _composed(fields[FILE].combine_chunks())
    yield _Join(heading, "id", cells, _composed(fields[ID].combine_chunks()))
    paths = pc.replace_substring_regex(pc.replace_substring(cells, "\\", "/"), r"^\./", "")
    yield _Join(heading, "file", paths, files)
    yield _Join(heading, "file", _without(_SUFFIXES, paths), _without(_SUFFIXES, files))
    names, file_names = _without(_FOLDERS, paths), _without(_FOLDERS, files)
    yield _Join(heading, "the file's name alone", names, file_names)
    stems = _without(_SUFFIXES, names), _without(_SUFFIXES, file_names)
    yield _Join(heading, "the file's name alone", *stems)


def _composed(texts: pa.Array) -> pa.Array:
    """Write accents as a table's cells have them. macOS keeps them apart in a file's name."""
    coded = texts.dictionary_encode()
    distinct = [unicodedata.normalize("NFC", text) for text in coded.dictionary.to_pylist()]
    return pa.array(distinct, pa.string()).take(coded.indices)


def _without(expression: str, texts: pa.Array) -> pa.Array:
    coded = texts.dictionary_encode()
    cut = pc.replace_substring_regex(coded.dictionary, expression, "", max_replacements=1)
    return cut.take(coded.indices)


def _check_repeats(table: MetadataTable, join: _Join) -> None:
    """Refuse two rows that say different things of one document."""
    firsts = pc.index_in(join.cells, join.cells)
    is_used = pc.is_in(join.cells, join.names, skip_nulls=True)
    for heading, cells in table.columns.items():
        filled = cells.fill_null("")
        differs = pc.and_(is_used, pc.not_equal(filled, filled.take(firsts)))
        if heading != join.column and (row := pc.index(differs, True).as_py()) >= 0:
            raise InputError(
                f"{table.name}, lines {table.lines[firsts[row].as_py()]} and {table.lines[row]}: "
                f"both name {excerpt(join.cells[row].as_py())}, but they differ in {heading!r}.\n"
                "Keep one of them."
            )
