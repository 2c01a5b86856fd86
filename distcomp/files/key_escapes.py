"""White space in keys, for files whose fields it separates.

It is written as in a URL: `black%20car`. An underscore would not do, since keys have their own.
Other tools' keys may hold such text, so a word2vec file with escapes has a mark after its header.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

MARK = b" \t"
_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_CODES = "|".join(quote(space)[1:] for space in _SPACES)
# A percent sign is escaped only where it would otherwise be read as an escape.
_TO_ESCAPE = re.compile(f"[{_SPACES}]|%(?=(?:25)*(?:{_CODES}))")
_ESCAPED = re.compile(f"%(?:{_CODES})|%25(?=(?:25)*(?:{_CODES}))")


def escape(key: str) -> str:
    return _TO_ESCAPE.sub(lambda found: quote(found[0]), key)


def mark_for(keys: Iterable[str]) -> bytes:
    return MARK * any(map(_TO_ESCAPE.search, keys))


def is_marked(head: bytes) -> bool:
    return head.lstrip(b"\r\n").partition(b"\n")[0].rstrip(b"\r").endswith(MARK)


def unescape(key: str) -> str:
    return _ESCAPED.sub(lambda found: unquote(found[0]), key) if "%" in key else key
