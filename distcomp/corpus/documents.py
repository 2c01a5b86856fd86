"""Which document each sentence is from, by the comments or the markup before it."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa

from distcomp.files.streams import decode

# A line is looked at only if it starts with one of these, once any spaces are left out.
OPENINGS = ("#newdoc", "#doc", "#title", "#meta::title", "<doc", "<text", "<article", "<speech")
_COMMENT = re.compile(
    r"#\s*(?:(newdoc(?:[ _]id)?|doc(?:ument)?[ _]?id)|(?:newdoc[ _]|doc[ _]|meta::)?title)"
    r"\s*(?:[=:]\s*(.*))?"
)
_ELEMENT = re.compile(r"<(?:doc|document|text|article|speech)[\s>]")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_IDS, _LONGEST = ("id", "xml:id", "_id", "url", "filename", "file"), 500


class Mark(NamedTuple):
    """From this sentence on. None leaves a field as it was, and "" says that there is none."""

    sentence: int
    id: str | None
    title: str | None


def read_mark(sentence: int, line: bytes) -> Mark | None:
    text = decode(line).strip()
    if found := _COMMENT.fullmatch(text):
        value = (found[2] or "")[:_LONGEST]
        return Mark(sentence, value, "") if found[1] else Mark(sentence, None, value)
    if _ELEMENT.match(text):
        own = {name: html.unescape(a or b)[:_LONGEST] for name, a, b in _ATTRIBUTE.findall(text)}
        if name := next((own[key] for key in _IDS if key in own), None):
            return Mark(sentence, name, own.get("title", ""))
        return Mark(sentence, None, own["title"]) if "title" in own else None
    return None


def followed(marks: Iterable[Sequence[object]], before: Sequence[object]) -> Iterable[Mark]:
    """Each mark with what it leaves as it was filled in."""
    for sentence, *fields in marks:
        before = [old if new is None else new for old, new in zip(before, fields, strict=True)]
        yield Mark(sentence, *before)  # type: ignore[arg-type]


def as_table(marks: Sequence[Mark]) -> pa.Table:
    types = pa.int64(), pa.string(), pa.string()
    columns = [pa.array([mark[n] for mark in marks], kind) for n, kind in enumerate(types)]
    return pa.table(columns, Mark._fields)
