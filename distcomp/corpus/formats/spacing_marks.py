"""Tell whether a file says where its text had spaces, and read what it says.

A file marks only the exceptions, so a token without a mark is known to have a space after it only
if the file has marks elsewhere. Its start decides that, for all the pieces that it is read in.
"""

import re
from dataclasses import replace

from distcomp.corpus.formats.layout import Layout

_TOKEN = rb"(?:\w+:)?(?:w|c|pc|tok|token)"
_GLUE = re.compile(rb"<g ?/>")
_JOIN = re.compile(rb"""\sjoin=["'](?:left|right|both)""")
_SPACED_ELEMENTS = re.compile(rb" </%s>|</%s> <" % (_TOKEN, _TOKEN))
_TOUCHING_ELEMENTS = re.compile(rb"</%s><%s[\s>]" % (_TOKEN, _TOKEN))
_UNPADDED_ELEMENT = re.compile(rb"\w</%s><" % _TOKEN)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[strnp\\])")
_ESCAPED = {r"\s": " ", r"\t": "\t", r"\r": "\r", r"\n": "\n", r"\p": "|", "\\\\": "\\"}
_LINE_BREAK = re.compile(r"\s*[\t\n-\r\x85\u2028\u2029]\s*")


def with_spacing(layout: Layout, head: bytes) -> Layout:
    """Note in a file's layout how its first bytes mark spacing, if they do."""
    is_xml = bool(layout.attributes)
    in_misc = layout.misc >= 0 and (b"SpaceAfter=No" in head or b"SpacesAfter=" in head)
    if is_xml and _JOIN.search(head):
        return replace(layout, spacing="join")
    if layout.format != "text" and (in_misc or _GLUE.search(head)):
        return replace(layout, spacing="marks")
    signs = _SPACED_ELEMENTS, _TOUCHING_ELEMENTS, _UNPADDED_ELEMENT
    if is_xml and all(sign.search(head) for sign in signs):
        return replace(layout, spacing="inline")
    return layout


def spaces_after(value: str) -> str:
    """Decode a value of `SpacesAfter`. A line break or a tab is a space, as a quote is one line."""
    return _LINE_BREAK.sub(" ", _ESCAPE.sub(_unescaped, value))


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1]:
        return _ESCAPED[escape[0]]
    character = chr(int(escape[1], 16))
    return character.encode(errors="replace").decode()  # half of a surrogate pair is no text
