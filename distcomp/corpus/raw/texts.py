"""Read raw text, from plain text, JSON Lines or Parquet, as documents made of uncleaned lines."""

import codecs
import html
import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from distcomp.core.credentials import redacted
from distcomp.core.errors import InputError, excerpt, size_text, suggest
from distcomp.corpus.formats.documents import read_mark
from distcomp.corpus.raw.cuts import LONGEST_PASSAGE, best_cut
from distcomp.corpus.raw.document import Document, label
from distcomp.files.streams import (
    Stream,
    as_file,
    as_text,
    decode,
    open_bytes,
    open_raw,
    refuse_binary,
)

_CHOICES = {
    "format": ("auto", "text", "jsonl", "documents", "numbered"),
    "lines": ("auto", "wrapped", "paragraphs"),
}
_TEXT_FIELDS = ("content", "contents", "body", "article", "document", "sentence", "raw_content")
_LONGEST_LINE, _LONGEST_RECORD = 1 << 20, 200 << 20

_NUMBER = re.compile(r"^\s*\d+\t")
_NOT_PROSE = {
    r"\[\s*(\{\s*\"|\"[^\n]*\"\s*[,\]])": "a JSON array. Write one object a line: jq -c '.[]'",
    r"(?i)<(\?xml|!doctype|html|mediawiki|doc )": "markup. Extract its text first",
    r"%PDF-": "a PDF. Extract its text first",
    r"(#.*\n)*1(\t.*){7}": "parsed already. Give it to `distcomp run --corpus`",
    r"\{\\rtf": "RTF. Save it as plain text",
    r"(<.*>\s*)*([^\s<]+(\t\S+){2,}\r?\n){3}": "tagged already. Give it to `distcomp run --corpus`",
    r'(?i)(?=.*\b(text|content|body))("[\w ]*"|\w*)([,;\t]("[\w ]+"|\w+))+\r?\n': (
        "a table. Save it as JSON Lines or Parquet"
    ),
}


@dataclass(frozen=True)
class TextSettings:
    field: str | None = None
    format: str = "auto"
    lines: str = "auto"
    encoding: str | None = None
    clean: bool = True
    known_as: str | None = None  # names the documents that have no id; by default the file's name

    def __post_init__(self) -> None:
        for option, choices in _CHOICES.items():
            if (given := getattr(self, option)) not in choices:
                raise InputError(f"unknown --{option} {given!r}. {suggest(given, choices)}")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"unknown --encoding {self.encoding!r}. Give a name such as latin2 or cp1251."
            ) from None


def read_documents(path: str, reading: TextSettings) -> Iterator[Document]:
    """Every document, the empty ones too. A file of plain text is one document."""
    with open_bytes(path) as raw:
        if raw.peek(5) == b"PAR1\x15":
            yield from _parquet_documents(path, raw, reading)
            return
        stream = as_text(path, raw, reading.encoding)
        if stream.peek(3) == codecs.BOM_UTF8:
            stream.skip_to(3)
        if (kind := _text_format(path, stream.peek(4096), reading)) == "jsonl":
            yield from _json_documents(path, stream, reading)
        elif kind == "documents":
            yield from _marked_documents(path, stream, reading)
        elif kind == "numbered":
            lines = (_NUMBER.sub("", line) for line in _lines(stream))
            yield Document(path, _file_name(path, reading), "", {}, lines, are_paragraphs=True)
        else:
            yield Document(path, _file_name(path, reading), "", {}, _lines(stream))


def _text_format(path: str, head: bytes, reading: TextSettings) -> str:
    refuse_binary(path, head)
    if reading.format != "auto":
        return reading.format
    start = decode(head).lstrip()
    if re.match(r"\{\s*[\"'}]", start):
        return "jsonl"
    if re.match(r"<doc\s[^<>]*>\s*[^\s<][^\t]*?\n(?!\S+\t)", start):
        return "documents"
    lines = [line for line in start.splitlines() if line.strip()]
    if lines and all(re.fullmatch(r"\d+\t[^\t]+", line.rstrip()) for line in lines[:-1] or lines):
        return "numbered"
    for pattern, found in _NOT_PROSE.items():
        if re.match(pattern, start):
            raise InputError(f"{path} is {found}.\nIf it really is prose, give --format text.")
    return "text"


def _marked_documents(path: str, stream: Stream, reading: TextSettings) -> Iterator[Document]:
    """WikiExtractor's: `<doc id=… title=…>`, the title again, the text, and `</doc>`."""
    lines = enumerate(_lines(stream), 1)
    for number, line in lines:
        if line.lstrip().startswith("<doc"):
            _, name, title = read_mark(0, line.encode()) or (0, "", "")
            body = takewhile(lambda own: own.strip() != "</doc>", (own for _, own in lines))
            text = (html.unescape(own) for own in body if own.strip() != title)
            name = label(name) or f"{_file_name(path, reading)}:{number}"
            yield Document(f"{path}, line {number:,}", name, label(title), {}, text)
        elif line.strip():
            raise InputError(f"{path}, line {number:,}: {excerpt(line)} stands outside any <doc>.")


def _json_documents(path: str, stream: Stream, reading: TextSettings) -> Iterator[Document]:
    file, field = as_file(stream), reading.field
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_RECORD), b""), 1):
        place = f"{path}, line {number:,}"
        if len(line) == _LONGEST_RECORD:
            raise InputError(f"{place} is over {size_text(len(line))}. Write one document a line.")
        if not (text := decode(line.removeprefix(codecs.BOM_UTF8)).strip()):
            continue
        try:
            record = json.loads(text, strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{place} is not valid JSON ({getattr(error, 'msg', error)}): {excerpt(text)}.\n"
                "Each line should hold one whole object. Mend or remove the line."
            ) from None
        if not isinstance(record, dict):
            raise InputError(f"{place} is no JSON object: {excerpt(text)}. Mend or remove it.")
        holds_text = {key: isinstance(value, str | None) for key, value in record.items()}
        field = _text_field(place, holds_text, field)
        yield _document(place, f"{_file_name(path, reading)}:{number}", record, field, reading)


def _parquet_documents(path: str, raw: Stream, reading: TextSettings) -> Iterator[Document]:
    import pyarrow
    import pyarrow.parquet

    number = 0
    with ExitStack() as stack:
        if raw.seekable:
            file = stack.enter_context(open_raw(path))
        else:  # Parquet's index is at its end
            file = stack.enter_context(tempfile.TemporaryFile())
            file.writelines(raw)
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            holds_text = {c.name: "string" in str(c.type) for c in table.schema_arrow}
            field = _text_field(path, holds_text, reading.field)
            columns = [name for name in holds_text if name in (field, "id", "title")]
            for rows in table.iter_batches(256, columns=columns, use_threads=False):
                for record in rows.to_pylist():
                    number += 1
                    place, name = f"{path}, row {number:,}", f"{_file_name(path, reading)}:{number}"
                    yield _document(place, name, record, field, reading)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(
                f"{path} is a damaged or incomplete Parquet file, which fails after row "
                f"{number:,} ({str(error).strip()}).\nReplace the file and repeat the command."
            ) from None


def _text_field(place: str, holds_text: Mapping[str, bool], given: str | None) -> str:
    if given in holds_text or (given is None and "text" in holds_text):
        return given or "text"
    listed = ", ".join(map(excerpt, islice(holds_text, 20))) or "none"
    if given is not None:
        raise InputError(
            f"{place} has no field {given!r}; it has {listed}.\n"
            "Name the text's field with --field, and give it to every record (null if empty)."
        )
    possible = [name for name, is_text in holds_text.items() if is_text]
    likely = [name for name in possible if name.lower() in ("text", *_TEXT_FIELDS)]
    if len(likely) != 1:
        raise InputError(
            f"{place}: it is unclear which field holds the text; it has {listed}.\n"
            "Name one with --field."
        )
    return likely[0]


def _document(
    place: str, default_id: str, record: Mapping[str, Any], field: str, reading: TextSettings
) -> Document:
    text = record[field]
    if isinstance(text, bytes):
        text = decode(text)
    if not isinstance(text, str | None):
        raise InputError(
            f"{place}: {field!r} holds {excerpt(str(text))}, which is not a string.\n"
            "Mend the record, or name another field with --field."
        )
    lines = iter(re.split("\r\n?|[\n\u2029]", text or ""))
    name = label(record.get("id")) or default_id
    return Document(place, name, label(record.get("title")), {}, lines)


def _file_name(path: str, reading: TextSettings) -> str:
    return label(reading.known_as or redacted(path).rpartition("/")[2])


def _lines(stream: Stream) -> Iterator[str]:
    """A line too long to hold comes in parts."""
    file, held = as_file(stream), b""
    while line := held + file.readline(_LONGEST_LINE - len(held)):
        end = len(line)
        if end == _LONGEST_LINE and not line.endswith(b"\n"):
            # Latin-1 has one character for each byte, so the place found is the same in both.
            end -= LONGEST_PASSAGE
            end += best_cut(line[end:-4].decode("latin-1"))
            while end < len(line) - 1 and 0x80 <= line[end] < 0xC0:  # within a UTF-8 character
                end += 1
        yield decode(line[:end].removeprefix(codecs.BOM_UTF8))
        held = line[end:]
