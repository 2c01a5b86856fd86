"""Read word2vec (text and binary), GloVe, fastText `.vec` and DISSECT `.dm` files."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import PurePath
from typing import Literal, NoReturn

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, excerpt, plural
from distcomp.files.key_escapes import BINARY_MARK, TEXT_MARK, unescape
from distcomp.files.streams import (
    Stream,
    as_file,
    as_unchecked_text,
    decode,
    open_bytes,
    refuse_binary,
)
from distcomp.store.upgrade import has_escaped_keys

VectorFormat = Literal["auto", "word2vec", "word2vec-binary", "glove", "dissect"]
MAX_LINE = 16 << 20
_MAX_KEY = 10_000
_SAMPLE = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,7})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_SPARSE = re.compile(rb"(\S+)((?:\s+\d{1,9}:\S+)+|(?=$))")
MAX_SPARSE_COLUMNS = 5_000
_THOUSANDS = re.compile(rb"[1-9]\d{0,2},\d{3}")
_NOT_VECTORS = {
    b"\xba\x16\x4f\x2f": "a fastText model. Use the .vec file that comes with it",
    b"\x93NUMPY": "a NumPy array, which has no keys. Save it in word2vec's format",
    b"PAR1": "Parquet. Save it in word2vec's format",
    **{
        bytes([0x80, protocol]): "a Python pickle, which distcomp never opens. If gensim wrote it, "
        "save it again with save_word2vec_format"
        for protocol in range(2, 6)
    },
}


class VectorFile:
    """Iterating gives each key and vector once. `notes` then says what was unusual."""

    def __init__(
        self,
        path: str,
        format: VectorFormat = "auto",
        limit: int | None = None,
        counts: bool = False,
        escaped: bool | None = None,
    ) -> None:
        """Keys are `escaped` in DISSECT's files, and where a word2vec file marks them."""
        self._escaped = escaped
        self._type = np.float64 if counts else np.float32
        self.path = path
        self.format = format
        self.limit = limit
        self.notes: list[str] = []
        self._promised: int | None = None
        self._recoded = 0
        self._left_escaped = 0

    def __iter__(self) -> Iterator[tuple[str, Array]]:
        count = 0
        with open_bytes(self.path) as stream:
            for key, vector in islice(self._records(stream), self.limit):
                count += 1
                yield key, vector
        if self._left_escaped:
            remedy = "vectors.escaped=true reads that as white space"
            keys = plural(self._left_escaped, "key")
            self.notes.append(f"left %20 and the like in {keys}; {remedy}")
        if not count:
            raise InputError(f"{self.path} holds no vectors.")
        if self._promised and count < self._promised and count != self.limit:
            raise InputError(
                f"{self.path} promises {self._promised:,} vectors and ends after {count:,}.\n"
                f"Replace it if it is incomplete. To use what it has, give it `limit: {count}` "
                f"(--set vectors.limit={count})."
            )
        if self._promised is not None and count > self._promised:
            self.notes.append(
                f"read {plural(count - self._promised, 'vector')} beyond its header's count"
            )
        if self._recoded:
            self.notes.append(f"{plural(self._recoded, 'key')} not in UTF-8")

    def _key(self, written: str, is_marked: bool = False) -> str:
        is_escaped = is_marked if self._escaped is None else self._escaped
        unescaped = unescape(written)
        if is_escaped:
            return unescaped
        if unescaped != written:
            self._left_escaped += 1
        return written

    def _records(self, stream: Stream) -> Iterator[tuple[str, Array]]:
        head = stream.peek(_SAMPLE)
        for magic, found in _NOT_VECTORS.items():
            if head.startswith(magic):
                raise InputError(f"{self.path} is {found}.")
        first, _, rest = head.partition(b"\n")
        header = _HEADER.fullmatch(first)
        if self._escaped is None:
            is_dissect = self.format == "dissect" or ".dm" in PurePath(self.path).suffixes
            if is_dissect or has_escaped_keys(head):
                self._escaped = True
        if self.format == "word2vec-binary" or (
            self.format == "auto" and header and _is_binary(rest, int(header[2]))
        ):
            if not header or not int(header[2]):
                self._refuse(1, "a binary word2vec file should start with `ROWS DIMENSIONS`.")
            self.format, self._promised = "word2vec-binary", int(header[1])
            stream.skip_to(len(first) + 1)
            return self._binary(stream, int(header[2]))
        stream = as_unchecked_text(self.path, stream)
        refuse_binary(self.path, stream.peek(4096))
        return self._text(stream)

    def _binary(self, stream: Stream, dimensions: int) -> Iterator[tuple[str, Array]]:
        data, at, size, number = b"", 0, 4 * dimensions, 0
        while True:
            while len(data) - at < _MAX_KEY + size and (block := stream.read()):
                data, at = data[at:] + block, 0
            number += 1
            space = data.find(b" ", at, at + _MAX_KEY)
            if space < 0 or space + 1 + size > len(data):
                if not data[at:].strip():
                    return
                raise InputError(
                    f"{self.path} breaks off in vector {number:,} of {self._promised:,}.\n"
                    "The download is probably incomplete. Replace the file and repeat the command."
                )
            raw = data[at:space].lstrip(b"\n")
            key = raw.decode(errors="replace")  # word2vec cuts long keys, even inside a character
            self._recoded += key.encode() != raw
            vector = np.frombuffer(data, "<f4", dimensions, space + 1)
            if not np.isfinite(vector).all():
                raise InputError(
                    f"{self.path}: vector {number:,} ({excerpt(key)}) holds NaN or infinity."
                )
            separator = b"\n" if number > 1 else b""
            yield self._key(key, data.startswith(separator + BINARY_MARK, at)), vector
            at = space + 1 + size

    def _text(self, stream: Stream) -> Iterator[tuple[str, Array]]:
        sample = stream.peek(MAX_LINE // 4).removeprefix(codecs.BOM_UTF8).split(b"\n", 200)
        filled = [line for line in sample[:-1] or sample if line.strip()]
        if not filled:
            return
        header = _HEADER.fullmatch(filled[0]) if self.format in ("auto", "word2vec") else None
        own = filled[bool(header) :][:20]
        if all(_SPARSE.fullmatch(line.strip()) for line in own) and b":" in b"".join(own):
            yield from self._sparse(stream, header)
            return
        widths = Counter(map(_trailing_numbers, filled[bool(header) :] or filled))
        dimensions = max(widths, key=lambda width: (widths[width], width))
        if header and (dimensions > 1 or header[2] == b"1" or len(filled) == 1):
            self.format, self._promised, dimensions = "word2vec", int(header[1]), int(header[2])
        elif self.format == "word2vec":
            self._refuse(1, "a word2vec file should start with `ROWS DIMENSIONS`.")
        else:
            self.format, header = "glove" if self.format == "auto" else self.format, None
        if (
            not header
            and dimensions > 2
            and filled[0].split()[-dimensions:] == [b"%d" % n for n in range(dimensions)]
        ):
            self._refuse(1, "this line seems to number the columns. Remove it.")
        if not header and all(
            _NUMBER.fullmatch(key := line.split()[0]) and _decimals(key) for line in filled
        ):
            self._refuse(1, "every line starts with a value, so the vectors have no keys.")
        lines = numbered_lines(self.path, stream)
        for number, line in islice(lines, bool(header), None):
            yield self._parse(number, line, dimensions)

    def _sparse(
        self, stream: Stream, header: re.Match[bytes] | None
    ) -> Iterator[tuple[str, Array]]:
        """Lines of a key and `column:value` pairs."""
        if not header or not 0 < (width := int(header[2])) <= MAX_SPARSE_COLUMNS:
            wanted = f"`ROWS DIMENSIONS`, with at most {MAX_SPARSE_COLUMNS:,} dimensions"
            self._refuse(1, f"a file of `column:value` pairs should start with {wanted}.")
        self.format, self._promised = "word2vec", int(header[1])
        for number, line in islice(numbered_lines(self.path, stream), 1, None):
            found, vector = _SPARSE.fullmatch(line.strip()), np.zeros(width + 1, self._type)
            pairs = [pair.split(b":") for pair in found[2].split()] if found else []
            if not found or any(
                int(column) > width or not _NUMBER.fullmatch(x) for column, x in pairs
            ):
                self._refuse(number, f"each value should be `column:number`, of {width:,} columns.")
            vector[[int(column) for column, _ in pairs]] = [x.replace(b",", b".") for _, x in pairs]
            if vector[width] or not np.isfinite(vector).all():
                self._refuse(
                    number, f"columns count from 0 to {width - 1:,}, and values are finite."
                )
            yield self._key(decode(found[1])), vector[:width]

    def _parse(self, number: int, line: bytes, dimensions: int) -> tuple[str, Array]:
        """The numbers are taken from the right, because a key may hold spaces."""
        key, *values = line.rsplit(None, dimensions) if dimensions else [line]
        if len(values) == dimensions - 1 and line[:1] == b" ":
            key, values = b" ", [key.strip(), *values]
        *before, last = key.split() or [key]
        # "web 2.0" is a key where the values have more decimals; else the line has one too many.
        surplus = before and _NUMBER.fullmatch(last)
        surplus = surplus and _decimals(last) >= np.median(list(map(_decimals, values)))
        if not dimensions or len(values) < dimensions or surplus:
            wanted = plural(dimensions, "number") if dimensions else "numbers after spaces"
            self._refuse(number, f"{excerpt(decode(line))} should be a key and {wanted}.")
        with np.errstate(over="ignore"):
            try:
                vector = np.array(values, self._type)
            except ValueError:
                if bad := [value for value in values if not _NUMBER.fullmatch(value)]:
                    wanted = plural(dimensions, "number")
                    self._refuse(number, f"{excerpt(decode(bad[0]))} should be one of {wanted}.")
                commas = [value for value in values if b"," in value]
                if self._type is np.float64 and all(map(_THOUSANDS.fullmatch, commas)):
                    self._refuse(
                        number, f"{excerpt(decode(commas[0]))} could be either of two numbers."
                    )
                vector = np.array([value.replace(b",", b".") for value in values], self._type)
        if not np.isfinite(vector).all():
            self._refuse(number, f"the vector of {excerpt(decode(key))} holds NaN or infinity.")
        text = decode(key.strip() or key)
        self._recoded += not key.isascii() and text.encode() != key.strip()
        return self._key(text, values[0].endswith(TEXT_MARK.encode())), vector

    def _refuse(self, line: int, message: str) -> NoReturn:
        raise InputError(
            f"{self.path}, line {line:,}: {message}\nMend the file, or set vectors.format."
        )


def _decimals(number: bytes) -> int:
    return len(number.replace(b",", b".").partition(b".")[2])


def _trailing_numbers(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[1:]))))


def _is_binary(after_header: bytes, dimensions: int) -> bool:
    line = after_header.lstrip().split(b"\n")[0].split(b"\r")[0]
    fields = line.split()
    if len(fields) > dimensions and all(map(_NUMBER.fullmatch, fields[-dimensions:])):
        return False
    values = after_header.partition(b" ")[2][: max(4 * dimensions, 64)]
    return (
        sum(byte > 126 or (byte < 32 and byte not in b"\t\n\r") for byte in values)
        > len(values) / 8
    )


def numbered_lines(path: str, stream: Stream) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank."""
    file = as_file(stream)
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
        if len(line) == MAX_LINE:
            raise InputError(f"{path}, line {number:,}: the line is longer than 16 MB.")
        if content := line.removeprefix(codecs.BOM_UTF8).rstrip():
            yield number, content
