"""Dense arrays: bundles that tasks hand on, and matrices that queries map into memory."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import xxhash

from distcomp.core.arrays import Array, Matrix
from distcomp.files.output import replacing
from distcomp.files.zstd import zstd
from distcomp.store.artefact import read_stamped, sealed
from distcomp.store.location import Location
from distcomp.store.parts import read_part, write_parts
from distcomp.store.upgrade import upgraded

_TRAILER = b"xxh3"  # NumPy ignores what follows an array


def write_arrays(place: Location, arrays: Mapping[str, Array]) -> None:
    place.write_bytes(_encoded(arrays))


def write_lots(place: Location, count: int, lots: Iterable[Mapping[str, Array]]) -> None:
    """`read_arrays` takes the number of a lot."""
    write_parts(place, count, map(_encoded, lots))


def _encoded(arrays: Mapping[str, Array]) -> bytes:
    """Safetensors in a checksummed zstd frame, at a level that costs little more than a copy."""
    options: dict[int, int] = {
        zstd.CompressionParameter.compression_level: -5,
        zstd.CompressionParameter.checksum_flag: 1,
    }
    packed = safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})
    return zstd.compress(packed, options=options)


def read_arrays(place: Location, lot: int | None = None) -> dict[str, Array]:
    raw = place.read_bytes() if lot is None else read_part(place, lot)
    try:
        arrays = safetensors.numpy.load(zstd.decompress(raw))
    except (zstd.ZstdError, safetensors.SafetensorError) as error:
        raise place.damaged(error) from None
    return upgraded(place, arrays)


def write_matrix(place: Location, width: int | None, blocks: Iterable[Matrix]) -> tuple[int, int]:
    """Stream row blocks into one float32 `.npy` file with a checksum, and return its shape."""

    def write_header(shape: tuple[int, int]) -> None:
        file.seek(0)
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)  # always padded to 128 bytes

    shape, checksum = (0, width or 0), xxhash.xxh3_64()
    with place.writing() as file:
        write_header(shape)
        for block in blocks:
            file.write(values := block.astype("<f4").tobytes())
            checksum.update(values)
            shape = (shape[0] + len(block), block.shape[1])
        file.write(_TRAILER + checksum.digest())
        write_header(shape)
    return shape


def map_matrix(place: Location) -> Matrix:
    """A process checks each file once."""
    return _mapped(place, place.version())


def check_matrix(place: Location) -> Matrix:
    with place.on_disk() as path:
        try:
            matrix = np.load(path, mmap_mode="r", allow_pickle=False)
        except OSError:
            raise
        except Exception as error:  # a damaged header fails in many ways
            raise place.damaged(error) from None
        with path.open("rb") as file:
            file.seek(matrix.offset + matrix.nbytes)
            trailer = file.read(64)
    if (
        matrix.dtype != "<f4"
        or not matrix.flags.c_contiguous
        or trailer != _TRAILER + xxhash.xxh3_64_digest(matrix.reshape(-1).data)
    ):
        raise place.damaged("it does not match its checksum")
    return matrix  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _mapped(place: Location, version: str | None) -> Matrix:
    return check_matrix(place)


def write_model(
    folder: Location, description: Mapping[str, Any], parameters: dict[str, Array]
) -> None:
    with replacing((folder / "parameters.safetensors").url) as path:
        safetensors.numpy.save_file(parameters, path)
        path.chmod(path.parent.stat().st_mode & 0o666)  # safetensors makes it private
        checksum = file_checksum(path)
    (folder / "model.json").write_json(sealed({**description, "xxh3": checksum}))


def read_model(folder: Location) -> tuple[dict[str, Any], dict[str, Array]]:
    description, place = read_stamped(folder / "model.json"), folder / "parameters.safetensors"
    with place.on_disk() as path:
        if description.get("xxh3") != file_checksum(path):
            raise place.damaged("it does not match its checksum")
        try:
            return description, safetensors.numpy.load_file(path)
        except safetensors.SafetensorError as error:
            raise place.damaged(error) from None


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
