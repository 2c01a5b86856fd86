"""Find damaged artefacts, and clear them away so that a run rebuilds them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import xxhash

from distcomp.store import dense, pages, sparse, tables
from distcomp.store.artefact import MANIFEST, Artefact, in_parallel
from distcomp.store.location import SUSPECTS, DamagedError, Location

# Built again, these may differ by more than rounding, and what was made from them no longer fits.
_NOT_REPRODUCIBLE = ("basis", "dictionary", "transform", "fit")
_MANY_FILES = ("tokens", "counts", "phrase-counts", "weighted", "phrase-weighted")  # and upstream
_NAME = re.compile(r"([a-z-]+)[./]([0-9a-f]{24})(?:/.*)?")
_READERS: dict[str, Callable[[Location], Any]] = {
    ".parquet": tables.read_table,
    ".zst": dense.read_arrays,
    ".npy": dense.check_matrix,
    ".pages": pages.check_pages,
}


def artefact_of(store: Location, path: str) -> Artefact | None:
    """The artefact that a path within the store belongs to."""
    return Artefact(store, found[1], found[2]) if (found := _NAME.fullmatch(path)) else None


def fault_of(artefact: Artefact) -> str | None:
    """Read all of a finished artefact, and say what is wrong with it."""
    try:
        present = artefact.folder.files()
        for name in artefact.manifest["files"]:
            if name not in present:
                raise (artefact / name).damaged("no such file")
            if read := _READERS.get("." + name.rpartition(".")[2]):
                read(artefact / name)
        if "blocks" in artefact.info:
            for _ in sparse.BlockMatrix(artefact):
                pass
        if "report.html" in present:
            read_report(artefact)
        if "model.json" in present:
            dense.read_model(artefact.folder)
    except DamagedError as error:
        return str(error).splitlines()[0]
    return None


def read_report(report: Artefact) -> bytes:
    page = (report / "report.html").read_bytes()
    if report.finished and report.info["xxh3"] != xxhash.xxh3_64_hexdigest(page):
        raise (report / "report.html").damaged("it does not match its checksum")
    return page


def suspects(store: Location) -> list[Artefact]:
    """Artefacts that somebody has failed to read."""
    return list(filter(None, (artefact_of(store, name) for name in (store / SUSPECTS).files())))


def clear_if_damaged(artefact: Artefact) -> bool:
    if damaged := not artefact.finished or bool(fault_of(artefact)):
        artefact.discard()
    (artefact.store / SUSPECTS / f"{artefact.kind}.{artefact.key}").unlink()
    return damaged


def made_from(sources: Iterable[Artefact], store: Location) -> list[Artefact]:
    """Every artefact in the store that cannot outlive a rebuilding of `sources`."""
    reached = {source for source in sources if source.kind in _NOT_REPRODUCIBLE}
    if not reached:
        return []

    def inputs_of(artefact: Artefact) -> set[Artefact]:
        with suppress(DamagedError):
            return set(artefact.inputs)
        return set()

    kinds = (kind for kind in store.names() if kind not in _MANY_FILES)
    paths = (f"{kind}/{path}" for kind in kinds for path in (store / kind).files())
    stored = [a for path in paths if path.endswith(MANIFEST) and (a := artefact_of(store, path))]
    inputs, found = dict(zip(stored, in_parallel(inputs_of, stored), strict=True)), []
    while new := [a for a in stored if a not in reached and inputs[a] & reached]:
        reached.update(new)
        found += new
    return found
