"""Find the phrases and their ratings in a table that has further columns, as published ones do."""

from collections.abc import Callable
from itertools import pairwise

from distcomp.core.errors import InputError, excerpt, plural, suggest
from distcomp.files.spreadsheet import is_number, keyword
from distcomp.files.tables import Sheet, usual_width

_PAIRS = ({"dependent", "head"}, {"first", "second"})  # a phrase may be given in two columns


def words_of_pair(cell: str) -> list[str]:
    """Split a phrase of two words, which may be written `ancient_history`."""
    words = cell.split()
    return words if len(words) > 1 else cell.replace("_", " ").split()


def with_rating_columns(sheet: Sheet, chosen: str | None) -> Sheet:
    """Name the columns of the phrases and of the ratings, where the header has not.

    `chosen` is the heading of the ratings, or their column's number from 1. Without it, they must
    be the only numbers, apart from a column that counts the lines.
    """
    width = max(len(sheet.header.cells) if sheet.header else 0, usual_width(sheet.lines))
    width = len(sheet.meanings) or width
    if chosen is None and (sheet.meanings or width < 3):
        return sheet
    meanings = [None if name == "score" else name for name in sheet.meanings] or [None] * width
    if "phrase" not in meanings and not any(pair <= set(meanings) for pair in _PAIRS):
        pairs = _columns_that_hold(sheet, width, _is_pair)
        words = _columns_that_hold(sheet, width, lambda cell: not is_number(cell))
        if pairs:
            meanings[pairs[0]] = "phrase"
        elif chosen is not None and len(words) == 2:
            meanings[words[0]], meanings[words[1]] = "first", "second"
        elif chosen is not None:
            raise sheet.unclear(sheet.lines[0], "phrase, score")
        else:
            return sheet
    place = _only_numbers(sheet, width) if chosen is None else _named(sheet, width, chosen)
    if meanings[place] == "phrase":
        raise InputError(f"{sheet.lines[0].path}: column {place + 1} holds the phrases.")
    # A stray separator would move a line's rating. Under a header, the last cells may be empty.
    odd = [line for line in sheet.lines if len(line.cells) > width or not sheet.header]
    sheet._replace(lines=odd).check_width(width)
    meanings[place] = "score"
    note = f"{sheet.lines[0].path}: took column {_title(sheet, place)} for the ratings"
    return sheet._replace(meanings=meanings, notes=sheet.notes if chosen else [*sheet.notes, note])


def _is_pair(cell: str) -> bool:
    return len(words_of_pair(cell)) == 2 and not is_number(cell)


def _columns_that_hold(sheet: Sheet, width: int, fits: Callable[[str], bool]) -> list[int]:
    """List the columns in which nearly all cells fit. A few may be slips, which get an error."""
    counts = (sum(fits(line.cell(place)) for line in sheet.lines) for place in range(width))
    return [place for place, count in enumerate(counts) if count > 0.75 * len(sheet.lines)]


def _counts_lines(sheet: Sheet, place: int) -> bool:
    cells = [line.cell(place) for line in sheet.lines]
    if place > 0 or not all(map(str.isdecimal, cells)):
        return False
    return all(int(earlier) < int(later) for earlier, later in pairwise(cells))


def _only_numbers(sheet: Sheet, width: int) -> int:
    numbers = _columns_that_hold(sheet, width, is_number)
    places = [place for place in numbers if not _counts_lines(sheet, place)]
    if not places:
        raise sheet.unclear(sheet.lines[0], "phrase, score")
    if len(places) > 1:
        titles = ", ".join(_title(sheet, place) for place in places)
        raise InputError(
            f"{sheet.lines[0].path} has {len(places)} columns that could be the ratings: {titles}."
            "\nHead one of them `score`, or give it to `idioms --evaluate` as --column."
        )
    return places[0]


def _named(sheet: Sheet, width: int, chosen: str) -> int:
    path, headings = sheet.lines[0].path, sheet.header.cells if sheet.header else []
    if chosen.isdecimal():
        if not 1 <= int(chosen) <= width:
            raise InputError(f"{path} has {plural(width, 'column')}, so no column {chosen}.")
        return int(chosen) - 1
    for place, heading in enumerate(headings[:width]):
        if keyword(heading) == keyword(chosen):
            return place
    advice = suggest(chosen, headings) if headings else "It has no header, so give a number."
    raise InputError(f"{path} has no column {excerpt(chosen)}. {advice}")


def _title(sheet: Sheet, place: int) -> str:
    heading = sheet.header.cell(place) if sheet.header else ""
    return f"{place + 1} ({excerpt(heading)})" if heading else str(place + 1)
