"""Tables with named columns, and workbooks."""

import csv
import datetime
import gzip
import io

import openpyxl
import pytest

from distcomp import InputError
from distcomp.evaluation.recognise import read_any_task
from distcomp.files.headed_tables import read_table
from distcomp.files.lists import read_list
from distcomp.grammar.schemes import shipped_relations
from distcomp.text.phrase_lists import read_phrase_list

HEADER = ["id", "speaker", "year"]
ROWS = [["a", "Müller, Jo", "1999"], ["b", "Ann\nLee", ""], ["c", 'Al "Bo" Day', "2001"]]


def workbook(path, *sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"part {number}")
        for row in rows:
            sheet.append(row)
    book.save(path)
    return str(path)


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def contents(path):
    table = read_table(str(path))
    return table.header, [row.cells for row in table.rows]


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", [[], [["Speakers"], []], [["Saved by", "Jo"], ["", "", ""]]])
def test_a_table_is_the_same_however_it_was_saved(tmp_path, separator, encoding, above):
    text = written([*above, HEADER, ROWS[0], [], *ROWS[1:]], delimiter=separator)
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert contents(tmp_path / "a") == (HEADER, ROWS)
    assert contents(workbook(tmp_path / "b", [*above, HEADER, *ROWS])) == (HEADER, ROWS)


@pytest.mark.parametrize(
    ("text", "header", "first"),
    [
        ("sep=;\nid;who\na;Jo, Al\n", ["id", "who"], ["a", "Jo, Al"]),
        (",id,id\n0,a,b\n1,c,d\n", ["column1", "id", "id_3"], ["0", "a", "b"]),
        ('"id"\t"n"\n"1"\t"a"\t5\n"2"\t"b"\t6\n', ["column1", "id", "n"], ["1", "a", "5"]),
        ("a,1999\nb,2001\nc,2002\n", ["column1", "column2"], ["a", "1999"]),
        ("id,who\na,\nb,\nc,Jo\n", ["id", "who"], ["a", ""]),
    ],
)
def test_every_column_has_a_name(tmp_path, text, header, first):
    (tmp_path / "a").write_text(text)
    names, rows = contents(tmp_path / "a")
    assert (names, rows[0]) == (header, first)


def test_a_row_wider_than_the_header_is_blamed(tmp_path):
    (tmp_path / "a").write_text("id,who\na,Jo\nb,Lee,Al\nc,Bo\n")
    with pytest.raises(InputError, match="line 3: 3 cells, but the header has 2"):
        contents(tmp_path / "a")


def test_a_workbooks_values_are_text(tmp_path):
    moment = datetime.datetime(2019, 3, 1, 12, 30)
    values = [2019.0, 0.1 + 0.2, moment.date(), moment, True, "007"]
    path = workbook(tmp_path / "a.xlsx", [[], [None, *"abcdef"], [None, *values]], [["more"]])
    table = read_table(path)
    (row,) = table.rows
    assert row.cells == ["2019", "0.3", "2019-03-01", "2019-03-01T12:30:00", "true", "007"]
    assert row.number == 3
    assert "read the sheet 'part 1', and not 'part 2'" in table.notes[0]


def test_lists_and_ratings_may_be_workbooks(tmp_path):
    path = workbook(tmp_path / "a", [["title"], ["Cook, head"], ["Night\nnurse"]])
    assert read_list(path).items == ["Cook, head", "Night nurse"]
    (tmp_path / "a.gz").write_bytes(gzip.compress((tmp_path / "a").read_bytes()))
    assert read_list(str(tmp_path / "a.gz")).items == ["Cook, head", "Night nurse"]

    path = workbook(tmp_path / "b", [["red car"], ["old man"]])
    phrases = read_phrase_list(path, shipped_relations(), "any")[0]
    assert [each.phrase.words for each in phrases] == [("red", "car"), ("old", "man")]

    rows = [["word1", "word2", "score"], ["cat", "dog", 7.5], ["cup", "sky", 1], ["a", "an", 9]]
    (tmp_path / "c.csv").write_text(written(rows))
    paths = [workbook(tmp_path / "c", rows), str(tmp_path / "c.csv")]
    first, second = (read_any_task("mine", path, shipped_relations())[0] for path in paths)
    assert len(first.items) == 3
    assert first.items == second.items
