"""A file is read as it was written, or refused with the encoding to name."""

import json
import random
import re

import pytest
from reference import Token, write_conllu

from distcomp import InputError
from distcomp.files.streams import BLOCK, Stream, as_text, decode, read_user_text
from distcomp.pipeline.inspection import inspect
from distcomp.pipeline.steps import ingest

POLISH = "Żółta łódź stoi przy moście , a mały chłopiec śpiewa piosenkę ."
CZECH = "Včera večer přišel do města starý řidič a přivezl dětem čerstvé třešně ."
FOREIGN = [
    (POLISH, "iso8859-2"),
    (POLISH, "cp1250"),
    (CZECH, "iso8859-2"),
    ("Stari čovjek je jučer kupio tri svježe ribe i otišao kući .", "iso8859-2"),
    ("Yaşlı adam dün akşam çarşıdan sıcak ekmek aldığını söyledi .", "cp1254"),
    ("Старая собака спит у тёплой печки .", "cp1251"),
    ("Старая собака спит у тёплой печки .", "koi8-r"),
    ("Ich begrüße die Gäste und wünsche ihnen schöne Tage in München .", "mac-roman"),
    ("私は 毎朝 近く の 公園 を 歩きます 。", "shift_jis"),
]
WESTERN = [
    "The café isn’t open , and a “ naïve ” guest paid £5 .",
    "The architect built a house for Milà in the old town .",
    "Herr Müller grüßt die Bäckerin auf der Straße .",
    "L' été dernier , le garçon a goûté une crème brûlée à Noël .",
    "El niño pidió más azúcar por la mañana .",
]


def read(raw, encoding=None, block=BLOCK):
    blocks = (raw[start : start + block] for start in range(0, len(raw), block))
    whole = b"".join(as_text("a.txt", Stream(blocks, None), encoding))
    return "\n".join(map(decode, whole.split(b"\n")))


def parsed(text):
    words = text.split()
    return write_conllu([[Token(word, word, "NOUN", "NN", 0, "root") for word in words]])


def suggested(message):
    return re.search(r"give --encoding ([\w-]+)", str(message))[1]


@pytest.mark.parametrize(("text", "encoding"), FOREIGN)
def test_another_code_page_is_refused_with_a_name_that_reads_it(text, encoding):
    raw = text.encode(encoding)
    with pytest.raises(InputError, match=r"a\.txt is not UTF-8") as refusal:
        read(raw)
    assert read(raw, suggested(refusal.value)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", WESTERN)
def test_ordinary_text_is_read(text, encoding):
    assert read(text.encode(encoding)) == text


def test_random_passages_of_a_treebank_are_read_in_cp1252(data):
    treebank = (data / "corpora/de_gsd-ud-dev.conllu").read_text()
    sentences, chance = re.findall(r"(?m)^# text = (.*)", treebank), random.Random(0)
    for size in [1, 3, 30] * 10:
        raw = "\n".join(chance.sample(sentences, size)).encode("cp1252", "ignore")
        assert read(raw) == raw.decode("cp1252")


def test_a_character_that_a_block_cuts_in_two_is_no_fault():
    text = "Старая собака спит. " * 400
    assert read(text.encode(), block=4_099) == text


def test_another_code_page_is_found_far_into_a_file():
    with pytest.raises(InputError, match="--encoding"):
        read(b"An English preface.\n" * 100_000 + POLISH.encode("latin2"))


def test_a_list_in_another_code_page_is_refused(tmp_path):
    (tmp_path / "list").write_bytes(CZECH.replace(" ", "\n").encode("latin2"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_user_text(str(tmp_path / "list"))


@pytest.mark.parametrize(("text", "encoding"), FOREIGN)
def test_a_parsed_corpus_in_another_code_page_is_refused(tmp_path, text, encoding):
    (tmp_path / "corpus").write_bytes(parsed(text).encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        inspect(None, {"corpus": str(tmp_path / "corpus")})


def test_a_parsed_corpus_may_mix_utf8_and_cp1252(tmp_path):
    western = "".join(map(parsed, WESTERN))
    (tmp_path / "corpus").write_bytes(western.encode("cp1252") + parsed(POLISH).encode())
    found = inspect(None, {"corpus": str(tmp_path / "corpus")})
    assert found["fallbacks"] == sum(not word.isascii() for word in " ".join(WESTERN).split())


def test_the_file_at_fault_is_named_among_many_small_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(ingest, "_MANY", 2)
    for number, text in enumerate(WESTERN):
        (tmp_path / f"western-{number}").write_bytes(parsed(text).encode("cp1252"))
    (tmp_path / "western-2b").write_bytes(parsed(CZECH).encode("latin2"))
    with pytest.raises(InputError, match="western-2b is not UTF-8"):
        inspect(None, {"corpus": str(tmp_path)})


@pytest.mark.slow
def test_the_option_reads_a_folder_in_which_some_files_are_utf8(cli, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for encoding in ("latin2", "utf-8"):
        (folder / encoding).write_bytes(parsed(POLISH).encode(encoding))
    refused = cli("inspect", folder)
    assert refused.returncode == 2
    option = ("--encoding", suggested(refused.stderr))
    assert json.loads(cli("inspect", folder, *option, "--json").stdout)["fallbacks"] == 0
    quick = ("--cluster", "inline", "--set", "models=add", "--set", "tasks=[]")
    cli("run", "--corpus", folder, "-o", tmp_path / "run", *quick, *option)
    rows = json.loads(cli("frequency", tmp_path / "run", "łódź", "--json").stdout)
    assert rows[0]["count"] == 2
