"""Where a sentence seems to end, and so where a long text is best cut."""

import re

# In characters. No sentence can then have more tokens than a run accepts.
LONGEST_PASSAGE = 5_000

_CLOSERS = "[\"'”’»)\\]]*"
ENDS_SENTENCE = re.compile(f"[.!?…。！？।؟]{_CLOSERS}$")
# Best first. A full stop after a short word may belong to an abbreviation.
_CUTS = [
    re.compile(f"[a-z]{{4}}[.!?]{_CLOSERS} (?![a-z])|[。！？।؟]"),
    re.compile(f"[.!?]{_CLOSERS} "),
    re.compile(" "),
]


def best_cut(text: str) -> int:
    for pattern in _CUTS:
        if ends := [match.end() for match in pattern.finditer(text)]:
            return ends[-1]
    return len(text)
