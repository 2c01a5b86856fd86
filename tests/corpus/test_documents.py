"""Documents keep the fields that a parsed corpus or a table gives them."""

import csv
import io

import pytest
from groups import write_corpus
from helpers import manifest_times

import distcomp
from distcomp import InputError

SENTENCE = (
    "1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
)
VERTICAL = "<s>\nDogs\tNNS\tdog\nbark\tVVP\tbark\n</s>\n"
XML = '<s><w lemma="dog" pos="NNS">Dogs</w> <w lemma="bark" pos="VBP">bark</w></s>'


@pytest.fixture
def ingest(tmp_path):
    def ingest(files, **settings):
        for name, text in files.items():
            (path := tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        options = {"settings": settings, "until": "ingest", "cluster": "inline", "tasks": []}
        return distcomp.run(corpus=tmp_path / "corpus", output=tmp_path / "run", **options)

    return ingest


def described(run):
    """Each document's name, tokens and fields, but for those that all documents have."""
    return [
        (name, tokens, {key: fields[key] for key in fields if key not in ("file", "folder")})
        for name, tokens, fields in run.documents()
    ]


def test_comments_at_a_newdoc_are_fields_unless_they_are_about_sentences(ingest):
    text = (
        "# genre = news\n# newdoc id = a\n# meta::a key = x = y\n# Author: Zoë\n# newpar\n"
        f"# speaker = one\n# sent_id = 1\n# text = Dogs bark\n{SENTENCE}"
        f"# speaker = two\n# doc_id = a\n{SENTENCE}"
        "# newdoc id = empty\n# meta::lost = yes\n\n"
        f"# newdoc id = b\n# title = B\n{SENTENCE}"
        f"# newdoc\n{SENTENCE}# newdoc\n{SENTENCE}"
    )
    assert described(ingest({"c.conllu": text})) == [
        ("a", 4, {"genre": "news", "a key": "x = y", "Author": "Zoë"}),
        ("b", 2, {"title": "B"}),
        ("c.conllu", 2, {}),
        ("c.conllu", 2, {}),
    ]


@pytest.mark.parametrize(("name", "body"), [("c.vert", VERTICAL), ("c.xml", XML)])
@pytest.mark.slow
def test_an_inner_element_has_the_attributes_of_the_outer_one(ingest, name, body):
    text = (
        f'<corpus>\n<doc id="d1" year="1999" file="x" who=\'R &amp; D\'>\n<text>\n{body}\n</text>\n'
        f'<speech party="red">\n{body}\n</speech>\n</doc>\n'
        f'<doc id="d2">\n{body * 3}\n</doc>\n</corpus>\n'
    )
    outer = {"year": 1999, "decade": 1990, "file_1": "x", "who": "R & D"}
    assert described(ingest({name: text})) == [
        ("d1", 2, outer),
        ("d1", 2, outer | {"party": "red"}),
        ("d2", 6, {}),
    ]


def test_a_document_that_goes_on_in_another_file_is_one(ingest):
    heading = "# meta::file = long.txt\n# meta::folder = .\n"
    files = {
        "0.conllu": f"# newdoc id = long\n{heading}{SENTENCE}",
        "1.conllu": f"# newdoc id = long\n{SENTENCE}",
        "2.conllu": f"# doc_id = long\n{heading}{SENTENCE}",
    }
    rows = ingest(files).documents()
    assert [(row.tokens, row.metadata["file"]) for row in rows] == [
        (4, "long.txt"),
        (2, "1.conllu"),
    ]


def test_a_folder_holds_those_below_it(ingest):
    names = ["blue/2019/speech.conllu", "blueish/speech.conllu", "top.conllu"]
    run = ingest(dict.fromkeys(names, SENTENCE))
    assert [row.metadata for row in run.documents()] == [
        {"file": name, "folder": folder}
        for name, folder in zip(names, ["blue/2019", "blueish", "."], strict=True)
    ]
    assert [row.document for row in run.documents(where="folder=blue")] == names[:1]


@pytest.mark.parametrize("size", [700, 5_000, 100_000])
@pytest.mark.slow
def test_documents_do_not_depend_on_where_a_file_is_cut(ingest, dealt, size):
    few = dealt[: 4 if size < 1_000 else 20]
    run = ingest({"c.conllu": "".join(d.as_conllu() for d in few)}, **{"blocks.bytes": size})
    assert [(name, n, fields["date"]) for name, n, fields in run.documents()] == [
        (d.id, len(d.tokens), d.fields["date"]) for d in few
    ]


def test_many_small_files_keep_their_own_fields(ingest):
    files = {
        f"{n:03}.conllu": f"# meta::n = {n}\n{SENTENCE}# newdoc id = trailing\n"
        if n % 2
        else SENTENCE
        for n in range(230)
    }
    assert described(ingest(files)) == [
        (f"{n:03}.conllu", 2, {"n": n} if n % 2 else {}) for n in range(230)
    ]


FILES = {
    "blue/a.conllu": SENTENCE,
    "red/b.conllu": f"# newdoc id = 7\n# meta::kind = x\n{SENTENCE}",
}


@pytest.mark.parametrize(
    "table",
    [
        "file,date,stars\nblue/a.conllu,1999-03-20,4.5\nred/b.conllu,2004-01-02,\n",
        "Our texts\n\nDate;stars;File name\n20.03.1999;4,5;a.txt\n02.01.2004;NA;b.txt\n".replace(
            "Date", "date"
        ),
        'speech\tdate\tstars\nblue\\a\t"March 20, 1999"\t4.50\nred\\b\t2 January 2004\t\n',
    ],
)
def test_a_table_gives_the_same_fields_however_it_was_saved(ingest, tmp_path, table):
    (tmp_path / "t.csv").write_text(table)
    assert described(ingest(FILES, metadata=tmp_path / "t.csv")) == [
        ("blue/a.conllu", 2, {"date": "1999-03-20", "stars": 4.5, "year": 1999, "decade": 1990}),
        ("7", 2, {"kind": "x", "date": "2004-01-02", "year": 2004, "decade": 2000}),
    ]


def test_rows_that_match_nothing_are_reported(ingest, tmp_path, capsys):
    (tmp_path / "t.csv").write_text("pages,id,party\n7,8,red\n3,7,blue\n")
    assert ingest(FILES, metadata=tmp_path / "t.csv").documents()[1].metadata["party"] == "blue"
    assert "no document matches 1 row: line 2, '8'" in capsys.readouterr().err


def test_a_table_may_describe_the_values_of_a_field(ingest, tmp_path):
    (tmp_path / "t.csv").write_text("kind,family\nx,early\ny,late\n")
    rows = ingest(FILES, metadata=tmp_path / "t.csv").documents(by="family")
    assert rows == [("early", 1, 2), (None, 1, 2)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,party\nnobody,red\n", "no row of t.csv names a document"),
        ("id,party\n7,red\n7,blue\n", "lines 2 and 3: both name '7', but they differ in 'party'"),
        ("id\n7\n", "should have a header"),
    ],
)
def test_a_table_that_cannot_be_meant_is_refused(ingest, tmp_path, table, message):
    (tmp_path / "t.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        ingest(FILES, metadata=tmp_path / "t.csv")


def test_changing_the_table_rebuilds_nothing_else(dealt, tmp_path):
    corpus, table = write_corpus(tmp_path / "c.conllu", dealt[:30]), tmp_path / "t.csv"
    options = {"models": ["add"], "tasks": [], "cluster": "inline", "until": "train"}
    distcomp.run(corpus=corpus, output=tmp_path / "run", **options)
    before = manifest_times(tmp_path / "run")
    for genre in ("news", "mail"):
        table.write_text(f"id,genre\ndoc3,{genre}\n")
        run = distcomp.run(output=tmp_path / "run", metadata=table, **options)
        assert {line.document for line in run.concordance("the", where=f"genre={genre}")} == {
            "doc3"
        }
    after = manifest_times(tmp_path / "run")
    assert {path.parent.name for path in after if before.get(path) != after[path]} == {"documents"}


def test_fields_stay_text_in_every_output(ingest, cli):
    comments = "# newdoc id = @home\n# meta::@key_1 = =SUM(A1) \\input{x} 5% \x1b[31m\n"
    path = ingest({"a.conllu": comments + SENTENCE}).path
    for options in ([], ["--by", "@key_1"]):
        cells = [*csv.reader(io.StringIO(cli("documents", path, *options, "--csv").stdout))]
        assert any("SUM(A1)" in cell for cell in cells[1])
        assert not [cell for row in cells for cell in row if cell.startswith(("=", "@"))]
        latex = cli("documents", path, *options, "--latex").stdout
        assert r"\textbackslash{}input\{x\} 5\%" in latex
        assert "\x1b" not in latex + cli("documents", path, *options).stdout
