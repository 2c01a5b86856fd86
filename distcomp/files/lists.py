"""Read a user's list: an item on each line, or one column of a spreadsheet."""

import csv
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt, plural, suggest
from distcomp.files.spreadsheet import Line, keyword, read_cells, read_lines, usual_width

_TABLES = {".csv", ".tsv", ".tab"}
# The likeliest to hold the items come first.
_HEADINGS = [
    re.compile(f"({pattern})s?")
    for pattern in (
        "(job|product|item|position)?title|job|occupation|position|role|beruf|titel",
        "(product|item|job)(name)?|term|phrase|word|keyword|text|begriff|produkt|bezeichnung",
        "name|label|description",
    )
]
_LOOK_AHEAD, _MOST_TITLES = 200, 20


class UserList(NamedTuple):
    items: list[str]
    lines: list[int]
    notes: list[str]


def read_list(path: str, column: str | None = None, header: bool | None = None) -> UserList:
    """`column` is a heading, or a number from 1. `header` says whether there is one."""
    texts = read_lines(path)
    lines = [Line(number, [text.strip()]) for number, text in enumerate(texts, 1) if text.strip()]
    tabbed = sum("\t" in line.cells[0] for line in lines) > 0.9 * len(lines)
    notes: list[str] = []
    if column or tabbed or _TABLES & {suffix.lower() for suffix in Path(path).suffixes}:
        lines = _read_column(path, _table(path, lines), column, header, notes)
    elif header:
        lines = lines[1:]
    if not lines:
        raise InputError(f"{path} holds no items. Put one on each line.")
    return UserList([line.cells[0] for line in lines], [line.number for line in lines], notes)


def _table(path: str, whole: list[Line]) -> list[Line]:
    lines, spaced = read_cells(path, "\t;,")
    # Under a lone heading, a comma is part of the item; but a table may have such a title too.
    lone = [line for line in lines[:_LOOK_AHEAD] if len(line.cells) == 1]
    headed = len(lone) > 1 and lone[0] is lines[0] and _heading_rank(lone[0].cells[0]) is not None
    if spaced or (headed and not _is_header(lines[1], lines[2:])):
        return [Line(number, [_unquoted(cells[0])]) for number, cells in whole]
    return lines


def _unquoted(text: str) -> str:
    with suppress(csv.Error, ValueError):
        (text,) = next(csv.reader([text], strict=True))
    return text


def _read_column(
    path: str, lines: list[Line], column: str | None, has_header: bool | None, notes: list[str]
) -> list[Line]:
    if not lines:
        return []
    width = max(len(line.cells) for line in lines[:_LOOK_AHEAD])
    header: int | None
    if column and not (column.isdecimal() and int(column) <= width):
        header, place = _named(path, lines, column, width)
    else:
        first = _first_row(lines)
        found = _is_header(lines[first], lines[first + 1 :]) if has_header is None else has_header
        header, body = (first, lines[first + 1 :]) if found else (None, lines)
        headings = lines[first].cells if found else []
        place = int(column) - 1 if column else _likeliest(body, headings, width)
        if place < 0:
            raise InputError(f"{path} has no column 0: they count from 1.")
        if has_header is None:
            start = (
                f"{path}: took line {lines[first].number}, {excerpt(_cell(lines[first], place))}"
            )
            end = "the header; --no-header keeps it" if found else "an item; --header leaves it out"
            notes.append(f"{start}, for {end}")
        if not column and width > 1 and body:
            sample = excerpt(_cell(body[0], place))
            notes.append(
                f"{path}: took column {place + 1}, with {sample}; --column chooses another"
            )
    rows = lines if header is None else lines[header + 1 :]
    if empty := [line.number for line in rows if not _cell(line, place)]:
        left = plural(len(empty), "row")
        notes.append(f"{path}: left out {left} with no item, the first on line {empty[0]}")
    return [Line(line.number, [item]) for line in rows if (item := _cell(line, place))]


def _cell(line: Line, place: int) -> str:
    return " ".join(line.cells[place].split()) if place < len(line.cells) else ""


def _first_row(lines: list[Line]) -> int:
    """Past titles, which are narrower than the table, and the upper row of a double header."""
    least = min(2, usual_width(lines))
    first = next((n for n, row in enumerate(lines[:_MOST_TITLES]) if len(row.cells) >= least), 0)
    below = lines[first + 1 : first + _LOOK_AHEAD]
    if least > 1 and below and any(_heading_rank(cell) is not None for cell in below[0].cells):
        return first + _is_header(below[0], below[1:])
    return first


def _named(path: str, lines: list[Line], column: str, width: int) -> tuple[int, int]:
    for header, line in enumerate(lines[:_MOST_TITLES]):
        if keyword(column) in (names := list(map(keyword, line.cells))):
            return header, names.index(keyword(column))
    if column.isdecimal():
        raise InputError(f"{path} has {plural(width, 'column')}, so no column {column}.")
    headings = max((line.cells for line in lines[:_MOST_TITLES]), key=len)
    raise InputError(f"{path} has no column {excerpt(column)}. {suggest(column, headings)}")


def _heading_rank(cell: str) -> int | None:
    return next((n for n, known in enumerate(_HEADINGS) if known.fullmatch(keyword(cell))), None)


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))


def _is_header(line: Line, below: list[Line]) -> bool:
    """If it holds a usual heading that no later line repeats, or text above a column of numbers."""
    for place, cell in enumerate(line.cells):
        later = [_cell(each, place) for each in below[:_LOOK_AHEAD]]
        if _heading_rank(cell) is not None and (len(line.cells) == 1 or cell not in later):
            return True
        if any(map(str.isalpha, cell)) and sum(map(_is_number, later)) > len(later) / 2:
            return True
    return False


def _likeliest(body: list[Line], headings: list[str], width: int) -> int:
    """Of the columns that are mostly text, that with the best heading, or the most varied."""

    def merit(place: int) -> tuple[bool, int, int]:
        texts = [_cell(line, place) for line in body[:_LOOK_AHEAD]]
        worded = [t for t in texts if sum(map(str.isalpha, t)) > sum(map(str.isdigit, t))]
        rank = _heading_rank(headings[place]) if place < len(headings) else None
        standing = 0 if rank is None else len(_HEADINGS) - rank
        return len(worded) > len(texts) / 2, standing, len(set(worded))

    return max(range(width), key=merit)
