"""WikiExtractor's text: `<doc id=… title=…>`, the title again, the text, and `</doc>`."""

import html
import re
from collections.abc import Iterator
from itertools import takewhile

from distcomp.core.errors import InputError, excerpt
from distcomp.corpus.raw.document import Document, label
from distcomp.corpus.raw.readers.records import Records
from distcomp.corpus.raw.readers.source import Source

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_IDS = ("id", "xml:id", "_id", "url", "filename", "file")


def fits(lines: list[str]) -> bool:
    start = "\n".join(lines[:50]).lstrip()
    return bool(re.match(r"<doc\s[^<>]*>\s*[^\s<][^\t]*?\n(?!\S+\t)", start))


def read(source: Source) -> Iterator[Document]:
    records = Records(source)
    lines = enumerate(source.lines(), 1)
    for number, line in lines:
        place = f"{source.path}, line {number:,}"
        if line.lstrip().startswith("<doc"):
            attributes = {key: html.unescape(a or b) for key, a, b in _ATTRIBUTE.findall(line)}
            name = label(next((attributes[key] for key in _IDS if key in attributes), None))
            title = attributes.pop("title", "")
            attributes.pop("id", None)
            fields, notes = records.fields(attributes), records.take_notes()
            text = _body((text for _, text in lines), title)
            name = name or f"{source.name}:{number}"
            yield Document(place, name, label(title), fields, text, notes=notes)
        elif line.strip():
            raise InputError(f"{place}: {excerpt(line)} stands outside any <doc>.")


def _body(lines: Iterator[str], title: str) -> Iterator[str]:
    for line in takewhile(lambda line: line.strip() != "</doc>", lines):
        text = html.unescape(line)
        if not title or text.strip() != title:
            yield text
