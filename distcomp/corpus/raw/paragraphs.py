"""Join wrapped lines into paragraphs, and cut the long ones into passages."""

from collections.abc import Iterator
from itertools import islice, pairwise

from distcomp.corpus.raw.cleaning.characters import SOFT_HYPHEN
from distcomp.corpus.raw.cleaning.gaps import RUNS_ON, is_broken
from distcomp.corpus.raw.cuts import ENDS_SENTENCE, LONGEST_PASSAGE, best_cut

_LINES_JUDGED, _WIDEST_WRAP = 500, 160
_LONGEST_HEADING = 60  # in characters, where lines are not wrapped


def paragraphs(lines: Iterator[str], style: str, after_hyphen: str) -> Iterator[str]:
    """Paragraphs, the long ones cut at sentence ends.

    `after_hyphen` is put between two lines of which the first ends in a broken word.
    """
    paragraph = ""
    for line, continues in _marked_lines(lines, style):
        if continues and paragraph:
            paragraph += (after_hyphen if is_broken(paragraph) else " ") + line
        else:
            if paragraph:
                yield paragraph
            paragraph = line
        start = 0
        while len(paragraph) - start > LONGEST_PASSAGE:
            end = start + best_cut(paragraph[start : start + LONGEST_PASSAGE])
            yield paragraph[start:end].strip()
            start = end + (paragraph[end] == " ")
        paragraph = paragraph[start:]
    if paragraph:
        yield paragraph


def _marked_lines(lines: Iterator[str], style: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it continues the paragraph of the line before."""
    before, width, is_prose = "", None, False
    # Judged a stretch at a time, because a large file is often many texts joined together.
    while stretch := list(islice(lines, _LINES_JUDGED)):
        if style == "auto" and (width is None or len(stretch) > 20):
            texts = [line for line in stretch if line != RUNS_ON]
            width, is_prose = _wrap_width(texts), _is_prose(texts)
        for line in stretch:
            if line == RUNS_ON:
                pass
            elif not before or not line:
                yield line, False
            elif before == RUNS_ON or before[-1] == SOFT_HYPHEN or style == "wrapped":
                yield line, True
            elif width:
                yield line, _is_wrapped(before, line, width)
            else:
                yield line, style == "auto" and _is_stray_break(before, line, is_prose)
            before = line


def _is_wrapped(line: str, following: str, width: int) -> bool:
    if _is_full(line, following, width):
        return True
    if ENDS_SENTENCE.search(line):
        return False
    # In proportional type, a line of wide letters is full with fewer of them.
    return following[0].islower() or is_broken(line) or len(line) > 0.6 * width


def _is_stray_break(line: str, following: str, is_prose: bool) -> bool:
    """Whether a sentence goes on in the next line, in a text that has a paragraph a line."""
    if not following[0].islower() or following[1:2] in (")", "."):
        return False
    stops_short = line[-1].isalnum() or line[-1] == ","
    return is_broken(line) or (is_prose and stops_short and len(line) > _LONGEST_HEADING)


def _is_prose(lines: list[str]) -> bool:
    """Whether sentences begin with capitals and end with stops, so that their lack means much."""
    texts = [line for line in lines if line]
    capitals = sum(line[0].isupper() for line in texts)
    stops = sum(bool(ENDS_SENTENCE.search(line)) for line in texts)
    return min(capitals, stops) >= len(texts) / 2


def _wrap_width(lines: list[str]) -> int:
    """The width at which the lines were wrapped, or 0 if each is a paragraph."""
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    lengths = sorted(len(line) for line in lines if line)
    if not pairs or not 20 <= (width := lengths[len(lengths) * 9 // 10]) <= _WIDEST_WRAP:
        return 0
    run_on = [
        following
        for line, following in pairs
        if _is_full(line, following, width) and not ENDS_SENTENCE.search(line)
    ]
    # The items of a list can be of one length too, but they begin with capitals or bullets.
    in_mid_sentence = sum(line[0].isalpha() and not line[0].isupper() for line in run_on)
    return width if len(run_on) >= len(pairs) / 2 and in_mid_sentence >= len(run_on) / 4 else 0


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.partition(" ")[0]) > 0.85 * width
