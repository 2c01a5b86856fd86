"""The shipped languages, and which of them a corpus is in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from distcomp.core.errors import DistcompError
from distcomp.core.language import Language
from distcomp.corpus.formats.layout import ReadSettings
from distcomp.files.shipped import shipped_data
from distcomp.files.streams import decode

_SAMPLE = 1 << 18
_ENOUGH, _FEWEST_WORDS, _AHEAD = 0.05, 3, 1.15  # a share of the tokens; and against the next best
_IN_SCRIPT = 0.2


@cache
def languages() -> dict[str, Language]:
    return {code: Language(**own) for code, own in shipped_data("grammar/languages").items()}


def language(code: str | None) -> Language:
    return languages().get(code or "", Language())


def language_of(files: Iterable[tuple[str, ReadSettings]]) -> str | None:
    """By the start of each file. One that cannot be read is reported when the run reads it."""
    from distcomp.corpus.formats.reader import open_corpus

    words: list[str] = []
    for path, reading in files:
        with suppress(DistcompError), open_corpus(path, reading) as (stream, layout):
            for line in map(decode, stream.peek(_SAMPLE).splitlines()):
                cells = line.split() if layout.spaced else line.strip().split("\t")
                if layout.format == "text":
                    words += cells
                elif len(cells) >= max(layout.width, layout.form + 1) and line[0] not in "#<":
                    words.append(cells[layout.form])
    return recognise(words)


def recognise(words: Sequence[str]) -> str | None:
    counts, scores = Counter(map(str.lower, words)), {}
    for code, own in languages().items():
        if own.script:  # Japanese comes before Chinese, whose letters it has too
            letters = re.compile(f"[{own.script}]")
            if sum(n for word, n in counts.items() if letters.search(word)) > _IN_SCRIPT * len(
                words
            ):
                return code
        elif len(found := counts.keys() & own.common.split()) >= _FEWEST_WORDS:
            scores[code] = sum(counts[word] for word in found)
    first, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    is_clear = first > max(_ENOUGH * len(words), _AHEAD * second)
    return max(scores, key=scores.__getitem__) if is_clear else None
