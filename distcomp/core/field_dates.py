"""Read dates as people write them, judging the order of day and month by the whole column.

A date is ISO text, as exact as its source: "1975-03-12", "1975-03" or "1975".
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

LAST_TWO_DIGIT_YEAR = 2029  # as in spreadsheets, so 30 is 1930
PLAUSIBLE_YEARS = range(1000, 2200)

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
# The date that a text means under each order of its numbers. The key is "" if it has no choice.
Readings = dict[str, str]

_MONTH_NAMES = """
january januar jänner janvier enero gennaio janeiro januari stycznia styczeń января январь
february februar février fevrier febrero febbraio fevereiro februari lutego luty февраля февраль
march märz maerz mrz mars marzo março maart mrt marts marca marzec марта март
april avril abril aprile kwietnia kwiecień апреля апрель
may mai mayo maggio maio mei maj maja мая май
june juni juin junio giugno junho czerwca czerwiec июня июнь
july juli juillet julio luglio julho lipca lipiec июля июль
august août aout agosto augustus augusti sierpnia sierpień августа август
september septembre septiembre settembre setembro września wrzesień сентября сентябрь
october oktober octobre octubre ottobre outubro października październik октября октябрь
november novembre noviembre novembro listopada listopad ноября ноябрь
december dezember décembre decembre diciembre dicembre dezembro grudnia grudzień декабря декабрь
"""
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.strip().splitlines(), start=1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}
_FILLERS = {"st", "nd", "rd", "th", "the", "of", "de", "del", "le", "er", "º", "den", "r", "г"}

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:Z|[T ]\d\d[\d:.,]*(?: ?(?:Z|UTC|[-+][\d:]+))?)?", re.ASCII)
_TIME = re.compile(
    r"(?:T|,? +(?:at |um |à )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?i: ?[ap]\.?m\.?| Uhr)?"
    r"(?: ?(?:Z|UTC?|[A-Z]{2,3}T)\b)?(?: ?[-+]\d\d(?::?\d\d)?)?(?: \([\w ]+\))?"
)
_WEEKDAY = re.compile(
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|[^\W\d]+(?:-feira)?\.?,(?= \D*\d+\D+\d)) ",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\[?(?:(?:c|ca|circa|um)\.? ?|[~©])?(\d{4})(?:\.0+|\?|-00-00)?\]?", re.ASCII)
_THREE_NUMBERS = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", re.ASCII)
_YEAR_MONTH = re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)(?:-00)?", re.ASCII)
_MONTH_YEAR = re.compile(r"(?P<month>\d\d?)[-/.](?P<year>\d{4})", re.ASCII)
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년](?: ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(?:(\d\d)(?:T?\d{6}Z?|\.0)?)?", re.ASCII)
_SERIAL = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?", re.ASCII)  # from 1927 to 2091
# Seconds from 1973 to 2096, then perhaps milliseconds, microseconds or nanoseconds.
_UNIX_TIME = re.compile(r"([1-9]\d{8}|[1-3]\d{9})(?:\d{3}){0,3}(?:\.\d+)?", re.ASCII)
_LONGEST_DATE = 80


def _iso(year: int, month: int | None = None, day: int | None = None) -> str | None:
    try:
        text = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    if year not in PLAUSIBLE_YEARS:
        return None
    if month is None:
        return text[:4]
    return text[:7] if day is None else text


def _full_year(digits: str) -> int:
    if len(digits) != 2:
        return int(digits)
    return LAST_TWO_DIGIT_YEAR - (LAST_TWO_DIGIT_YEAR - int(digits)) % 100


def _only(iso: str | None) -> Readings:
    return {"": iso} if iso else {}


def without_time(text: str) -> str:
    """Return the day of a timestamp as it was written, whatever its time zone."""
    if _ISO.fullmatch(text):
        return text[:10]
    if len(text) > _LONGEST_DATE:
        return ""
    return _TIME.sub("", " ".join(text.split()))


@lru_cache(maxsize=1 << 16)
def read_date(text: str) -> Readings:
    """Return every date that a text with no time of day can mean."""
    if match := _YEAR.fullmatch(text):
        return _only(_iso(int(match[1])))
    if match := _YEAR_MONTH.fullmatch(text) or _MONTH_YEAR.fullmatch(text):
        return _only(_iso(int(match["year"]), int(match["month"])))
    if match := _EAST_ASIAN.fullmatch(text):
        return _only(_iso(*(int(part) for part in match.groups() if part)))
    text = _WEEKDAY.sub("", text)
    if match := _THREE_NUMBERS.fullmatch(text):
        return _read_three_numbers(*match.groups())
    return _only(_read_named_month(text))


def _read_three_numbers(first: str, mark: str, second: str, third: str) -> Readings:
    if len(first) == 4:
        return _only(_iso(int(first), int(second), int(third)))
    year = _full_year(third)
    readings = {
        DAY_FIRST: _iso(year, int(second), int(first)),
        MONTH_FIRST: _iso(year, int(first), int(second)),
    }
    if mark == "." and readings[DAY_FIRST]:  # no country writes month.day.year
        readings[MONTH_FIRST] = None
    is_all_pairs = len(first) == len(second) == len(third) == 2
    if is_all_pairs and (mark == "-" or int(first) > 31):
        readings[YEAR_FIRST] = _iso(_full_year(first), int(second), int(third))
    return {order: iso for order, iso in readings.items() if iso}


def _read_named_month(text: str) -> str | None:
    words = [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in _FILLERS]
    numbers = re.findall("[0-9]+", text)
    if len(words) != 1 or words[0] not in _MONTHS or not numbers or len(numbers) > 2:
        return None
    month = _MONTHS[words[0]]
    if len(numbers) == 1:
        return _iso(int(numbers[0]), month)
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    return _iso(_full_year(year), month, int(day)) if len(day) <= 2 else None


def read_compact(text: str) -> str | None:
    """Return the date of digits such as 20190312."""
    match = _COMPACT.fullmatch(text)
    return _iso(*(int(part) for part in match.groups() if part)) if match else None


def _read_serial(text: str) -> str | None:
    return _day_after(1899, 12, 30, int(text[:5])) if _SERIAL.fullmatch(text) else None


def _read_unix_time(text: str) -> str | None:
    match = _UNIX_TIME.fullmatch(text)
    return _day_after(1970, 1, 1, int(match[1]) // 86400) if match else None


@lru_cache(maxsize=1 << 16)
def _day_after(year: int, month: int, day: int, days: int) -> str:
    return (date(year, month, day) + timedelta(days)).isoformat()


def read_dates(
    texts: Sequence[str], *, named_date: bool, named_time: bool, stray_share: float
) -> tuple[list[str | None], list[str]]:
    """Return each text's date, or None where it has none, and notes on what was assumed.

    Bare numbers other than years are dates only in a column whose name says so.
    """
    days = [without_time(text) for text in texts]
    readings = {day: read_date(day) for day in dict.fromkeys(days)}
    if not named_date:  # 1.2.10 is more often a version, and 2019.5 a number
        dotted = re.compile(r"\d+\.\d+|\d\.\d+\.\d\d|\d+\.\d\.\d\d")
        readings = {day: {} if dotted.fullmatch(day) else found for day, found in readings.items()}
    dates, notes = _settle_order(readings, stray_share)
    short_year = re.compile(r"(?!.*\d{4})")
    if example := next((day for day in dates if short_year.match(day)), None):
        notes.append(
            f"Years of two digits, as in {example}, were placed between "
            f"{LAST_TWO_DIGIT_YEAR - 99} and {LAST_TWO_DIGIT_YEAR}."
        )

    number_readers = []
    if named_date or named_time:
        number_readers += [(read_compact, ""), (_read_unix_time, "Unix times, in UTC")]
    if named_date:
        number_readers.append((_read_serial, "a spreadsheet's days since 1900"))
    for read, meaning in number_readers:
        counted = {day: iso for day in readings if day not in dates and (iso := read(day))}
        if counted and meaning:
            notes.append(f"Numbers such as {next(iter(counted))} were read as {meaning}.")
        dates |= counted
    return [dates.get(day) for day in days], notes


def _settle_order(
    readings: dict[str, Readings], stray_share: float
) -> tuple[dict[str, str], list[str]]:
    """Keep of each text what all the orders that fit the column agree on."""
    ordered = [by_order for by_order in readings.values() if by_order and "" not in by_order]
    fits = Counter(order for by_order in ordered for order in by_order)
    ranked = fits.most_common()
    orders = [order for order, count in ranked if count == ranked[0][1]]
    if ranked and ranked[0][1] < len(ordered):
        # No order fits all. The best stands only if few of the telling values contradict it.
        telling = sum(len(by_order) < len(ranked) for by_order in ordered)
        if len(ordered) - ranked[0][1] > stray_share * telling:
            orders = list(fits)

    dates, unsure = {}, []
    for text, by_order in readings.items():
        candidates = {by_order[order] for order in orders if order in by_order}
        candidates = candidates or set(by_order.values())
        if len(candidates) == 1:
            dates[text] = candidates.pop()
        elif candidates:
            unsure.append(text)
            if len(years := {iso[:4] for iso in candidates}) == 1:
                dates[text] = years.pop()
    if not unsure:
        return dates, []
    return dates, [
        f"Its values do not settle whether {unsure[0]} has the {' or the '.join(sorted(orders))}, "
        "so at most the year of such dates is kept. Write them as 2024-12-31 to keep the day."
    ]
