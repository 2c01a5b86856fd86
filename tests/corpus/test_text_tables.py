"""Tables of texts, and of metadata, however they were saved."""

import csv
import datetime
import gzip
import io
import json
import lzma
import random
import textwrap

import openpyxl
import pyarrow as pa
import pytest

from distcomp import InputError
from distcomp.corpus.documents.metadata_table import add_fields, read_metadata
from distcomp.corpus.raw.texts import TextSettings, read_documents

HEADER = ["id", "stars", "day", "guest", "review"]
ROWS = [
    ["a", "5", "2019-03-14", "Müller, Jo", "The café was warm, and the bread was fresh."],
    ["b", "2", "2020-11-30", "Ann", 'They said "no"; we left.\n\nWe will not be back, ever.'],
    ["c", "4", "2021-01-25", "", "A quiet room with a view of the harbour"],
    ["d", "1", "2021-07-19", "Bo", "Cold soup, cold tea, cold beds."],
]


def as_csv(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([typed(cell) for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def typed(cell):
    if cell.isdigit():
        return float(cell)
    return datetime.date.fromisoformat(cell) if cell[:4].isdigit() else cell or None


SAVINGS = {
    "commas": as_csv,
    "semicolons": lambda rows: as_csv(rows, "cp1252", delimiter=";"),
    "tabs": lambda rows: as_csv(rows, "utf-16", delimiter="\t"),
    "bars": lambda rows: as_csv(rows, "utf-8-sig", delimiter="|", lineterminator="\n"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "declared": lambda rows: b"sep=;\r\n" + as_csv(rows, delimiter=";"),
    "titled": lambda rows: as_csv([["Guests of 2021"], [], *rows]),
    "empty rows": lambda rows: as_csv([*rows[:2], [""] * 5, [], *rows[2:], [""] * 5]),
    "empty columns": lambda rows: as_csv([["", *row, "", ""] for row in rows]),
    "padded": lambda rows: as_csv([[f" {cell} " for cell in row] for row in rows]),
    "reordered": lambda rows: as_csv([row[::-1] for row in rows]),
    "joined": lambda rows: as_csv([*rows[:3], rows[0], *rows[3:]]),
    "fenced": lambda rows: b"```csv\r\n" + as_csv(rows) + b"```\r\n",
    "compressed": lambda rows: gzip.compress(as_csv(rows)),
    "workbook": as_workbook,
    "titled workbook": lambda rows: as_workbook([["Guests of 2021"], [], *rows]),
}


@pytest.fixture
def read(tmp_path):
    def documents(content, **settings):
        path = tmp_path / "a"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            (each, "\n".join(line.rstrip("\n") for line in each.lines))
            for each in read_documents(str(path), TextSettings(**settings))
        ]

    return documents


@pytest.mark.parametrize("saving", SAVINGS)
def test_texts_are_the_same_however_they_were_saved(read, saving):
    documents = read(SAVINGS[saving]([HEADER, *ROWS]))
    for (document, text), row in zip(documents, ROWS, strict=True):
        fields = {name: cell for name, cell in zip(HEADER[1:4], row[1:4], strict=True) if cell}
        assert (document.id, document.fields, text) == (row[0], fields, row[4])
    assert "took the column 'review' for the text" in documents[0][0].notes[-1]


@pytest.mark.parametrize("saving", SAVINGS)
def test_metadata_is_the_same_however_it_was_saved(tmp_path, saving):
    (tmp_path / "a").write_bytes(SAVINGS[saving]([row[:4] for row in [HEADER, *ROWS]]))
    corpus = pa.table({"id": list("dxba"), "file": ["all.txt"] * 4})
    fields, notes = add_fields(corpus, read_metadata(str(tmp_path / "a"), None))
    assert fields.to_pydict() == corpus.to_pydict() | {
        "stars": ["1", None, "2", "5"],
        "day": ["2021-07-19", None, "2020-11-30", "2019-03-14"],
        "guest": ["Bo", None, "Ann", "Müller, Jo"],
    }
    assert "no document matches 1 row" in notes[-1]


LONG, OTHER = "We walked along the river until it was dark.", "Nobody had told us about the bridge."


@pytest.mark.parametrize(
    "content",
    [
        f"id,text\n1,{LONG}\n",
        f"id, text\n1, {LONG}\n2, {OTHER}\n",
        f",answer\n0,{LONG}\n1,{OTHER}\n",
        f"Text,summary\n{LONG},{OTHER}\n",
        f"title,story\n{OTHER},{LONG}\n",
        f"note,body\n{OTHER},{LONG}\n",
        f"link,post\nhttps://example.org/{'a-long-address/' * 9},{LONG}\n",
        f"Time,What did you do on your last day?\n10:15,{LONG}\n10:20,{OTHER}\n",
        f"pos\t{LONG}\nneg\t{OTHER}\npos\t{OTHER}\n",
        f"text\n{LONG}\n{OTHER}\n",
        f'answer\n{LONG}\n"Yes, we did."\n',
        f"post,who,where\n{LONG},,\n{OTHER},Al,\n{OTHER},,\n",
        as_workbook([["answer"], [LONG], [OTHER]]),
    ],
    ids=range(13),
)
def test_the_column_of_prose_is_found(read, content):
    assert read(content)[0][1] == LONG


def test_prose_without_spaces_is_found(read):
    documents = read("id\tyear\ttext\n" + "a\t2001\t老狗追着红色的汽车跑。\n" * 3)
    assert [text for _, text in documents] == ["老狗追着红色的汽车跑。"] * 3
    assert read("编号,评论\n1,老狗追着红色的汽车跑。\n")[0][1] == "老狗追着红色的汽车跑。"


def test_two_columns_of_prose_need_a_choice(read):
    content = f"id,Pros,Cons\n1,{LONG},{OTHER}\n"
    with pytest.raises(InputError, match=r"'Pros', 'Cons'\.\nName one with --field"):
        read(content)
    with pytest.raises(InputError, match=r"no column 'Conns'\. Did you mean 'Cons'"):
        read(content, field="Conns")
    ((document, text),) = read(content, field="cons")
    assert (text, document.fields) == (OTHER, {"Pros": LONG})


def test_a_broken_row_is_blamed(read):
    with pytest.raises(InputError, match="line 3: 3 cells, but the header has 2"):
        read(f"id,text\n1,{LONG}\n2,Well, no.\n")


@pytest.mark.parametrize(
    "content",
    [
        "Well, we left.\nLater, it rained.\nStill, we walked.\n",
        "Paris, France\nWe came at noon, and left at six.\nIt rained, so we ran.\n",
        "Dear Ann,\nthe text, as promised, is here.\nYours, Jo\n",
        "We paid 1,000 pounds.\nThey paid 2,500 pounds.\nYou paid 3,750 pounds.\n",
        f"\t{LONG}\n\t{OTHER}\n\t{LONG}\n",
        f"1.\t{LONG}\n2.\t{OTHER}\n3.\t{LONG}\n",
        f"•\t{LONG}\n•\t{OTHER}\n•\t{LONG}\n",
        f"Contents\n{LONG}\n{OTHER}\n",
        'Chapter One\n"Well, no," he said.\n"Why not?"\n"Oh, never mind."\n',
        "i came,i saw\nthen it rained,and rained,and we left\nso,home\nthe end\n",
        "One sentence,with a slip.",
        "<laughs> " * 100 + "Yes.",
    ],
    ids=range(12),
)
def test_prose_is_no_table(read, content):
    assert [text for _, text in read(content)] == [content.rstrip("\n")]


def test_real_prose_and_tables_of_it_are_told_apart(read, data):
    with lzma.open(data / "un-debates.jsonl.xz", "rt") as file:
        speeches = [json.loads(next(file))["text"] for _ in range(30)]
    lines = [" ".join(line.split()) for speech in speeches for line in speech.split("\n")]
    lines, chance = [line for line in lines if len(line) > 80], random.Random(0)
    for _ in range(100):
        texts = chance.sample(lines, chance.choice([1, 2, 3, 10]))
        width = chance.choice([30, 70, 10_000])
        prose = "\n".join(textwrap.fill(text, width) for text in texts)
        assert [text for _, text in read(prose)] == [prose]
        rows = [["n", "said", "year"], *([f"s{n}", text, "1990"] for n, text in enumerate(texts))]
        table = as_csv(rows, delimiter=chance.choice(",;\t"))
        assert [text for _, text in read(table)] == texts
