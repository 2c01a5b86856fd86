"""Columns of 32-bit numbers, of which any rows can be read without the others.

Each column of each page is a zstd frame with a checksum. Its bytes are stored plane by plane.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, offsets
from distcomp.files.zstd import zstd
from distcomp.store.location import Location

_OPTIONS = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
_CHECKED_AT_ONCE = 1 << 24


class Layout(NamedTuple):
    rows: int  # of a page
    columns: int
    rising: bool = False  # the first column mostly does, and is stored as differences


def write_pages(place: Location, layout: Layout, table: Array) -> Array:
    """Where each frame starts, which a reader needs."""
    compressor, sizes = zstd.ZstdCompressor(options=dict(_OPTIONS.items())), []
    with place.writing() as file:
        for start in range(0, len(table), layout.rows):
            for number, column in enumerate(table[start : start + layout.rows].T):
                values = column.astype("<u4")
                if layout.rising and not number:
                    values[1:] -= values[:-1].copy()
                *planes, last = values.view(np.uint8).reshape(-1, 4).T.copy()
                parts = [compressor.compress(plane, compressor.FLUSH_BLOCK) for plane in planes]
                parts.append(compressor.compress(last, compressor.FLUSH_FRAME))
                sizes.append(file.write(b"".join(parts)))
    return offsets(np.array(sizes))


def check_pages(place: Location) -> None:
    with place.on_disk() as path:
        try:
            with zstd.open(path) as file:
                while path.stat().st_size and file.read(_CHECKED_AT_ONCE):
                    pass
        except (zstd.ZstdError, EOFError) as error:
            raise place.damaged(error) from None


class Pages(NamedTuple):
    place: Location
    layout: Layout
    frames: Array

    def span(self, start: int, stop: int, columns: Sequence[int]) -> list[Array]:
        if start == stop:
            return [np.zeros(0, np.uint32) for _ in columns]
        first, rows = start // self.layout.rows, self.layout.rows
        found = self._read(range(first, (stop - 1) // rows + 1), columns)
        return [column[start - first * rows : stop - first * rows] for column in found]

    def take(self, rows: Array) -> Array:
        """Of the first column."""
        pages, places = np.unique(rows // self.layout.rows, return_inverse=True)
        runs = np.split(pages, np.flatnonzero(np.diff(pages) > 1) + 1) if len(pages) else []

        def read(run: Array) -> Array:
            return self._read(range(run[0], run[-1] + 1), [0])[0]

        with ThreadPoolExecutor(16) as threads:  # in S3 the time goes in waiting
            parts = list((threads.map if self.place.is_remote else map)(read, runs))
        whole = np.concatenate([np.zeros(0, np.uint32), *parts])
        found: Array = whole[places * self.layout.rows + rows % self.layout.rows]
        return found

    def _read(self, pages: range, columns: Sequence[int]) -> list[Array]:
        width = self.layout.columns
        bounds = self.frames[pages.start * width : pages.stop * width + 1].tolist()
        content = memoryview(self.place.read_bytes(bounds[0], bounds[-1]))
        found = np.empty((len(columns), len(pages) * self.layout.rows), "<u4")
        for own, column in zip(found, columns, strict=True):
            for page in range(len(pages)):
                start, stop = (at - bounds[0] for at in bounds[page * width + column :][:2])
                planes = self._planes(content[start:stop])
                values = own[page * self.layout.rows :][: planes.shape[1]]
                for byte, plane in enumerate(planes):
                    values.view(np.uint8)[byte::4] = plane
                if self.layout.rising and not column:
                    np.cumsum(values, out=values)
        return list(found)

    def _planes(self, frame: memoryview) -> Array:
        try:
            return np.frombuffer(zstd.decompress(frame), np.uint8).reshape(4, -1)
        except (zstd.ZstdError, ValueError) as error:
            raise self.place.damaged(error) from None


class KeptColumn:
    """The first column of some pages, of which each is read when it is first needed, and kept."""

    def __init__(self, pages: Pages, length: int) -> None:
        self._pages, self._rows = pages, pages.layout.rows
        self._values = np.empty(length, np.uint32)  # takes memory only as it is filled
        self._is_missing = np.ones(-(-length // self._rows), bool)

    def take(self, rows: Array) -> Array:
        """Give the values of some rows."""
        if self._is_missing.any():
            is_wanted = np.zeros_like(self._is_missing)
            is_wanted[rows // self._rows] = True
            self._fill(is_wanted & self._is_missing)
        return self._values.take(rows)

    def whole(self) -> Array:
        """Give the values of all rows."""
        self._fill(self._is_missing)
        return self._values

    def _fill(self, is_wanted: Array) -> None:
        runs = np.flatnonzero(np.diff(is_wanted, prepend=False, append=False)).reshape(-1, 2)

        def read(run: list[int]) -> None:
            start, stop = run[0] * self._rows, min(run[1] * self._rows, len(self._values))
            self._values[start:stop] = self._pages.span(start, stop, [0])[0]
            self._is_missing[run[0] : run[1]] = False

        with ThreadPoolExecutor(16) as threads:  # in S3 the time goes in waiting
            list((threads.map if self._pages.place.is_remote else map)(read, runs.tolist()))
