"""White space in keys, for files whose fields it separates.

It is written as in a URL: `black%20car`. An underscore would not do, since keys have their own.
Other tools' keys may hold such text, so each entry of a word2vec file whose key we have escaped is
marked, in a way that means nothing to other readers. In text, its first value has the exponent
`e-0`. In binary, one more newline comes before it, which the C tools and gensim pass over.
"""

import re
from decimal import Decimal
from urllib.parse import quote, unquote

TEXT_MARK = "e-0"
BINARY_MARK = b"\n"
_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_CODES = "|".join(quote(space)[1:] for space in _SPACES)
# A percent sign is escaped only where it would otherwise be read as an escape.
_TO_ESCAPE = re.compile(f"[{_SPACES}]|%(?=(?:25)*(?:{_CODES}))")
_ESCAPED = re.compile(f"%(?:{_CODES})|%25(?=(?:25)*(?:{_CODES}))")


def escape(key: str) -> str:
    return _TO_ESCAPE.sub(lambda found: quote(found[0]), key)


def marked_number(number: str) -> str:
    """The same number, digit for digit, with the mark for an exponent."""
    return f"{Decimal(number):f}{TEXT_MARK}"


def unescape(key: str) -> str:
    return _ESCAPED.sub(lambda found: unquote(found[0]), key) if "%" in key else key
