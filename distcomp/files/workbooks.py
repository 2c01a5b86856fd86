"""Read the cells of an Excel or OpenDocument workbook as text."""

import datetime
import math
import os
from decimal import Decimal

from distcomp.core.errors import InputError, excerpt
from distcomp.files.containers import WORKBOOK, container_kind, open_seekable
from distcomp.files.streams import open_bytes

_SHOWN_DIGITS = 15  # Excel's precision: what lies beyond is the noise of binary fractions


def is_workbook(path: str) -> bool:
    if "://" not in path and not os.path.isfile(path):
        return False  # a pipe can be read only once
    with open_bytes(path) as stream:
        head = stream.peek(8)
    return container_kind(path, head) == WORKBOOK


def read_workbook(path: str) -> tuple[list[list[str]], list[str]]:
    """Give the rows of the first visible sheet that holds anything, and a note on the others."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    rows: list[list[str]] = []
    filled = []
    try:
        with open_seekable(path) as file:
            workbook = CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.start is None:
                continue
            filled.append(excerpt(about.name))
            if not rows:
                rows = [[] for _ in range(sheet.start[0])]  # so that a row keeps its number
                rows += ([as_cell(value) for value in row] for row in sheet.to_python())
    except CalamineError as error:
        raise InputError(
            f"{path} is a workbook that cannot be read ({error}).\n"
            "Save it again, without a password."
        ) from None
    if len(filled) < 2:
        return rows, []
    note = f"{path}: read the sheet {filled[0]}, and not {', '.join(filled[1:])}"
    return rows, [f"{note}; save another as a file of its own to read it"]


def as_cell(value: object) -> str:
    """Write a value as text: a date in ISO form, a whole number without ".0", None as nothing."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        if math.isnan(value):
            return ""
        if math.isfinite(value) and value == int(value):
            return str(int(value))
        return f"{float(value):.{_SHOWN_DIGITS}g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)
