"""Rewrite XML with an element for each word (BNC, TEI, OPUS) as columns, as it streams past.

A token becomes `form TAB lemma TAB tag`, the start or end of a sentence `<s>`, the lack of a space
`<g/>`, and each line end of the XML a blank line. A document's tag keeps its attributes. Only
XML's own five entities and numeric references are decoded: a DTD is never read.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError
from distcomp.files.streams import Stream
from distcomp.native.compiled import as_int, inlined, kernel

_LT, _GT, _SLASH, _AMPERSAND, _SEMICOLON, _HASH, _COLON = b"<>/&;#:"
_DEPTH, _IN_HEADER, _WRITTEN, _AFTER_SPACE = range(4)
_LEFT, _RIGHT, _BOTH = b"lrb"  # how the values of `join` begin
_ENTITIES = np.frombuffer(b"&amp;\0<lt;\0\0>gt;\0\0\"quot;'apos;", np.uint8).reshape(5, 6)
_HEADER, _COMMENT, _END_COMMENT, _SENTENCE = (
    np.frombuffer(text, np.uint8) for text in (b"teiHeader", b"<!--", b"-->", b"<s>\n")
)
_GLUE, _GLUE_NAME, _JOIN = (np.frombuffer(text, np.uint8) for text in (b"<g/>\n", b"g ", b"join"))
_DOCUMENTS = np.frombuffer(b"doc document text article speech ", np.uint8)
_TOKENS, _SENTENCES, _ASIDES = (
    np.frombuffer(names, np.uint8)
    for names in (b"w c pc tok token ", b"s sentence p head ", b"reg corr expan del note fw ")
)


def as_columns(
    path: str, stream: Stream, attributes: Sequence[str], max_line: int, spacing: str = ""
) -> Stream:
    """`attributes` are those of the lemma and the tag, and `spacing` is as in a `Layout`."""
    return Stream(_transcode(path, stream, attributes, max_line, spacing), None)


def _transcode(
    path: str, stream: Stream, names: Sequence[str], max_line: int, spacing: str
) -> Iterator[bytes]:
    lemma, tag = (np.frombuffer(name.encode(), np.uint8) for name in names)
    has_joins, is_inline = spacing == "join", spacing == "inline"
    state = np.zeros(4, np.int64)
    text, line = b"", 1
    for block in stream:
        text += block
        out = np.empty(3 * len(text) + 16, np.uint8)
        used = _rewrite(np.frombuffer(text, np.uint8), lemma, tag, has_joins, is_inline, out, state)
        line += text.count(b"\n", 0, used)
        text = text[used:]
        if len(text) > max_line:
            raise InputError(
                f"{path}, line {line:,}: an element goes on for more than ingest.max_line "
                f"({max_line:,} bytes).\nThe XML is probably damaged; replace the file."
            )
        if state[_WRITTEN]:
            yield out[: state[_WRITTEN]].tobytes()
    if state[_DEPTH] or text.strip():
        raise InputError(
            f"{path}, line {line:,}: the XML ends with its elements unbalanced.\n"
            "The file is probably incomplete. Replace it and repeat the command."
        )


@inlined
def _starts(text: Array, at: int, word: Array) -> bool:
    matched = 0
    while matched < len(word) and at + matched < len(text) and text[at + matched] == word[matched]:
        matched += 1
    return matched == len(word)


@kernel
def _is_among(text: Array, name: int, end: int, names: Array) -> bool:
    at, matches = name, True
    for letter in names:
        if letter == 32 and matches and (text[at] <= 32 or text[at] in (_GT, _SLASH)):
            return True
        matches = letter == 32 or (matches and at + 1 < end and text[at] == letter)
        at = name if letter == 32 else at + 1
    return False


@kernel
def _tag_end(text: Array, at: int) -> int:
    """The place after the tag or comment that starts here, or -1 if it is not all there."""
    comment, quote = _starts(text, at, _COMMENT), 0
    declaration = at + 1 < len(text) and text[at + 1] == 33  # a DTD's parts count as tags too
    for end in range(at + 1, len(text)):
        byte = text[end]
        if comment:
            if _starts(text, end, _END_COMMENT):
                return end + 3
        elif quote:
            quote = 0 if byte == quote else quote
        elif byte in (34, 39):
            quote = byte
        elif byte == _GT or (declaration and byte == 91):
            return end + 1
    return -1


@kernel
def _copy(text: Array, start: int, stop: int, out: Array, written: int) -> int:
    """Copy trimmed text, decoding references and turning tabs and line ends into spaces."""
    while start < stop and text[start] <= 32:
        start += 1
    while start < stop and text[stop - 1] <= 32:
        stop -= 1
    while start < stop:
        code, length = as_int(text[start]), 1
        if code == _AMPERSAND:
            code, length = _reference(text, start, stop)
        if length > 1 and code >= 0x80:
            following = 1 if code < 0x800 else 2 if code < 0x10000 else 3
            out[written] = (0xFF80 >> following) & 0xFF | code >> 6 * following
            for place in range(following):
                out[written + following - place] = 0x80 | (code >> 6 * place) & 0x3F
            written += following
        else:
            out[written] = max(code, 32)
        written += 1
        start += length
    return written


@inlined
def _reference(text: Array, start: int, stop: int) -> tuple[int, int]:
    """The character that a reference stands for and its length; (&, 1) for anything else."""
    for entity in _ENTITIES:
        length = 1
        while length < 6 and start + length < stop and text[start + length] == entity[length]:
            length += 1
            if entity[length - 1] == _SEMICOLON:
                return int(entity[0]), length
    if start + 3 < stop and text[start + 1] == _HASH:
        base = 16 if text[start + 2] == 120 else 10
        code = 0
        for at in range(start + (3 if base == 16 else 2), min(stop, start + 12)):
            byte = as_int(text[at])
            if byte == _SEMICOLON and 0 < code < 0x110000 and not 0xD800 <= code < 0xE000:
                return code, at + 1 - start
            digit = byte - 48 if byte <= 57 else (byte | 32) - 87
            if not 0 <= digit < base:
                break
            code = code * base + digit
    return _AMPERSAND, 1


@kernel
def _copy_attribute(text: Array, at: int, end: int, name: Array, out: Array, written: int) -> int:
    wanted = False
    while at < end:
        if text[at] in (34, 39):
            close = at + 1
            while close < end and text[close] != text[at]:
                close += 1
            if wanted:
                return _copy(text, at + 1, close, out, written)
            at = close
        elif text[at - 1] <= 32 and _starts(text, at, name) and at + len(name) < end:
            wanted = text[at + len(name)] <= 32 or text[at + len(name)] == 61
        at += 1
    return written


@kernel
def _local_name(text: Array, at: int, end: int) -> int:
    """Where a tag's name starts, after any prefix."""
    name = place = at + 1 + as_int(text[at + 1] == _SLASH)
    while place < end - 1 and text[place] > 32 and text[place] != _COLON:
        place += 1
    return place + 1 if text[place] == _COLON else name


@kernel
def _copy_word(text: Array, at: int, out: Array, written: int) -> int:
    """The text up to the next tag of a token, without any markup within; -1 if it breaks off."""
    asides = 0
    while at < len(text):
        stop = at
        while stop < len(text) and text[stop] != _LT:
            stop += 1
        end = _tag_end(text, stop)
        if end < 0:
            return -1
        if not asides:
            written = _copy(text, at, stop, out, written)
        name = _local_name(text, stop, end)
        if _is_among(text, name, end, _TOKENS) or _is_among(text, name, end, _SENTENCES):
            return written
        if text[end - 2] != _SLASH and _is_among(text, name, end, _ASIDES):
            asides += -1 if text[stop + 1] == _SLASH else 1
        at = end
    return -1


@kernel
def _put(line: Array, out: Array, written: int) -> int:
    for byte in line:
        out[written] = byte
        written += 1
    return written


@kernel
def _put_tag(tag: Array, out: Array, written: int) -> int:
    """Write a tag, which is given from its name on, as one line."""
    out[written] = _LT
    for place in range(len(tag)):
        out[written + 1 + place] = max(tag[place], 32)
    out[written + 1 + len(tag)] = 10
    return written + len(tag) + 2


@kernel
def _joined_sides(text: Array, name: int, end: int, out: Array, free: int) -> tuple[bool, bool]:
    """Say whether TEI's `join` ties a token to the one before it, and to the one after it."""
    has_value = _copy_attribute(text, name, end, _JOIN, out, free) > free
    side = out[free] if has_value else 0
    return side in (_LEFT, _BOTH), side in (_RIGHT, _BOTH)


@kernel
def _rewrite(
    text: Array,
    lemma: Array,
    tag: Array,
    has_joins: bool,
    is_inline: bool,
    out: Array,
    state: Array,
) -> int:
    """Rewrite the elements that are whole, and return how many bytes they took."""
    at = written = 0
    while at < len(text):
        end = at + 1
        if text[at] == _LT:
            end = _tag_end(text, at)
            if end < 0:
                break
            closing, empty = text[at + 1] == _SLASH, text[end - 2] == _SLASH
            name = _local_name(text, at, end)
            in_text = not state[_IN_HEADER]
            if in_text and not (closing or empty) and _is_among(text, name, end, _TOKENS):
                glued_before = is_inline and not state[_AFTER_SPACE]
                glued_before = glued_before and end < len(text) and text[end] > 32
                glued_after = False
                if has_joins:
                    glued_before, glued_after = _joined_sides(text, name, end, out, written)
                start = _put(_GLUE, out, written) if glued_before else written
                filled = _copy_word(text, end, out, start)
                if filled < 0:
                    break
                before, written = written, filled
                is_blank = filled == start  # a space, or a word that holds others
                out[written] = 9
                written = _copy_attribute(text, name, end, lemma, out, written + 1)
                out[written] = 9
                written = _copy_attribute(text, name, end, tag, out, written + 1)
                out[written] = 10
                written = _put(_GLUE, out, written + 1) if glued_after else written + 1
                written = before if is_blank else written
            elif in_text and _is_among(text, name, end, _SENTENCES):
                written = _put(_SENTENCE, out, written)
            elif in_text and empty and end - name <= 4 and _is_among(text, name, end, _GLUE_NAME):
                written = _put(_GLUE, out, written)  # with attributes, TEI's <g> is a glyph
            elif in_text and not (closing or empty) and _is_among(text, name, end, _DOCUMENTS):
                written = _put_tag(text[name:end], out, written)
            elif _starts(text, name, _HEADER):
                state[_IN_HEADER] = not closing and not empty
            if text[at + 1] not in (33, 63) and not empty:  # not <! or <?
                state[_DEPTH] += -1 if closing else 1
        else:
            state[_AFTER_SPACE] = text[at] <= 32
        for place in range(at, end):
            if text[place] == 10:
                out[written] = 10
                written += 1
        at = end
    state[_WRITTEN] = written
    return at
