import pytest

from distcomp import InputError
from distcomp.grammar.schemes import shipped_relations
from distcomp.text.phrase_lists import read_phrase_list

EXPECTED = [("AN", "black", "café"), ("VO", "war", "fight")]


@pytest.fixture
def read(tmp_path):
    def listed(content, relation="any", triples=False):
        (tmp_path / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_phrase_list(str(tmp_path / "list"), shipped_relations(), relation, triples)[0]

    return listed


@pytest.mark.parametrize(
    "content",
    [
        "relation,dependent,head\nAN,black,café\nVO,war,fight\n",
        "\ufeffMy list;;\r\n;;\r\nHead ;Modifier;RELATION;score\r\n"
        "café;black;an;1,5\r\n;;\r\nfight;war;vo.;2",
        'sep=|\n"phrase"|"relation"|\n"black cafe\u0301"|"AN"|\n"fight war"|"VO"|\n',
        "relation\tword1\tword2\nAN\tblack\tcafé\n\nVO\tfight\twar\n".encode("utf-16"),
        "relation, phrase\nAN, black café\nVO, fight war\n".encode("cp1252"),
        "#,phrase,relation\n1,black café,AN\n2,fight war,VO\n",
        "# head\tdependent\trelation\ncafé\tblack\tAN\nfight\twar\tVO\n",
        "black café,12,an\nfight war,7,vo\n",
        "AN black café\nVO fight war\n",
        "black café,AN\nfight war,VO\n",
    ],
)
def test_every_way_of_saving_a_list(read, content):
    assert [each.phrase for each in read(content)] == EXPECTED


def test_lists_without_relations(read):
    for content in ("an apple\nan egg\n", "an\tapple\nan\tegg\n", "Phrase\nan apple\nan egg\n"):
        assert [each.phrase.words for each in read(content)] == [("an", "apple"), ("an", "egg")]
    for content in (
        "red car\ncompound interest\nold man\n",
        "compound,interest\nred,car\nold,man\n",
    ):
        assert len(read(content)) == 3
    assert read("fight war\n", "VO")[0].phrase == EXPECTED[1]
    assert [each.phrase.words for each in read('"\tna\nNone\t#\n')] == [('"', "na"), ("None", "#")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lists no phrases"),
        ("black car\nred\nold man\n", "line 2: 'red' should have 2 cells"),
        ("relation,dependent,head\nAN,black,\n", "line 2: 'AN black ' does not give two words"),
        (
            "relation,dependent,head\nAM,black,car\n",
            "line 2: unknown relation 'AM'. Choose from: AN",
        ),
        ("big black car\ngood food\nold man\n", "line 1: 'big black car' should have 2 cells"),
        ("old man\nnew car\ncompound\nred wine\n", "line 3: 'compound' should have 2 cells"),
        ("car,12\nman,7\n", "line 1: it is unclear what the 2 cells"),
        ("VO,war,fight\n", "line 1: it is unclear which word"),
        ("a,b,c\n", "line 1: it is unclear what the 3 cells"),
    ],
)
def test_what_is_wrong_or_unclear_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_listed_phrases_are_counted_however_rare(build, small_corpus, tmp_path, capsys):
    (tmp_path / "list").write_text("Red car\nplay violin\npurple car\n")
    run = build(small_corpus, "count", phrases={"min_count": 10_000, "lists": tmp_path / "list"})
    assert set(run.space("counts").observed.phrases) >= {
        ("AN", "red", "car"),
        ("VO", "violin", "play"),
    }
    assert "found 2 of 3 listed phrases; the first miss is 'purple car'" in capsys.readouterr().err
