"""Read a corpus file into shards, piece by piece."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from typing import TYPE_CHECKING, Any

from distcomp.core.errors import InputError, size_text
from distcomp.corpus.files import CorpusFile
from distcomp.corpus.formats.code_pages import check_code_page
from distcomp.corpus.formats.detect import SAMPLE_BYTES, detect
from distcomp.corpus.formats.layout import Layout, ReadSettings
from distcomp.corpus.formats.rewriting import in_pieces, rewritten
from distcomp.corpus.formats.spacing_marks import with_spacing
from distcomp.files.streams import Stream, open_text
from distcomp.grammar.particles import with_particles
from distcomp.store.artefact import Artefact, read_stamped, sealed
from distcomp.store.location import Location
from distcomp.store.shard import HEADINGS
from distcomp.store.tables import write_table

if TYPE_CHECKING:
    from distcomp.corpus.formats.scanner import Scanned

Record = dict[str, Any]
TOTALS = ("sentences", "tokens", "skipped", "skipped_tokens", "fallbacks")
_PIECE = 1_000  # tokens, of a corpus that is one long line


@contextmanager
def open_corpus(path: str, reading: ReadSettings) -> Iterator[tuple[Stream, Layout]]:
    with open_text(path, reading.encoding) as stream:
        head = stream.peek(SAMPLE_BYTES)
        layout = with_spacing(detect(path, head, reading), head)
        yield in_columns(path, stream, layout, reading), layout


def in_columns(path: str, stream: Stream, layout: Layout, reading: ReadSettings) -> Stream:
    """As the scanner reads it."""
    if layout.attributes:
        from distcomp.corpus.formats.xml_words import as_columns

        stream = as_columns(path, stream, layout.attributes, reading.max_line, layout.spacing)
    if layout.long_lines:
        stream = in_pieces(stream, min(_PIECE, reading.max_sentence))
    return rewritten(stream, layout.rewrite) if layout.rewrite else stream


def read_pieces(
    file: CorpusFile,
    reading: ReadSettings,
    into: Artefact,
    size: int,
    first: int,
    step: int,
    prefix: str = "",
) -> list[Record]:
    """Store pieces `first`, `first + step`, … of `size` bytes of text each, to the file's end."""
    from distcomp.corpus.formats.scanner import LongLineError, scan_piece

    records = []
    with open_corpus(file.path, reading) as (stream, layout):
        for number in count(first, step):
            name = f"{prefix}bytes-{number * size}-{(number + 1) * size}"
            saved = into.scratch / f"{name}.record.json"
            if not saved.exists():
                try:
                    piece = scan_piece(stream, layout, reading, number * size, (number + 1) * size)
                except LongLineError as error:
                    raise _long_line(file.path, reading, error.position) from None
                file.check_unchanged()
                check_code_page(file.path, piece, reading)
                saved.write_json(sealed(store_piece(piece, layout, into / name, number)))
            records.append(read_stamped(saved))
            if records[-1]["at_end"]:
                break
    return records


def store_piece(piece: "Scanned", layout: Layout, place: Location, number: int = 0) -> Record:
    if len((shard := piece.shard).words):
        with_particles(shard).write(place)
    if len(piece.headings):
        write_table(place / HEADINGS, piece.headings)
    return {
        "number": number,
        "name": place.name,
        "layout": asdict(layout),
        "sentences": len(shard.starts) - 1,
        "tokens": len(shard.words),
        "seen": shard.histograms(),
        **{key: value for key, value in vars(piece).items() if key not in ("shard", "recoded")},
        "headings": len(piece.headings),
    }


def summarise(records: Sequence[Record]) -> Record:
    """A file's manifest, from the records of all its pieces."""
    from distcomp.corpus.formats.scanner import MAX_FAULTS

    records = sorted(records, key=lambda record: record["number"])
    seen: dict[str, Counter[str]] = {"pos": Counter(), "tag": Counter(), "label": Counter()}
    faults, lines = [], 0
    headings, tokens = {}, 0
    for record in records:
        if record["headings"]:
            headings[record["name"]] = tokens
        tokens += record["tokens"]
        faults += [[lines + line, cause] for line, cause in record["faults"]]
        lines += record["lines"]
        for column, histogram in record["seen"].items():
            seen[column].update(histogram)
    return {
        **{total: sum(record[total] for record in records) for total in TOTALS},
        "layout": records[0]["layout"],
        "faults": faults[:MAX_FAULTS],
        "seen": seen,
        "headings": headings,  # the pieces that have any, each with its first token
        "shards": {record["name"]: record["tokens"] for record in records if record["tokens"]},
    }


def _long_line(path: str, reading: ReadSettings, position: int) -> InputError:
    line = 1
    with open_corpus(path, reading) as (stream, _):
        while (left := position - stream.position) > 0:
            line += stream.read().count(b"\n", 0, left)
    return InputError(
        f"{path}, line {line:,}: the line is longer than {size_text(reading.max_line)}.\n"
        "A corpus has one token or one sentence on each line. If this line is real, "
        "raise ingest.max_line."
    )
