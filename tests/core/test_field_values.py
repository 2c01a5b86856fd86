"""Numbers and dates compare as such, however a field spells them."""

import random
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest

from distcomp.core.errors import InputError
from distcomp.core.field_values import bounds, typed_field

GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
DATE_SPELLINGS = {
    "iso": lambda t: f"{t:%Y-%m-%d}",
    "iso with a time": lambda t: f"{t:%Y-%m-%dT%H:%MZ}",
    "iso with a zone": lambda t: t.isoformat(),
    "dots": lambda t: f"{t:%d.%m.%Y}",
    "american": lambda t: f"{t.month}/{t.day}/{t.year} {t:%I:%M %p}",
    "british": lambda t: f"{t:%d/%m/%y}",
    "short iso": lambda t: f"{t:%y-%m-%d}",
    "day and month": lambda t: f"{t.day} {t:%B %Y}",
    "month and day": lambda t: f"{t:%A, %B} {t.day}, {t.year}",
    "spreadsheet": lambda t: f"{t:%d-%b-%y}",
    "german": lambda t: f"{t.day}. {GERMAN.split()[t.month - 1]} {t.year}",
    "japanese": lambda t: f"{t.year}年{t.month}月{t.day}日",
    "compact": lambda t: f"{t:%Y%m%d}",
    "serial": lambda t: str((t.date() - date(1899, 12, 30)).days),
    "mail": format_datetime,
    "twitter": lambda t: f"{t:%a %b %d %H:%M:%S %z %Y}",
    "unix": lambda t: str(int(t.timestamp())),
    "milliseconds": lambda t: str(int(t.timestamp() * 1000)),
}
NUMBER_SPELLINGS = {
    "plain": repr,
    "english": lambda n: f"{n:,.2f}",
    "german": lambda n: f"{n:,.2f}".translate(str.maketrans(",.", ".,")),
    "french": lambda n: f"{n:,.2f} €".translate(str.maketrans(",.-", "\u202f,\u2212")),
    "swiss": lambda n: f"CHF {n:,.2f}".replace(",", "’"),
    "full width": lambda n: "".join(chr(ord(sign) + 0xFEE0) for sign in f"{n:.2f}"),
    "dollars": lambda n: f"${n:,.2f}",
    "percent": lambda n: f"{n}%",
    "exponent": lambda n: f"{n:.10E}",
}


@pytest.mark.parametrize("spelling", DATE_SPELLINGS)
def test_dates_are_read_however_they_are_spelt(spelling):
    draw = random.Random(spelling)
    start = datetime(1975, 1, 1, tzinfo=UTC)
    times = [start + timedelta(seconds=draw.randrange(50 * 365 * 86400)) for _ in range(600)]
    field = typed_field("pubDate", [*map(DATE_SPELLINGS[spelling], times), "n.d.", ""])
    assert field.kind == "date"
    assert field.values == [*(time.date().isoformat() for time in times), None, None]
    assert field.years == [*(time.year for time in times), None, None]


@pytest.mark.parametrize("spelling", NUMBER_SPELLINGS)
def test_numbers_are_read_however_they_are_spelt(spelling):
    draw = random.Random(spelling)
    numbers = [round(draw.uniform(-1, 1) * 10 ** draw.randrange(8), 2) for _ in range(600)]
    field = typed_field("amount", [*map(NUMBER_SPELLINGS[spelling], numbers), "NA"])
    assert (field.kind, field.values, field.years) == ("number", [*numbers, None], None)


@pytest.mark.parametrize(
    ("name", "texts", "values", "years", "note"),
    [
        ("year", ["1975", "1975.0", " 1976", "?"], [1975, 1975, 1976, None], True, ""),
        ("Erscheinungsjahr", ["1.975", "1.976"], [1975, 1976], True, "decimal mark"),
        ("date", ["1975", "1980"], [1975, 1980], True, ""),
        ("words", ["1975", "1980"], [1975, 1980], False, ""),
        ("year", ["1", "2", "3"], [1, 2, 3], False, ""),
        ("year", ["1975", "1976", "soon"], [1975, 1976, None], True, "soon"),
        ("year", ["1975", "c. 1976", "[1977]"], ["1975", "1976", "1977"], True, ""),
        ("size", ["1,975", "12"], [1975, 12], False, "read as 1975"),
        ("size", ["1,975", "4,5"], [1.975, 4.5], False, ""),
        ("size", ["1.200", "950"], [1200, 950], False, "read as 1200"),
        ("size", ["1 234", "1e3"], [1234, 1000], False, ""),
        ("candidate", ["20190312", "43536"], [20190312, 43536], False, ""),
        ("written", ["1975", "May 1976", "2.3.1977"], ["1975", "1976-05", "1977-03-02"], True, ""),
        ("date", ["01/02/2024", "03/03/2023"], ["2024", "2023-03-03"], True, "do not settle"),
        (
            "date",
            ["1/2/2024", "13/1/2024", "1/13/2024"],
            ["2024", *["2024-01-13"] * 2],
            True,
            "1/2",
        ),
    ],
)
def test_a_column_is_judged_as_a_whole(name, texts, values, years, note):
    field = typed_field(name, texts)
    assert list(map(repr, field.values)) == list(map(repr, values))
    assert (field.years is not None) == years
    assert note in " ".join(field.notes) if note else not field.notes


@pytest.mark.parametrize(
    "texts",
    [
        ["NA", "US", "DE"],
        ["NA"],
        ["007", *map(str, range(100, 200))],
        ["1234567890123456789", "1234567890123456788"],
        ["$5", "€5"],
        ["1.2.10", "1.3.11"],
        ["1", "2", "3", "4+"],
        ["May", "June"],
        [f"https://example.org/{number}" for number in range(1000)],
    ],
)
def test_other_columns_stay_text(texts):
    field = typed_field("code", [*texts, " e\u0301 ", " "])
    assert (field.kind, field.values, field.years) == ("text", [*texts, "é", None], None)
    assert typed_field("code", texts).values == texts


def test_a_few_strays_count_as_missing_and_are_named():
    field = typed_field("pages", [*map(str, range(30)), "many"])
    assert field.values == [*range(30), None]
    assert "many" in field.notes[0]


def test_one_full_date_among_many_years_is_kept():
    years = [str(year) for year in range(1200, 2000)]
    assert typed_field("date", [*years, "1975-03-12"]).values == [*years, "1975-03-12"]


def test_bounds_hold_just_the_dates_of_the_period():
    days = [date(1974, 12, 1) + timedelta(number) for number in range(430)]
    dates = {day.isoformat()[:length] for day in days for length in (4, 7, 10)}
    periods = {"1975": "1975", "March 1975": "1975-03", "12.03.1975": "1975-03-12"}
    for typed, period in periods.items():
        low, high = bounds("date", typed)
        assert {d for d in dates if low <= d <= high} == {d for d in dates if d.startswith(period)}


def test_bounds_of_numbers_and_text():
    assert bounds("number", "1975.0") == (1975, 1975)
    assert bounds("number", "4,5") == (4.5, 4.5)
    assert bounds("number", "1.234") == (1.234, 1.234)
    assert bounds("text", " e\u0301") == ("é", "é")


@pytest.mark.parametrize(
    ("kind", "typed"),
    [("number", "1,975"), ("number", "many"), ("date", "01/02/2024"), ("date", "1975-02-30")],
)
def test_an_unclear_value_is_refused(kind, typed):
    with pytest.raises(InputError, match=typed):
        bounds(kind, typed)
