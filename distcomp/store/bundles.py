"""A bundle is a zip file of part of a run's folder. It is opened by unpacking it."""

import atexit
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from distcomp.core.errors import InputError, StorageError, size_text
from distcomp.files.output import Output
from distcomp.store.artefact import MANIFEST, read_as_stored, read_stamped, sealed
from distcomp.store.location import DamagedError, Location
from distcomp.store.record import RunFile, RunRecord
from distcomp.store.run_folder import RUN_FILE

_SAMPLE, _WORTH_PACKING = 1 << 20, 0.8
_MOST_FILES = 200_000
_INPUTS = "distcomp-inputs.json"


class Fingerprint(NamedTuple):
    """What tells one of a run's inputs, without giving away its path or its text."""

    size: int
    xxh3: str


def read_fingerprints(unpacked: Location) -> set[Fingerprint]:
    listing = unpacked / _INPUTS
    if not listing.exists():
        return set()
    return {Fingerprint(*entry) for entry in read_stamped(listing)["inputs"]}


def write_bundle(
    place: Output, record: RunRecord, files: Mapping[str, Location], inputs: Collection[Fingerprint]
) -> None:
    content = sealed(RunFile(latest=record, completed=record, bundle=True).model_dump(mode="json"))
    with place.writing() as file, zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr(RUN_FILE, json.dumps(content), zipfile.ZIP_DEFLATED)
        fingerprints = sealed({"inputs": sorted(inputs)})
        bundle.writestr(_INPUTS, json.dumps(fingerprints), zipfile.ZIP_DEFLATED)
        for name, source in files.items():
            if source.name == MANIFEST:
                bundle.writestr(name, _without_notes(source), zipfile.ZIP_DEFLATED)
                continue
            with source.on_disk() as path, path.open("rb") as original:
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.external_attr = _method(original), 0o644 << 16
                with bundle.open(entry, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(original, copy, _SAMPLE)


def _without_notes(place: Location) -> str:
    """Notes on a user's files name their paths."""
    manifest = read_as_stored(place)
    if "notes" in manifest["info"]:
        manifest["info"]["notes"] = []
    return json.dumps(sealed(manifest))


def _method(file: IO[bytes]) -> int:
    """Dense vectors hardly shrink, and would only be slow to open."""
    sample = file.read(_SAMPLE)
    file.seek(0)
    shrinks = len(zlib.compress(sample, 1)) < _WORTH_PACKING * len(sample)
    return zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED


def is_bundle(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.expanduser(path))


def unpack(path: str | os.PathLike[str]) -> Path:
    """Into a temporary folder, which lasts as long as this process."""
    shown, folder = os.fspath(path), Path(tempfile.mkdtemp(prefix="distcomp-bundle-"))
    atexit.register(_remove, folder, os.getpid())
    try:
        with zipfile.ZipFile(os.path.expanduser(shown)) as bundle:
            entries = bundle.infolist()
            if RUN_FILE not in bundle.namelist() or len(entries) > _MOST_FILES:
                raise InputError(f"{shown} is a zip file, but not one from `distcomp bundle`.")
            if (size := sum(e.file_size for e in entries)) > shutil.disk_usage(folder).free:
                raise StorageError(
                    f"{shown} unpacks to {size_text(size)}, more than {folder.parent} has free. "
                    "Set TMPDIR to another folder."
                )
            bundle.extractall(folder)  # which keeps every name inside it, and makes no links
        _forget_cache(Location(str(folder / RUN_FILE)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, DamagedError) as error:
        raise InputError(
            f"{shown} is neither a run's folder nor a whole bundle ({error}).\n"
            "If it is a bundle, copy it again."
        ) from None
    except InputError as error:
        raise InputError(str(error).replace(str(folder / RUN_FILE), shown)) from None
    return folder


def _forget_cache(run_file: Location) -> None:
    """A bundle reads nothing outside itself, even if it is a zip of a run that had a cache."""
    content = read_as_stored(run_file)
    for record in (content.get("latest"), content.get("completed")):
        if isinstance(record, dict) and isinstance(record.get("settings"), dict):
            record["settings"].pop("cache", None)
    run_file.write_json(sealed(content))


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child shares it
        shutil.rmtree(folder, ignore_errors=True)
