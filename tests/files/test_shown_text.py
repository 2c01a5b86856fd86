"""Users' text is shown as typed, but for control characters. Credentials are not shown."""

import json

import pytest

from distcomp import InputError
from distcomp.core.credentials import redacted
from distcomp.core.errors import excerpt
from distcomp.pipeline.config_files import load_config, parse_assignments

ADDRESS = "ftp://ann:pw@a.example/b?token=tea"
COMMAND = "\x1b]0;x\x07"


def test_an_address_in_a_list_is_text(cli, small_run, tmp_path):
    (tmp_path / "a.txt").write_text(f"red car {ADDRESS}\n")
    found = json.loads(cli("search", small_run.path, tmp_path / "a.txt", "car", "--json").stdout)
    assert found[0]["item"] == f"red car {ADDRESS}"
    (tmp_path / "a.csv").write_text(f"{ADDRESS}\nred car\n")
    assert ADDRESS in cli("search", small_run.path, tmp_path / "a.csv", "car").stderr


def test_the_address_of_a_file_is_hidden_beside_it():
    message = str(InputError(f"{ADDRESS} has {excerpt(ADDRESS)}"))
    assert message == f"ftp://***@a.example/b?token=*** has '{ADDRESS}'"
    assert "pw" not in redacted({"corpus": ADDRESS})["corpus"]


@pytest.mark.parametrize("assignment", [f"seed={ADDRESS}", f"corpus=[{ADDRESS}, "])
def test_a_faulty_setting_shows_no_credential(assignment):
    with pytest.raises(InputError) as caught:
        load_config(None, parse_assignments([assignment]))
    assert "pw" not in str(caught.value)


def test_no_control_character_is_written(cli, small_run, tmp_path):
    (path := tmp_path / f"{COMMAND}.csv").write_text(f"{COMMAND}a,b,c\ncar,van,1\ncar,cello,2\n")
    for arguments in (
        ("search", small_run.path, path, "car", "--column", "zzz"),
        ("evaluate", small_run.path, path, "--kind", "word-similarity"),
        ("evaluate", small_run.path, path, "--kind", "word-similarity", "--csv"),
        ("status", f"--{COMMAND}"),
    ):
        done = cli(*arguments)
        assert "]0;x" in done.stdout + done.stderr
        assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr)


def test_no_control_character_reaches_a_page_or_its_tables(cli, build, tmp_path):
    # These lack the command's bell, since a file with so many is not taken for text.
    words = [f"\x1b]0;x{letter}\x9b" for letter in "abcdefghij"]
    triples = [(u, v, f"{u}+{v}") for u in words for v in words]
    keys = [*words, *(triple[2] for triple in triples)]
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("".join(f"{key} {n % 7} {n % 11} 1\n" for n, key in enumerate(keys)))
    rows = [("dependent", "head", "phrase"), *triples]
    (tmp_path / "triples.txt").write_text("".join("\t".join(row) + "\n" for row in rows))
    given = {"vectors": vectors, "triples": tmp_path / "triples.txt", "tasks": ["rank"]}
    run = build(**given, name=f"{COMMAND}run", training__split=[50, 50, 0])
    out = tmp_path / "out"
    cli("report", run.path, "-o", out / "report.html", "--tables", out)
    cli("compare", run.path, run.path, "-o", out / "compared.html", "--tables", out)
    texts = {path.name: path.read_text() for path in out.iterdir()}
    quoting = {name for name, text in texts.items() if "]0;x" in text}
    assert {"report.html", "compared.html", "compared-settings.csv"} < quoting
    assert any("phrases" in name and name.endswith(".csv") for name in quoting)
    assert not {"\x1b", "\x07", "\x9b"} & set("".join(texts.values()))
