"""Write a matrix for other tools, a block at a time and at full precision."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from distcomp.core.arrays import dense
from distcomp.core.errors import InputError, suggest
from distcomp.files.key_escapes import escape, mark_for
from distcomp.files.output import Output
from distcomp.spaces.keyed import Block, Keyed

_COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def _writing(path: Output) -> Iterator[Any]:
    """Compressed if the name says so, since gensim goes by the name."""
    with path.writing() as file:
        if compress := _COMPRESSORS.get(Path(path.name).suffix):
            with compress(file, "wb") as compressed:
                yield compressed
        else:
            yield file


def _escaped(keys: Iterable[str]) -> pa.Array:
    return pa.array(map(escape, keys), pa.string())


def _write_lines(file: IO[bytes], *fields: pa.Array) -> None:
    lines = pc.binary_join_element_wise(*fields, " ")
    if len(lines):
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        file.write(whole[0].as_buffer())
        file.write(b"\n")


def _write_dense_lines(file: IO[bytes], matrix: Keyed) -> None:
    for rows, piece in matrix.pieces():
        numbers = pa.array(dense(piece).ravel()).cast(pa.string())  # the shortest exact digits
        lists = pa.ListArray.from_arrays(np.arange(0, len(numbers) + 1, matrix.width), numbers)
        _write_lines(file, _escaped(matrix.keys[rows]), pc.binary_join(lists, " "))


def _header(matrix: Keyed) -> bytes:
    return b"%d %d%s\n" % (len(matrix.keys), matrix.width, mark_for(matrix.keys))


def write_word2vec(matrix: Keyed, path: Output) -> list[Output]:
    with _writing(path) as file:
        file.write(_header(matrix))
        _write_dense_lines(file, matrix)
    return [path]


def write_word2vec_binary(matrix: Keyed, path: Output) -> list[Output]:
    with _writing(path) as file:
        file.write(_header(matrix))
        for rows, piece in matrix.pieces():
            for key, vector in zip(matrix.keys[rows], dense(piece).astype("<f4"), strict=True):
                file.write(b"%s %s\n" % (escape(key).encode(), vector.tobytes()))
    return [path]


def write_dissect(matrix: Keyed, prefix: Output) -> list[Output]:
    ending, rival = ("dm", ".sm") if matrix.columns is None else ("sm", ".dm")
    stem = prefix.name.removesuffix(f".{ending}")
    paths = [prefix.beside(f"{stem}.{each}") for each in (ending, "rows", "cols")]
    if Path(other := stem + rival).exists():
        raise InputError(f"{other} needs the same .rows and .cols files. Choose another name.")
    keys = _escaped(matrix.keys)
    columns = _escaped(matrix.columns or map(str, range(matrix.width)))
    with _writing(paths[0]) as file:
        if matrix.columns is None:
            _write_dense_lines(file, matrix)
        else:
            for rows, piece in matrix.pieces():
                cells = piece.tocoo()
                values = pa.array(cells.data).cast(pa.string())
                _write_lines(file, keys[rows].take(cells.row), columns.take(cells.col), values)
    for path, listed in zip(paths[1:], (keys, columns), strict=True):
        with _writing(path) as file:
            _write_lines(file, listed)
    return paths


def write_parquet(matrix: Keyed, path: Output) -> list[Output]:
    """A line for each vector, or for each cell of a sparse matrix."""
    described = pa.table({"key": pa.array(matrix.keys, pa.string()), **matrix.facts})
    columns = pa.array(matrix.columns or [], pa.string())

    def table(rows: slice, piece: Block) -> pa.Table:
        if matrix.columns is None:
            vectors = pa.FixedSizeListArray.from_arrays(np.ravel(piece), matrix.width)
            return described[rows].append_column("vector", vectors)
        cells = piece.tocoo()
        values = cells.data.astype(np.int64) if cells.data.dtype.kind == "u" else cells.data
        long = described[rows].drop_columns(["count"] * ("count" in matrix.facts)).take(cells.row)
        return long.append_column("context", columns.take(cells.col)).append_column(
            "value", [values]
        )

    tables = (table(*each) for each in matrix.pieces())
    first = next(tables)
    with _writing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for later in tables:
            writer.write_table(later)
    return [path]


def write_npy(matrix: Keyed, path: Output) -> list[Output]:
    """The vectors alone, in the order of the keys."""
    shape = len(matrix.keys), matrix.width
    with _writing(path) as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for _, piece in matrix.pieces():
            file.write(dense(piece).astype("<f4").tobytes())
    return [path]


def write_zarr(matrix: Keyed, path: Output) -> list[Output]:
    from distcomp.spaces.anndata_writer import write_anndata

    write_anndata(matrix, path)
    return [path]


Writer = Callable[[Keyed, Output], list[Output]]
WRITERS: dict[str, Writer] = {
    "word2vec": write_word2vec,
    "word2vec-binary": write_word2vec_binary,
    "dissect": write_dissect,
    "parquet": write_parquet,
    "zarr": write_zarr,
}
_ALIASES = {"word2vec-text": "word2vec", "w2v": "word2vec", "word2vec-bin": "word2vec-binary"}
_ALIASES |= {"anndata": "zarr"}


def find_writer(format: str, writers: Mapping[str, Writer] = WRITERS) -> Writer:
    if (write := writers.get(_ALIASES.get(format, format))) is None:
        raise InputError(f"unknown format {format!r}. {suggest(format, writers)}")
    return write
