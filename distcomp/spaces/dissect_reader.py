"""Read DISSECT's sparse `.sm` and dense `.dm`, with `.rows` and `.cols` if they are there."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array, csr_array, vstack

from distcomp.core.arrays import Array, Sparse
from distcomp.core.errors import InputError, excerpt, plural
from distcomp.files.compression import COMPRESSED_ENDINGS
from distcomp.files.key_escapes import unescape
from distcomp.files.streams import decode, open_text, read_text, refuse_binary
from distcomp.spaces.vector_reader import MAX_LINE, VectorFile

_ENDING = re.compile(rf"\.[sd]m({'|'.join(map(re.escape, COMPRESSED_ENDINGS))})?$", re.IGNORECASE)
_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
_CHUNK = 32 << 20


class Labelled(NamedTuple):
    rows: list[str]
    columns: list[str]
    matrix: Sparse
    notes: list[str]


def dissect_files(path: str) -> dict[str, str]:
    """The matrix, which may be named without its ending, and the lists of keys beside it."""
    packings = ("", *COMPRESSED_ENDINGS)
    candidates = (path + ending + packing for ending in ("", ".sm", ".dm") for packing in packings)
    matrix = next(filter(os.path.isfile, candidates), path)
    beside = {name: f"{_ENDING.sub('', matrix)}.{name}" for name in ("rows", "cols")}
    return {
        "matrix": matrix,
        **{name: file for name, file in beside.items() if os.path.isfile(file)},
    }


def is_sparse(path: str) -> bool:
    """`row column value`, as against a key and two numbers."""
    with open_text(path) as stream:
        lines = [line.split() for line in stream.peek(1 << 16).split(b"\n")[:200] if line.strip()]
    triples = [fields for fields in lines if len(fields) == 3]
    if len(triples) <= len(lines) / 2:
        return False
    if (
        sum(bool(re.match(_DECIMAL, decode(f[1]).replace(",", "."))) for f in triples)
        < len(triples) / 2
    ):
        return True
    # Columns that are numbered look like values. Then only the ending, or repeated rows, can tell.
    if ending := _ENDING.search(path):
        return ending[0][1] in "sS"
    repeated = len({fields[0] for fields in triples}) < 0.7 * len(triples)
    return repeated and all(fields[1].isdigit() for fields in triples)


def read_dissect(path: str) -> Labelled:
    files = dissect_files(path)
    found = (_read_sparse if is_sparse(files["matrix"]) else _read_dense)(files["matrix"])
    rows, columns = (
        _read_keys(files[name]) if name in files else None for name in ("rows", "cols")
    )
    if columns and not is_sparse(files["matrix"]):
        if len(columns) != len(found.columns):
            raise InputError(
                f"{files['cols']} names {len(columns):,} columns, "
                f"but {files['matrix']} has {len(found.columns):,}."
            )
        found = found._replace(columns=columns)
    return aligned(
        found, rows or found.rows, columns or found.columns, files["matrix"], "its .rows and .cols"
    )


def aligned(
    found: Labelled, rows: list[str], columns: list[str], path: str, source: str
) -> Labelled:
    """The same cells under other lists of keys. Those that the lists lack are counted."""
    cells = found.matrix.tocoo()
    new_rows, new_columns = (
        pc.index_in(pa.array(old, pa.string()), pa.array(new, pa.string()))
        .fill_null(-1)
        .to_numpy()[places]
        for old, new, places in ((found.rows, rows, cells.row), (found.columns, columns, cells.col))
    )
    kept = (new_rows >= 0) & (new_columns >= 0)
    places = (new_rows[kept], new_columns[kept])
    matrix = coo_array((cells.data[kept], places), (len(rows), len(columns))).tocsr()
    lost = int(np.sum(~kept))
    if lost > len(kept) / 2:
        raise InputError(
            f"{path}: {lost:,} of its {len(kept):,} cells have keys that are not in {source}.\n"
            "The files probably do not belong together."
        )
    notes = [f"left out {plural(lost, 'cell')} whose keys are not in {source}"] if lost else []
    return Labelled(rows, columns, matrix, found.notes + notes)


def _read_keys(path: str) -> list[str]:
    keys = (re.findall(r"[^ \t]+", line)[:1] for line in read_text(path).split("\n"))
    return list(dict.fromkeys(unescape(key[0]) for key in keys if key))


def _read_dense(path: str) -> Labelled:
    file = VectorFile(path, counts=True, escaped=True)
    rows: dict[str, Sparse] = {}
    count = 0
    for key, vector in file:
        count += 1
        if key not in rows:
            rows[key] = csr_array(vector[None])
    if count > 2 * len(rows):
        raise InputError(
            f"{path} repeats most of its keys, so it is probably sparse, with numbered columns.\n"
            "If so, give its name the ending .sm."
        )
    matrix = vstack(list(rows.values()), format="csr")
    repeated = [f"kept the first of {plural(count - len(rows), 'repeated key')}"] * (
        count > len(rows)
    )
    return Labelled(
        list(rows), [str(n) for n in range(matrix.shape[1])], matrix, file.notes + repeated
    )


def _read_sparse(path: str) -> Labelled:
    keys: tuple[dict[str, int], dict[str, int]] = ({}, {})
    parts: tuple[list[Array], list[Array], list[Array]] = ([], [], [])
    for first, lines in _line_arrays(path):
        filled = np.flatnonzero(pc.binary_length(lines).to_numpy())
        fields = pc.ascii_split_whitespace(lines.take(filled))
        wrong = pc.list_value_length(fields).to_numpy() != 3
        if not wrong.any():
            values = pc.replace_substring(pc.list_element(fields, 2), ",", ".")
            wrong = ~pc.match_substring_regex(values, _DECIMAL).to_numpy(zero_copy_only=False)
            grouped = pc.match_substring_regex(pc.list_element(fields, 2), r"^[1-9]\d{0,2},\d{3}$")
            wrong |= grouped.to_numpy(zero_copy_only=False)  # 1,234 could be either number
        if wrong.any():
            line = int(filled[wrong.argmax()])
            raise InputError(
                f"{path}, line {first + line:,}: {excerpt(lines[line].as_py())} should be "
                "`row column value`, with a plain number for the value."
            )
        for side, known in enumerate(keys):
            coded = pc.list_element(fields, side).dictionary_encode()
            codes = [
                known.setdefault(unescape(k), len(known)) for k in coded.dictionary.to_pylist()
            ]
            parts[side].append(np.array(codes, np.int32)[coded.indices.to_numpy()])
        parts[2].append(values.cast(pa.float64()).to_numpy())
    rows, columns, data = map(np.concatenate, parts)
    matrix = coo_array((data, (rows, columns)), tuple(map(len, keys))).tocsr()  # sums duplicates
    return Labelled(list(keys[0]), list(keys[1]), matrix, [])


def _line_arrays(path: str) -> Iterator[tuple[int, pa.Array]]:
    """Trimmed lines, many at a time, and the number of the first."""
    first = 1
    with open_text(path) as stream:
        refuse_binary(path, stream.peek(4096))
        while chunk := stream.peek(_CHUNK):
            size = chunk.rfind(b"\n") + 1 if len(chunk) == _CHUNK else len(chunk)
            if len(chunk) - size > MAX_LINE:
                line = first + chunk.count(b"\n")
                raise InputError(f"{path}, line {line:,}: the line is longer than 16 MB.")
            stream.skip_to(stream.position + size)
            whole = pa.array([chunk[:size].removeprefix(codecs.BOM_UTF8)], pa.binary())
            lines = pc.split_pattern(whole, b"\n").flatten()
            try:
                lines = lines.cast(pa.string())
            except pa.ArrowInvalid:
                lines = pa.array(map(decode, lines.to_pylist()), pa.string())
            yield first, pc.ascii_trim_whitespace(lines)
            first += len(lines) - 1
