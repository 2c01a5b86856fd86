"""From a document's lines to the short passages that are parsed."""

from collections.abc import Iterator
from itertools import islice, pairwise

from distcomp.corpus.raw.cuts import ENDS_SENTENCE, LONGEST_PASSAGE, best_cut
from distcomp.corpus.raw.document import Document, one_line
from distcomp.corpus.raw.texts import TextSettings

_LINES_JUDGED, _WIDEST_WRAP = 500, 160


def read_passages(document: Document, reading: TextSettings) -> Iterator[str]:
    """Paragraphs, the long ones cut at sentence ends."""
    paragraph = ""
    style = "paragraphs" if document.are_paragraphs else reading.lines
    for line, continues in _marked_lines(map(one_line, document.lines), style):
        if continues and paragraph:
            hyphenated = paragraph[-1] == "-" and paragraph[-2:-1].isalpha()
            paragraph += line if hyphenated else f" {line}"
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
    before, width = "", None
    # Judged a stretch at a time, because a large file is often many texts joined together.
    while stretch := list(islice(lines, _LINES_JUDGED)):
        if style == "auto" and (width is None or len(stretch) > 20):
            width = _wrap_width(stretch)
        for line in stretch:
            if not before or not line:
                yield line, False
            elif width:
                unfinished = line[0].islower() and not ENDS_SENTENCE.search(before)
                yield line, unfinished or _is_full(before, line, width)
            else:
                yield line, style == "wrapped"
            before = line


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
