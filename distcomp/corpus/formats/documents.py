"""Which document each sentence is from, by the comments or the markup before it."""

import html
import re

from distcomp.files.streams import decode
from distcomp.store.documents import Mark

# A line is looked at only if it starts with one of these, once any spaces are left out.
OPENINGS = ("#newdoc", "#doc", "#title", "#meta::title", "<doc", "<text", "<article", "<speech")
_COMMENT = re.compile(
    r"#\s*(?:(newdoc(?:[ _]id)?|doc(?:ument)?[ _]?id)|(?:newdoc[ _]|doc[ _]|meta::)?title)"
    r"\s*(?:[=:]\s*(.*))?"
)
_ELEMENT = re.compile(r"<(?:doc|document|text|article|speech)[\s>]")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_IDS, _LONGEST = ("id", "xml:id", "_id", "url", "filename", "file"), 500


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
