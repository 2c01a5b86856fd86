import gzip
import json

import numpy as np
import pandas
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose

from distcomp import InputError
from distcomp.files.lists import read_list
from distcomp.query.meaning import embedder

ITEMS = ["Old Trucks", "soup pot", "a rusty cello", "zzz", "Kitten", "dog chases cat"]
TITLES = ["Café manager", "Cook, senior", "Nurse"]


@pytest.fixture
def listed(tmp_path):
    (tmp_path / "items.txt").write_text("\n" + "\n".join(ITEMS))
    return tmp_path / "items.txt"


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.txt", "Café manager\nCook, senior\nNurse", None),
        ("a.txt", "\ufeff Café manager \r\n\r\nCook, senior\r\nNurse\r\n", None),
        ("a.txt", "Café manager\rCook, senior\rNurse".encode("cp1252"), None),
        ("a.txt.gz", gzip.compress("\n".join(TITLES).encode("utf-16")), None),
        ("a.csv", 'Title\nCafé manager\n"Cook, senior"\nNurse\n', None),
        ("a.csv", 'Café manager\n"Cook, senior"\nNurse\n', None),
        (
            "a.csv",
            'Staff;;\nid;Job title;pay\n1;Café manager;1,5\n2;"Cook,\nsenior";2\n3;Nurse;2',
            None,
        ),
        ("a.tsv", "1\tCafé manager\n2\tCook, senior\n3\tNurse\n", None),
        ("a.txt", "name\tRole\nA\tCafé manager\nB\tCook, senior\nC\tNurse\n", "role"),
        ("a.tsv", "name\tRole\nA\tCafé manager\nB\tCook, senior\nC\tNurse\n", "2"),
        ("a.txt", "id\ttitle\n1\tCafé manager\n2\tCook, senior\n3\tNurse\n", None),
        ("a.csv", "Title\nCafé manager\nCook, senior\nNurse\n", None),
        ("a.csv", "Title;Dept\nCafé manager;X\nCook, senior;Y;extra note\nNurse;Z", None),
        ("a.csv", "Name;Job title\nAnn;Café manager\nBob;Cook, senior\nCy;Nurse", None),
        ("a.csv", "Item;Description\n1;Café manager\n2;Cook, senior\n3;Nurse", None),
        ("a.csv", "Café manager;\nCook, senior;\nNurse;works nights, and also by day", None),
        ("a.csv", "Staff;Work\nid;title\n1;Café manager\n2;Cook, senior\n3;Nurse", None),
        ("a.csv", "Jobs;\nid;title\n1;Café manager\n2;Cook, senior\n3;Nurse", None),
        ("a.csv", "id;2023\n1;Café manager\n2;Cook, senior\n3;Nurse", "2023"),
    ],
)
def test_every_way_of_saving_a_list(tmp_path, name, content, column):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert read_list(str(tmp_path / name), column).items == TITLES


def test_what_is_guessed_or_left_out_of_a_list_is_said(tmp_path):
    def read(content, **options):
        (tmp_path / "a.csv").write_text(content)
        return read_list(str(tmp_path / "a.csv"), **options)

    assert read('long term\n"24"" screen"\nA | B\n').items == ["long term", '24" screen', "A | B"]
    assert "took line 1, 'Trade', for an item" in read("Trade\nCook\n").notes[0]
    assert read("Trade\nCook\n", header=True).items == ["Cook"]
    assert read("word\nCook\n", header=False).items == ["word", "Cook"]
    found = read('id,title\n1,"Night\nnurse"\n2,\n3,Pilot\n')
    assert (found.items, found.lines) == (["Night nurse", "Pilot"], [2, 5])
    assert found.notes[-1].endswith("left out 1 row with no item, the first on line 4")


def test_a_list_is_ranked_by_meaning(cli, demo_run, listed):
    for query, item in {"violin": "a rusty cello", "Red cars": "Old Trucks"}.items():
        done = cli("search", demo_run.path, listed, query, "--model", "cadd", "--json")
        found = json.loads(done.stdout)
        assert (found[0]["item"], found[0]["line"]) == (item, 2 + ITEMS.index(item))
        assert {row["item"] for row in found} == set(ITEMS) - {"zzz"}
        for row in found:
            expected = demo_run.similarity(query, row["item"], model="cadd")
            assert row["similarity"] == pytest.approx(expected, abs=1e-5)
        assert "no vector for 1 of 6 items: 'zzz'" in done.stderr


def test_python_warns_of_what_it_passed_over(demo_run):
    with pytest.warns(UserWarning) as caught:
        found = demo_run.search("violin qqq", iter(["xxx car", "cello", "dog " * 300]), 1)
    assert [(match.item, match.position) for match in found] == [("cello", 1)]
    assert [str(each.message) for each in caught] == [
        "'violin qqq': the run has no vector for 'qqq', which can match only the same word",
        "the run has no vector for 1 word: 'xxx', which can match only the same word",
    ]
    with pytest.warns(UserWarning, match="found no use for 1 word: 'xxx'"):
        demo_run.embed(["xxx car"], model="add")
    assert demo_run.embed([]).shape == (0, 40)
    for items, message in (("car", "a list of texts"), (["car", 3], "item 1 of the list")):
        with pytest.raises(InputError, match=message):
            demo_run.embed(items)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", ["add", "cadapt", "fadd"])
def test_a_list_is_embedded_as_its_items_are_composed(demo_run, monkeypatch, model):
    monkeypatch.setattr(embedder, "_CELLS_AT_ONCE", 4 * 40)
    expected = [np.zeros(40) if t == "zzz" else demo_run.compose(t, model=model) for t in ITEMS]
    assert_allclose(demo_run.embed(ITEMS, model=model), expected, atol=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_embedding_to_a_file(cli, demo_run, listed, tmp_path):
    expected = demo_run.embed(ITEMS)
    for name in ("v.npy", "v.parquet", "v.bin"):
        assert cli("search", demo_run.path, listed, "-o", tmp_path / name).returncode == 0
    assert_allclose(np.load(tmp_path / "v.npy"), expected)
    table = pandas.read_parquet(tmp_path / "v.parquet")
    assert (table.key.tolist(), table.line.tolist()) == (ITEMS, [2, 3, 4, 5, 6, 7])
    assert_allclose(np.stack(table.vector), expected)
    assert_allclose(
        KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True).vectors, expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("items.txt", "give a query"),
        ("absent.txt car", "absent.txt"),
        ("empty.txt car", "empty.txt holds no items"),
        ("items.txt zzz", "'zzz' is not among"),
        ("items.txt -o items.txt", "is the list itself"),
        ("own.rows -o own.dm", "own.rows is the list itself"),
        ("items.txt -o . --format npy", "is a folder"),
        ("items.txt -o v --format numpy", "Did you mean 'npy'"),
        ("items.txt -o v.xyz", "give --format"),
        ("table.csv car --column titel", "Did you mean 'title'"),
        ("table.csv car --column 3", "has 2 columns"),
        ("items.txt car --model tensor", "another size"),
    ],
)
def test_mistakes(cli, demo_run, listed, monkeypatch, arguments, message):
    monkeypatch.chdir(listed.parent)
    (listed.parent / "own.rows").write_text("car")
    (listed.parent / "empty.txt").write_text("\n")
    (listed.parent / "table.csv").write_text("id,title\n1,car\n")
    done = cli("search", demo_run.path, *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert listed.read_text().split("\n")[1:] == ITEMS
