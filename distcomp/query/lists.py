"""Read a user's list: an item on each line, or one column of a spreadsheet."""

import re
from pathlib import Path
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt, plural, suggest
from distcomp.core.spreadsheet import Line, keyword, read_cells, read_lines

_TABLES = {".csv", ".tsv", ".tab"}
_HEADINGS = re.compile(r".*(title|name|term|text|item|product|phrase|word|label|description)s?")
_LOOK_AHEAD = 200


class UserList(NamedTuple):
    items: list[str]
    lines: list[int]
    notes: list[str]


def read_list(path: str, column: str | None = None) -> UserList:
    """`column` is a heading, or a number from 1."""
    notes: list[str] = []
    if column or _TABLES & {suffix.lower() for suffix in Path(path).suffixes}:
        found = _read_column(path, column, notes)
    else:
        found = [(number, text.strip()) for number, text in enumerate(read_lines(path), 1)]
    if not (found := [(number, text) for number, text in found if text]):
        raise InputError(f"{path} holds no items. Put one on each line.")
    return UserList([text for _, text in found], [number for number, _ in found], notes)


def _read_column(path: str, column: str | None, notes: list[str]) -> list[tuple[int, str]]:
    lines, spaced = read_cells(path)
    if spaced:
        lines = [Line(number, [" ".join(cells)]) for number, cells in lines]
    if not lines:
        return []
    width = max(len(line.cells) for line in lines[:_LOOK_AHEAD])
    header: int | None
    if column and not column.isdecimal():
        header, place = _named(path, lines, column)
    else:
        header = _header(lines, width)
        place = int(column) - 1 if column else _wordiest(lines, header, width)
        if not 0 <= place < width:
            raise InputError(f"{path} has {plural(width, 'column')}, so no column {column}.")
        if header is not None:
            notes.append(f"{path}: took line {lines[header].number} for the header")
        if not column and width > 1:
            notes.append(f"{path}: took column {place + 1} of {width}; --column chooses another")
    rows = lines if header is None else lines[header + 1 :]
    return [(n, " ".join(cells[place].split())) for n, cells in rows if len(cells) > place]


def _named(path: str, lines: list[Line], column: str) -> tuple[int, int]:
    for header, line in enumerate(lines[:20]):
        if keyword(column) in (names := list(map(keyword, line.cells))):
            return header, names.index(keyword(column))
    headings = max((line.cells for line in lines[:20]), key=len)
    raise InputError(f"{path} has no column {excerpt(column)}. {suggest(column, headings)}")


def _header(lines: list[Line], width: int) -> int | None:
    """The first full line, if it holds a usual heading, or text where the next has a number."""
    first = next((n for n, line in enumerate(lines[:20]) if len(line.cells) == width), 0)
    cells, below = lines[first].cells, lines[first + 1].cells if lines[first + 1 :] else []
    if any(map(_is_number, cells)):
        return None
    usual = any(_HEADINGS.fullmatch(keyword(cell)) for cell in cells)
    return first if usual or any(map(_is_number, below)) else None


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))


def _wordiest(lines: list[Line], header: int | None, width: int) -> int:
    """The first with a usual heading, or else the one with the most letters in distinct cells."""
    for place, cell in enumerate([] if header is None else lines[header].cells):
        if _HEADINGS.fullmatch(keyword(cell)):
            return place

    def letters(place: int) -> int:
        cells = {line.cells[place] for line in lines[:_LOOK_AHEAD] if len(line.cells) > place}
        return sum(map(str.isalpha, "".join(cells)))

    return max(range(width), key=letters)
