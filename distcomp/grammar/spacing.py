"""Join tokens into text as people write it."""

import re
from collections.abc import Sequence
from itertools import pairwise

UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff65"  # Thai, Lao, Chinese, Japanese
NO_SPACE_BEFORE = rf"^([,.;:!?%)\]”।-]+|['’](s|re|ve|ll|d|m)|n['’]t|[{UNSPACED}].*)$"
NO_SPACE_AFTER = rf"^([(\[$“„-]|.*[{UNSPACED}])$"
_CLOSES, _OPENS = re.compile(NO_SPACE_BEFORE).match, re.compile(NO_SPACE_AFTER).match


def joined(forms: Sequence[str]) -> tuple[str, list[int]]:
    """The text, and where each token starts in it."""
    text, starts, is_open, in_quotes = "", [], True, False
    for form in forms:
        is_quote = form == '"'
        text += " " * (not (is_open or _CLOSES(form) or (is_quote and in_quotes)))
        starts.append(len(text))
        text, in_quotes = text + form, in_quotes ^ is_quote
        is_open = bool(_OPENS(form)) or (is_quote and in_quotes)
    return text, starts


def pieces(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """What lies outside the spans and inside them, by turns."""
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]
