"""Rewrite a stream into the columns that the scanner reads, a block of whole lines at a time."""

import codecs
import re
from collections.abc import Iterator, Sequence

from distcomp.files.streams import BLOCK, Stream

Rules = Sequence[tuple[str, str]]


def rewritten(stream: Stream, rules: Rules) -> Stream:
    return Stream(_blocks(stream, rules), None)


def _blocks(stream: Stream, rules: Rules) -> Iterator[bytes]:
    compiled = [(re.compile(old.encode(), re.MULTILINE), _template(new)) for old, new in rules]
    for text in _whole_lines(stream):
        for pattern, replacement in compiled:
            text = pattern.sub(replacement, text)
        yield from filter(None, [text])


def _template(text: str) -> bytes:
    return re.sub(r"\\x(..)", lambda code: chr(int(code[1], 16)), text).encode()


def _whole_lines(stream: Stream) -> Iterator[bytes]:
    """One that is too long comes in parts, for the scanner to refuse."""
    if stream.peek(3) == codecs.BOM_UTF8:
        stream.skip_to(3)
    rest = b""
    for block in stream:
        text = rest + block
        end = text.rfind(b"\n") + 1 or len(text) * (len(text) > BLOCK)
        yield text[:end]
        rest = text[end:]
    yield rest + b"\n" * bool(rest)


def in_pieces(stream: Stream, tokens: int) -> Stream:
    """Lines of at most this many tokens, wherever the blocks fall."""
    piece = re.compile(rb"[ \t]*+(?:\S++[ \t]++){%d}|[^\n]*+\n" % tokens)

    def blocks() -> Iterator[bytes]:
        text = b""
        for block in stream:
            text, lines, at = text + block, [], 0
            while found := piece.match(text, at):
                lines.append(found[0].removesuffix(b"\n") + b"\n")
                at = found.end()
            at = len(text) if len(text) - at > BLOCK else at
            yield from filter(None, [b"".join(lines) or text[:at]])
            text = text[at:]
        yield from filter(None, [text])

    return Stream(blocks(), None)
