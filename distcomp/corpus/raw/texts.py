"""Tell the format of a file of raw text by its content, and read it as documents."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from distcomp.core.credentials import redacted
from distcomp.core.errors import InputError, suggest
from distcomp.corpus.raw.document import Document, label
from distcomp.corpus.raw.readers import json_lines, marked, parquet, plain, subtitles
from distcomp.corpus.raw.readers.source import Source
from distcomp.files.streams import as_text, open_bytes, refuse_binary

Reader = Callable[[Source], Iterator[Document]]


class TextFormat(NamedTuple):
    fits: Callable[[list[str]], bool]  # judges a file's first lines
    read: Reader


_BY_MARK: dict[bytes, Reader] = {b"PAR1\x15": parquet.read}
# By their names for --format, in the order in which they are tried.
_TEXT_FORMATS = {
    "jsonl": TextFormat(json_lines.fits, json_lines.read),
    "subtitles": TextFormat(subtitles.fits, subtitles.read),
    "documents": TextFormat(marked.fits, marked.read),
    "numbered": TextFormat(plain.is_numbered, plain.read_numbered),
}
_CHOICES = {"format": ("auto", "text", *_TEXT_FORMATS), "lines": ("auto", "wrapped", "paragraphs")}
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
    name = label(reading.known_as or redacted(path).rpartition("/")[2])
    with open_bytes(path) as raw:
        source = Source(path, name, raw, reading.field, reading.encoding)
        if read := _binary_reader(path, raw.peek(8)):
            yield from read(source)
            return
        stream = as_text(path, raw, reading.encoding)
        if stream.peek(3) == codecs.BOM_UTF8:
            stream.skip_to(3)
        refuse_binary(path, stream.peek(4096))
        source = replace(source, stream=stream)
        yield from _text_reader(source, reading.format)(source)


def _binary_reader(path: str, head: bytes) -> Reader | None:
    return next((read for mark, read in _BY_MARK.items() if head.startswith(mark)), None)


def _text_reader(source: Source, given: str) -> Reader:
    if given != "auto":
        return plain.read if given == "text" else _TEXT_FORMATS[given].read
    lines = source.first_lines()
    for text_format in _TEXT_FORMATS.values():
        if text_format.fits(lines):
            return text_format.read
    start = "\n".join(lines).lstrip()[:4096]
    for pattern, kind in _NOT_PROSE.items():
        if re.match(pattern, start):
            raise InputError(
                f"{source.path} is {kind}.\nIf it really is prose, give --format text."
            )
    return plain.read
