"""One file of numbered parts, each of which can be read alone."""

from collections.abc import Iterable

import numpy as np

from distcomp.store.location import Location


def write_parts(place: Location, count: int, parts: Iterable[bytes]) -> None:
    """The file starts with the place of each part, and of the end."""
    with place.writing() as file:
        ends = [file.write(bytes(8 * (count + 1)))]
        for part in parts:
            ends.append(ends[-1] + file.write(part))
        file.seek(0)
        file.write(np.array(ends, "<u8").tobytes())


def read_part(place: Location, number: int) -> bytes:
    index = place.read_bytes(8 * number, 8 * number + 16)
    start, stop = (int.from_bytes(index[at : at + 8], "little") for at in (0, 8))
    if not 0 < start < stop < start + (1 << 36):
        raise place.damaged("its index is wrong")
    return place.read_bytes(start, stop)
