"""Write a matrix for other tools, a block at a time and at full precision."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from distcomp.core.arrays import dense
from distcomp.core.errors import InputError
from distcomp.files.key_escapes import escape
from distcomp.store.location import Location

Block = Any  # dense, or sparse if the matrix names its columns
_COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CELLS = 1 << 22


@dataclass
class Keyed:
    """A matrix with a key for each row. Only a sparse one has named columns."""

    keys: Sequence[str]
    width: int
    blocks: Iterable[Block]
    columns: Sequence[str] | None = None
    facts: dict[str, Sequence[Any]] = field(default_factory=dict)  # more about each row

    def pieces(self) -> Iterator[tuple[slice, Block]]:
        """Blocks small enough to make dense, each with its rows."""
        first, step = 0, max(1, _CELLS // self.width)
        for block in self.blocks:
            for start in range(0, block.shape[0], step):
                piece = block[start : start + step]
                yield slice(first, first + piece.shape[0]), piece
                first += piece.shape[0]


@contextmanager
def _writing(path: Path) -> Iterator[Any]:
    """Compressed if the name says so, since gensim goes by the name."""
    with Location(str(path)).writing() as file:
        if compress := _COMPRESSORS.get(path.suffix):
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


def write_word2vec(matrix: Keyed, path: Path) -> list[Path]:
    with _writing(path) as file:
        file.write(b"%d %d\n" % (len(matrix.keys), matrix.width))
        _write_dense_lines(file, matrix)
    return [path]


def write_word2vec_binary(matrix: Keyed, path: Path) -> list[Path]:
    with _writing(path) as file:
        file.write(b"%d %d\n" % (len(matrix.keys), matrix.width))
        for rows, piece in matrix.pieces():
            for key, vector in zip(matrix.keys[rows], dense(piece).astype("<f4"), strict=True):
                file.write(b"%s %s\n" % (escape(key).encode(), vector.tobytes()))
    return [path]


def dissect_paths(prefix: Path, ending: str) -> list[Path]:
    stem = str(prefix).removesuffix(f".{ending}")
    return [Path(f"{stem}.{each}") for each in (ending, "rows", "cols")]


def write_dissect(matrix: Keyed, prefix: Path) -> list[Path]:
    ending, rival = ("dm", ".sm") if matrix.columns is None else ("sm", ".dm")
    paths = dissect_paths(prefix, ending)
    if (other := paths[0].with_suffix(rival)).exists():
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


def write_parquet(matrix: Keyed, path: Path) -> list[Path]:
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


def write_npy(matrix: Keyed, path: Path) -> list[Path]:
    """The vectors alone, in the order of the keys."""
    shape = len(matrix.keys), matrix.width
    with _writing(path) as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for _, piece in matrix.pieces():
            file.write(dense(piece).astype("<f4").tobytes())
    return [path]


def write_zarr(matrix: Keyed, path: Path) -> list[Path]:
    from distcomp.spaces.anndata_writer import write_anndata

    write_anndata(matrix, path)
    return [path]


Writer = Callable[[Keyed, Path], list[Path]]
WRITERS: dict[str, Writer] = {
    "word2vec": write_word2vec,
    "word2vec-binary": write_word2vec_binary,
    "dissect": write_dissect,
    "parquet": write_parquet,
    "zarr": write_zarr,
}
