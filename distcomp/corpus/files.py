"""Find the files that a path, folder, glob or URL names, and identify them by content."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from distcomp.core.errors import DistcompError, InputError, suggest
from distcomp.files.remote import file_system, is_web_address, reaching, version_of
from distcomp.files.streams import open_raw, read_blocks
from distcomp.store.keys import digest
from distcomp.store.location import Location
from distcomp.store.run_folder import RUN_FILE

_DOCUMENTATION = re.compile(
    r"(readme|licen[cs]e|copying|changelog|contributing|citation|(md5|sha\d+)sums?)(\.\w+)?"
    r"|.*\.(md|md5|sha\d+)|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_PAGE_FOLDER_END = re.compile(r"(_files|-Dateien|_fichiers|_archivos)/")


@dataclass(frozen=True)
class CorpusFile:
    path: str
    size: int
    modified: str | None  # None where a server does not say

    @classmethod
    def at(cls, path: str) -> "CorpusFile":
        if is_web_address(path):
            from distcomp.files.downloads import describe

            version = describe(path)
            return cls(path, version.size or 0, version.stamp)
        try:
            if "://" in path:
                system, name = file_system(path)
                with reaching(path):
                    return cls.described(path, system.info(name))
            status = os.stat(path)
        except DistcompError:
            raise
        except OSError as error:
            cause = error.strerror or "no such file, or its server cannot be reached"
            raise InputError(f"{path} cannot be read: {cause}. Check the path.") from None
        if not os.path.isfile(path):
            raise InputError(f"{path} is a pipe, a device or a folder. Name a file here.")
        return cls(path, status.st_size, str(status.st_mtime_ns))

    @classmethod
    def described(cls, url: str, info: Mapping[str, Any]) -> "CorpusFile":
        return cls(url, info.get("size") or 0, version_of(info))

    def content_hash(self) -> str:
        digest = xxhash.xxh3_128()
        with open_raw(self.path) as file:
            for block in read_blocks(self.path, file):
                digest.update(block)
        self.check_unchanged()
        return digest.hexdigest()

    def check_unchanged(self) -> None:
        if CorpusFile.at(self.path) != self:
            raise InputError(
                f"{self.path} changed while it was being read.\n"
                "Repeat the command once the file is complete; finished work is kept."
            )


def real_path(path: str) -> str:
    """The same for every way of naming one file."""
    return path if "://" in path else os.path.realpath(path)


def find_files(pattern: str) -> tuple[list[CorpusFile], list[str]]:
    """The files to read, and the documentation that lies among them."""
    remote = _remote_files(pattern) if "://" in pattern else {}
    paths = list(remote) if "://" in pattern else _local_paths(pattern)
    if paths == [pattern]:
        return [remote.get(pattern) or CorpusFile.at(pattern)], []
    documents = [path for path in paths if _DOCUMENTATION.fullmatch(path.rpartition("/")[2])]
    documents = sorted({*documents, *_parts_of_pages(paths)})
    if not paths and os.path.exists(os.path.join(pattern, RUN_FILE)):
        raise InputError(f"{pattern} is a run's folder, not a corpus. Name the corpus's files.")
    if len(documents) == len(paths):
        raise InputError(f"{pattern} holds no corpus files. Check the path.")
    wanted = sorted(set(paths) - set(documents))
    return [remote.get(path) or CorpusFile.at(path) for path in wanted], documents


def _parts_of_pages(paths: Sequence[str]) -> Iterator[str]:
    """A browser saves the scripts and pictures of `page.html` in a folder `page_files`."""
    pages = {path.rpartition(".")[0] for path in paths if path.endswith((".html", ".htm"))}
    for path in paths if pages else ():
        if any(path[: end.start()] in pages for end in _PAGE_FOLDER_END.finditer(path)):
            yield path


def in_groups(files: Sequence[CorpusFile], size: int) -> Iterator[list[CorpusFile]]:
    """Small files come together. Names decide where groups end, so a new file moves no others."""
    group: list[CorpusFile] = []
    held = 0
    for file in files:
        if file.size >= size / 2:
            yield [file]
            continue
        group.append(file)
        held += file.size
        # Files in many folders may all have one name.
        if int(digest(os.path.basename(file.path)), 16) % size < file.size or held >= 4 * size:
            yield group
            group, held = [], 0
    if group:
        yield group


def changed_files(known: Sequence[CorpusFile], patterns: Sequence[str]) -> list[str]:
    """The paths of the files that are new or differ. `missing_files` has those that are gone."""
    now: dict[str, CorpusFile] = {}
    for pattern in [*patterns, *(file.path for file in known)]:
        if pattern not in now and not pattern.startswith(("http:", "https:")):
            with suppress(DistcompError):
                now |= {file.path: file for file in find_files(pattern)[0]}
    before = set(known)
    if not (changed := [path for path, file in now.items() if file not in before]):
        return []
    real = {os.path.realpath(file.path) for file in known}  # a link to a file adds nothing
    paths = {file.path for file in known}
    return [path for path in changed if path in paths or os.path.realpath(path) not in real]


def missing_files(known: Sequence[CorpusFile]) -> list[str]:
    """The paths of the files that are gone. A server that cannot be reached tells nothing."""
    missing = []
    for file in known:
        if not file.path.startswith(("http:", "https:")):
            with suppress(DistcompError, PermissionError):
                if not Location.given(file.path).exists():
                    missing.append(file.path)
    return missing


def _local_paths(pattern: str) -> list[str]:
    matches = [pattern] if os.path.lexists(pattern) else glob.glob(pattern, recursive=True)
    if not matches and glob.has_magic(pattern):
        raise InputError(f"no file matches {pattern}. Check the path.")
    if not matches:
        folder, name = os.path.split(pattern)
        hint = suggest(name, os.listdir(folder)) if os.path.isdir(folder) else ""
        advice = hint if hint.startswith("Did") else "Check the path."
        raise InputError(f"{pattern} does not exist. {advice}")
    return [path for match in matches for path in _walk(str(Path(match)), set())]


def _walk(path: str, visited: set[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    elif (real := os.path.realpath(path)) not in visited and not Path(path, RUN_FILE).exists():
        visited.add(real)
        try:
            names = sorted(os.listdir(path))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        for name in names:
            # Word and Excel keep a file that starts with "~$" beside each one that is open.
            if not name.startswith((".", "__MACOSX", "~$")):
                yield from _walk(name if path == "." else os.path.join(path, name), visited)


def _remote_files(url: str) -> dict[str, CorpusFile]:
    """One listing describes them all."""
    if is_web_address(url):
        return {url: CorpusFile.at(url)}
    system, name = file_system(url)
    found: dict[str, Any] = {}
    with suppress(FileNotFoundError), reaching(url):
        found = (system.glob if glob.has_magic(name) else system.find)(name, detail=True)
        for folder in [path for path, info in found.items() if info["type"] == "directory"]:
            found |= system.find(folder, detail=True)
    if not found:
        raise InputError(f"{url} does not exist. Check the address.")
    runs = tuple(path.removesuffix(RUN_FILE) for path in found if path.endswith(f"/{RUN_FILE}"))
    files = (
        CorpusFile.described(url if path == name else system.unstrip_protocol(path), info)
        for path, info in found.items()
        if info["type"] != "directory"
        and not (path.endswith("/") or path.rpartition("/")[2].startswith("."))
        and not path.startswith(runs)
    )
    return {file.path: file for file in files}
