"""Read a table as a spreadsheet saves it, or as a person types it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt, plural
from distcomp.files.streams import read_text

_SEPARATORS = "\t;,|"
_LOOK_AHEAD = 200
_MAX_PREAMBLE = 20
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\0\u200b\ufeff]")


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass
class Sheet:
    path: str
    columns: dict[str, int]  # by the header; empty where there is none
    lines: list[Line]
    spaced: bool  # the cells were told apart by spaces alone
    passed_over: list[Line]  # titles, comments and repeated headers
    names: list[str] = field(default_factory=list)  # every heading, as a keyword

    @property
    def width(self) -> int:
        return usual_width(self.lines)

    @property
    def notes(self) -> list[str]:
        if not (lines := self.passed_over):
            return []
        first = f"from line {lines[0].number}: {excerpt(' '.join(lines[0].cells))}"
        return [
            f"{self.path}: passed over {plural(len(lines), 'line')} of titles or comments, {first}"
        ]

    def error(self, line: Line, message: str) -> InputError:
        return InputError(f"{self.path}, line {line.number}: {message}")


def keyword(text: str) -> str:
    """A heading or a fixed value, whatever its case, width and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).lower()


def read_lines(path: str) -> list[str]:
    texts = _INVISIBLE.sub("", read_text(path)).split("\n")
    return ["" if text.startswith("```") else text for text in texts]


def read_cells(path: str, separators: str = _SEPARATORS) -> tuple[list[Line], bool]:
    """The lines that hold something, and whether only spaces tell their cells apart."""
    texts = read_lines(path)
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', texts[0], re.IGNORECASE):
        separator, texts[0] = declared[1], ""
    else:
        separator = _separator(texts, separators)
    return _split(texts, separator), separator is None


def read_sheet(
    path: str, headings: Mapping[str, Collection[str]], needs: Collection[set[str]]
) -> Sheet:
    """`headings` gives each column's names. A header has one of the sets of columns in `needs`."""
    lines, spaced = read_cells(path)
    meanings = {keyword(name): column for column, names in headings.items() for name in names}
    for place, line in enumerate(lines[:_MAX_PREAMBLE]):
        names = [keyword(cell) for cell in line.cells[spaced and line.cells[0] == "#" :]]
        columns = {
            meanings[name]: n for n, name in reversed(list(enumerate(names))) if name in meanings
        }
        # One known word is no header in "compound interest", nor in the middle of a list.
        below = lines[place + 1].cells if place + 1 < len(lines) else []
        alone = (len(names) == 1 and _follows_a_gap(lines, place)) or any(
            " " in cell for cell in below
        )
        if (len(columns) > 1 or alone) and any(needed <= columns.keys() for needed in needs):
            sheet = Sheet(path, columns, [], spaced, lines[:place], names)
            for row in lines[place + 1 :]:
                _add_row(sheet, row, names)
            return sheet
    comments = [line for line in lines if _is_comment(line)]
    lines = [line for line in lines if not _is_comment(line)]
    width = usual_width(lines)
    first = next((n for n, line in enumerate(lines[:_MAX_PREAMBLE]) if len(line.cells) == width), 0)
    titles = first if _follows_a_gap(lines, first) else 0
    return Sheet(path, {}, lines[titles:], spaced, sorted(lines[:titles] + comments))


def _follows_a_gap(lines: list[Line], place: int) -> bool:
    return not place or lines[place].number > lines[place - 1].number + 1


def _is_comment(line: Line) -> bool:
    return line.cells[0] == "#" or line.cells[0].startswith("# ")


def _add_row(sheet: Sheet, row: Line, names: list[str]) -> None:
    cells = [" ".join(row.cells)] if sheet.spaced and len(names) == 1 else row.cells
    if list(map(keyword, cells)) == names or (_is_comment(row) and len(cells) != len(names)):
        sheet.passed_over.append(row)
    elif len(cells) > len(names):
        raise sheet.error(row, f"{len(cells)} cells, but the header has {len(names)}.")
    else:
        sheet.lines.append(Line(row.number, cells + [""] * (len(names) - len(cells))))


def usual_width(lines: list[Line]) -> int:
    widths = Counter(len(line.cells) for line in reversed(lines))
    return max(widths, key=widths.__getitem__, default=0)


def _separator(texts: list[str], separators: str) -> str | None:
    """Tabs and semicolons come before commas, which may be decimal ones."""
    filled = [re.sub(r'"[^"]*"', '""', text).strip() for text in texts if text.strip()][
        :_LOOK_AHEAD
    ]
    counts = {mark: sum(mark in text for text in filled) for mark in separators}
    most = max(counts.values())
    return next(
        (mark for mark in separators if counts[mark] >= max(0.7 * most, len(filled) / 2)), None
    )


def _split(texts: list[str], separator: str | None) -> list[Line]:
    rows: list[tuple[int, list[str]]]
    if separator is None:
        unquoted = (re.sub(r'^\s*"([^"]+)"\s*$', r"\1", text) for text in texts)
        rows = list(
            enumerate(
                (re.findall(r"[^ \t]+" if " " in text else r"\S+", text) for text in unquoted), 1
            )
        )
    else:
        ended = (text.rstrip(" ") + "\n" for text in texts)
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            ends = [(reader.line_num, cells) for cells in reader]
            rows = [(end - "".join(cells).count("\n"), cells) for end, cells in ends]
        except csv.Error:  # a quotation mark is a word here
            rows = [(number, text.split(separator)) for number, text in enumerate(texts, 1)]
    lines = []
    for number, raw in rows:
        cells = [unicodedata.normalize("NFC", cell.strip()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines.append(Line(number, cells))
    return lines
