"""Read many small files into few shards, since a shard costs far more than such a file.

Files of one layout are scanned together. One that then has a fault, or other tags and
labels than the rest, is read apart, just as a large file is.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError
from distcomp.corpus.files import CorpusFile
from distcomp.corpus.formats.code_pages import check_code_page
from distcomp.corpus.formats.detect import SAMPLE_BYTES, detect
from distcomp.corpus.formats.layout import Layout, ReadSettings
from distcomp.corpus.formats.reader import (
    TOTALS,
    Record,
    in_columns,
    read_pieces,
    store_piece,
    summarise,
)
from distcomp.corpus.formats.scanner import LongLineError, Scanned, scan_together
from distcomp.corpus.formats.spacing_marks import with_spacing
from distcomp.files.streams import Stream, open_text
from distcomp.store.artefact import Artefact
from distcomp.store.shard import Shard, encoded

_FIRST_TOKEN = re.compile(rb"^(?:\xef\xbb\xbf)?+[^#<\s].*", re.MULTILINE)
_LARGEST = 16 << 20  # of text; a file that unpacks to more is read apart
_ROUNDS, _LIKE = 3, 0.9  # the share of its tokens whose tags a file must have in common with others


def read_small_files(
    files: Sequence[CorpusFile], reading: ReadSettings, into: Artefact, size: int
) -> Record:
    """The manifest. Each portion is described as a file is, and lists its `members`.

    A member is a file's place in `files`, its first sentence and its first token.
    """
    kinds: dict[object, dict[int, bytes]] = {}
    for number, file in enumerate(files):
        with open_text(file.path, reading.encoding) as stream:
            text = stream.peek(_LARGEST)
        file.check_unchanged()
        kinds.setdefault(_kind(file, text, reading) or number, {})[number] = text
    portions, apart, waiting = [], list[int](), list(kinds.values())
    while waiting:
        texts = waiting.pop()
        if len(texts) < 2 or not (found := _scan(files, texts, reading)):
            apart += texts
            continue
        layout, scanned, bounds = found
        numbers, firsts = np.array([*texts]), bounds[:, 0]
        is_faulty = (np.diff(bounds[:, 1]) > 0) | (np.diff(firsts) == 0)
        is_odd = is_faulty if is_faulty.any() else _unlike(scanned.shard, firsts)
        if is_odd.all():
            apart += texts
        elif is_odd.any():
            waiting += [{n: texts[n] for n in numbers[own].tolist()} for own in (is_odd, ~is_odd)]
        else:
            for number, (start, stop) in zip(
                texts, pairwise(scanned.shard.starts[firsts]), strict=True
            ):
                check_code_page(files[number].path, scanned, reading, slice(start, stop))
            record = store_piece(scanned, layout, into / f"files-{numbers[0]}")
            members = np.stack([numbers, firsts[:-1], scanned.shard.starts[firsts[:-1]]], axis=1)
            portions.append({**summarise([record]), "members": members.tolist()})
    for number in apart:
        records = read_pieces(files[number], reading, into, size, 0, 1, f"file-{number}-")
        portions.append({**summarise(records), "members": [[number, 0, 0]]})
    totals = {name: sum(portion[name] for portion in portions) for name in TOTALS}
    return {**totals, "portions": sorted(portions, key=lambda portion: portion["members"][0])}


def _kind(file: CorpusFile, text: bytes, reading: ReadSettings) -> object:
    """Its layout, or None if that is unclear. Ten numbered columns are known at a glance."""
    if len(text) == _LARGEST or b"\0" in text:
        return None
    cells = found[0].rstrip(b"\r").split(b"\t") if (found := _FIRST_TOKEN.search(text)) else []
    is_plain = b"global.columns" not in text and not text.startswith(b"<")
    if is_plain and len(cells) == 10 and cells[0] == b"1" and cells[6].isdigit():
        return "conll"
    with suppress(InputError):
        return detect(file.path, text[:SAMPLE_BYTES], reading)
    return None


def _scan(
    files: Sequence[CorpusFile], texts: dict[int, bytes], reading: ReadSettings
) -> tuple[Layout, Scanned, Array] | None:
    """None if it fails. Read apart, the file that is at fault will be named."""
    with suppress(InputError, LongLineError):
        longest = max(texts, key=lambda number: len(texts[number]))
        layout = detect(files[longest].path, texts[longest][:SAMPLE_BYTES], reading)
        streams = []
        for number, text in texts.items():
            spaced = with_spacing(layout, text[:SAMPLE_BYTES])
            stream = in_columns(files[number].path, Stream(iter([text]), None), spaced, reading)
            streams.append((stream, spaced))
        return layout, *scan_together(streams, layout, reading)
    return None


def _unlike(shard: Shard, firsts: Array) -> Array:
    """The files whose tags, or labels, are not those of the longest."""
    lengths = np.diff(shard.starts[firsts])
    files, is_odd = np.repeat(np.arange(len(lengths)), lengths), np.zeros(len(lengths), bool)
    tags = (encoded(shard.lexicon[name])[1][shard.words] for name in ("pos", "tag"))
    for codes in (*tags, shard.labels):
        is_known = np.isin(codes, codes[files == lengths.argmax()], kind="table")
        for _ in range(_ROUNDS):  # and what the files like it have
            is_like = np.bincount(files, is_known) >= _LIKE * lengths
            is_known = np.isin(codes, codes[is_like[files]], kind="table")
        is_odd |= np.bincount(files, is_known) < _LIKE * lengths
    return is_odd
