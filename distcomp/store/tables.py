"""Parquet tables with checksums."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from distcomp.core.arrays import Array, offsets
from distcomp.store.location import Location
from distcomp.store.parts import read_part, write_parts
from distcomp.store.upgrade import has_migrations, upgraded

_OPTIONS = {"compression": "zstd", "write_statistics": False, "use_dictionary": False}
_MARK, _SEAL = b"xxh3", 12


def _footer_start(content: memoryview) -> int:
    return len(content) - 8 - int.from_bytes(content[-8:-4], "little")


def _seal(body: memoryview, footer: memoryview) -> bytes:
    checksum = xxhash.xxh3_64(body)
    checksum.update(footer)
    return _MARK + checksum.digest()


def _encoded(table: pa.Table, **options: Any) -> bytes:
    """Parquet's checksums leave out the footer. A hash of it all goes before that, unseen."""
    pq.write_table(table, sink := pa.BufferOutputStream(), **{**_OPTIONS, **options})
    content = memoryview(sink.getvalue())
    body, footer = content[: _footer_start(content)], content[_footer_start(content) :]
    return b"".join([body, _seal(body, footer), footer])


def _decoded(place: Location, raw: bytes, columns: Sequence[str] | None = None) -> pa.Table:
    start = _footer_start(content := memoryview(raw))
    seal = raw[start - _SEAL : start]
    if seal != _seal(content[: start - _SEAL], content[start:]):
        raise place.damaged("it does not match its checksum")
    try:
        file = pq.ParquetFile(pa.BufferReader(raw), page_checksum_verification=True)
        return file.read(columns, use_threads=False)
    except MemoryError:
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise place.damaged(str(error).splitlines()[0]) from None


def write_table(place: Location, table: pa.Table, **options: Any) -> None:
    place.write_bytes(_encoded(table, **options))


def read_table(place: Location, columns: Sequence[str] | None = None) -> pa.Table:
    """A table in today's format, whichever release wrote it."""
    if not has_migrations(place):
        return _decoded(place, place.read_bytes(), columns)
    table = upgraded(place, _decoded(place, place.read_bytes()))  # a migration may need any column
    return table if columns is None else table.select(columns)


def read_keys(place: Location) -> pa.Array:
    return read_table(place, ["key"])["key"].combine_chunks()


def write_partitions(place: Location, table: pa.Table, hashes: Array, partitions: int) -> None:
    """Split rows by hash, so that each partition's owner can read its share alone."""
    owners = hashes % partitions
    if partitions > 1:
        table = table.take(np.argsort(owners, kind="stable"))
    starts = offsets(np.bincount(owners, minlength=partitions))
    parts = (_encoded(table.slice(start, stop - start)) for start, stop in pairwise(starts))
    write_parts(place, partitions, parts)


def read_partition(place: Location, partition: int) -> pa.Table:
    return _decoded(place, read_part(place, partition))
