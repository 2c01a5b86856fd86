"""Parquet tables with checksums."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from distcomp.core.arrays import Array, offsets
from distcomp.core.errors import DistcompError
from distcomp.store.location import Location

_OPTIONS = {"compression": "zstd", "write_statistics": False, "write_page_checksum": True}


def write_table(place: Location, table: pa.Table, **options: Any) -> None:
    with place.writing() as file:
        pq.write_table(table, file, **{**_OPTIONS, "use_dictionary": False, **options})


def read_table(place: Location, columns: Sequence[str] | None = None) -> pa.Table:
    with _opened(place) as file:
        return file.read(columns, use_threads=False)


def read_keys(place: Location) -> pa.Array:
    return read_table(place, ["key"])["key"].combine_chunks()


def write_partitions(place: Location, table: pa.Table, hashes: Array, partitions: int) -> None:
    """Split rows by hash, so that each partition's owner can read its share alone."""
    owners = hashes % partitions
    if partitions > 1:
        table = table.take(np.argsort(owners, kind="stable"))
    starts = offsets(np.bincount(owners, minlength=partitions))
    options = {**_OPTIONS, "use_dictionary": False}
    with place.writing() as file, pq.ParquetWriter(file, table.schema, **options) as writer:
        for start, stop in pairwise(starts):
            writer.write_table(table.slice(start, stop - start), max(1, int(stop - start)))


def read_partition(place: Location, partition: int) -> pa.Table:
    with _opened(place, whole=False) as file:
        return file.read_row_group(partition, use_threads=False)


@contextmanager
def _opened(place: Location, whole: bool = True) -> Iterator[pq.ParquetFile]:
    source: Any = Path(place.url)
    if place.is_remote:
        source = pa.BufferReader(place.read_bytes()) if whole else _RemoteFile(place)
    try:
        with pq.ParquetFile(source, page_checksum_verification=True) as file:
            yield file
    except (DistcompError, PermissionError, MemoryError):
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise place.damaged(str(error).splitlines()[0]) from None


class _RemoteFile(io.RawIOBase):
    """Reads ranges, and tells an outage from damage."""

    def __init__(self, place: Location) -> None:
        self._place, self._position = place, 0
        try:
            with place.remote() as (system, name):
                self._size: int = system.size(name)
        except FileNotFoundError:
            raise place.damaged("no such file") from None

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        start = self._position
        self._position = self._size if size < 0 else min(start + size, self._size)
        with self._place.remote() as (system, name):
            ends = {"start": start, "end": self._position}
            return system.cat_file(name, **ends) if start < self._position else b""
