"""Questions about some documents give what a plain count of those documents gives."""

import csv
import io
import json
import random
from collections import Counter

import pytest
from groups import write_corpus

import distcomp
from distcomp import InputError


def year(document):
    return int(document.fields["date"][:4])


def party(document):
    return document.fields.get("party")


CONDITIONS = {
    "year=1970..1979": lambda d: year(d) < 1980,
    "decade=1980s,2000": lambda d: year(d) // 10 in (198, 200),
    "date=1990-06..": lambda d: d.fields["date"] >= "1990-06",
    "date<=1985": lambda d: year(d) <= 1985,
    "score=2..10": lambda d: 2 <= d.fields["score"] <= 10,
    "score > 9.0": lambda d: d.fields["score"] > 9,
    "party=red,blue": lambda d: party(d) in ("red", "blue"),
    "party=green, mostly": lambda d: party(d) == "green, mostly",
    'party=red,"green, mostly"': lambda d: party(d) in ("red", "green, mostly"),
    "party!=red": lambda d: party(d) != "red",
    "party=": lambda d: party(d) is None,
    "id=doc1*": lambda d: d.id.startswith("doc1"),
}


def forms(document):
    return [token[1].lower() for token in document.tokens]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_chooses_documents_lines_and_counts(dealt_run, dealt, condition):
    chosen = list(filter(CONDITIONS[condition], dealt))
    listed = dealt_run.documents(where=condition)
    assert [row[:2] for row in listed] == [(d.id, len(d.tokens)) for d in chosen]

    counts = Counter(form for document in chosen for form in forms(document))
    spread = Counter(form for document in chosen for form in set(forms(document)))
    rows = dealt_run.frequency(of="form", k=0, where=condition)
    words = {row.item: row for row in rows if row.item.isalpha()}
    assert {item: (row.count, row.documents) for item, row in words.items()} == {
        form: (count, spread[form]) for form, count in counts.items() if form.isalpha()
    }
    assert words["the"].per_million == pytest.approx(1e6 * counts["the"] / counts.total())
    assert dealt_run.frequency(of="form", k=7, where=condition) == rows[:7]

    for word in random.Random(0).sample(sorted(words), 5):
        lines = dealt_run.concordance(f'[lc="{word}"]', 0, where=condition)
        assert [line.document for line in lines] == [
            document.id for document in chosen for form in forms(document) if form == word
        ]


def test_repeated_conditions_must_all_hold(dealt_run, dealt):
    listed = dealt_run.documents(where=["party=red", "year>=1990"])
    assert [row.document for row in listed] == [
        d.id for d in dealt if party(d) == "red" and year(d) >= 1990
    ]


def test_a_line_has_the_typed_fields_of_its_document(dealt_run, dealt):
    by_id = {document.id: document for document in dealt}
    for line in dealt_run.concordance("time", 0):
        document = by_id[line.document]
        derived = {"year": year(document), "decade": year(document) // 10 * 10}
        assert line.metadata == document.fields | derived | {"file": "dealt.conllu", "folder": "."}


def test_a_pattern_has_a_row_for_every_group(dealt_run, dealt):
    rows = dealt_run.frequency('[lc="pizza"]', by="party")
    assert [row.group for row in rows] == ["blue", "green, mostly", "red", None]
    for row, group in zip(rows, dealt_run.documents(by="party"), strict=True):
        texts = [forms(document) for document in dealt if party(document) == row.group]
        assert group == (row.group, len(texts), sum(map(len, texts)))
        assert row.count == sum(text.count("pizza") for text in texts)
        assert row.documents == sum("pizza" in text for text in texts)
        assert row.per_million == pytest.approx(1e6 * row.count / group.tokens)
    years = dealt_run.frequency("pizza", by="year")
    assert [row.group for row in years] == sorted(set(map(year, dealt)))
    assert any(row.count == 0 for row in years)


@pytest.mark.parametrize("asked", [{"words": 2}, {"of": "form"}])
def test_each_group_has_the_list_of_its_own_documents(dealt_run, asked):
    patterns = ["be"] if "of" in asked else []
    rows = dealt_run.frequency(*patterns, k=4, by="decade", where="party!=red", **asked)
    for decade in (1970, 1980, 1990, 2000):
        alone = dealt_run.frequency(
            *patterns, k=4, where=["party!=red", f"decade={decade}"], **asked
        )
        assert [(row.item, *row[2:]) for row in rows if row.group == decade] == alone


def test_a_sketch_is_that_of_a_corpus_of_only_those_documents(dealt_run, dealt, tmp_path):
    corpus = write_corpus(tmp_path / "part.conllu", [d for d in dealt if party(d) != "red"])
    options = {"models": ["add"], "tasks": [], "cluster": "inline", "until": "train"}
    part = distcomp.run(corpus=corpus, output=tmp_path / "run", **options)
    for word in ("have", "service", "good"):
        for relation in ("AN", "VO", "SV"):
            ours = dealt_run.sketch(word, k=0, relation=relation, where="party!=red")
            theirs = part.sketch(word, k=0, relation=relation)
            assert sorted(row[:5] for row in ours) == sorted(row[:5] for row in theirs)
    assert len(dealt_run.sketch("have", k=0, relation="VO", where="party!=red")) > 50


def test_senses_are_found_among_those_documents(dealt_run):
    senses = dealt_run.senses("place", where="party=red")
    assert {line.metadata["party"] for sense in senses for line in sense.examples} == {"red"}
    assert sum(s.count for s in senses) <= dealt_run.concordance("=place", where="party=red").total


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("yeer=1975", "no field 'yeer'. Did you mean 'year'"),
        ("party=Red", "no document has 'party=Red'. Did you mean 'red'"),
        ("party=red,bleu", "Did you mean 'blue'"),
        ("party!=bleu", "Did you mean 'blue'"),
        ("year=1850", "run from 1970 to 2009"),
        ("year=1979..1970", "no document has"),
        ("year=soon", "'year'"),
        ("party>red", "holds text"),
        ("year", "is no condition"),
        (["year=1970..1979", "decade=1990"], "no document meets every condition"),
        ({"year": 1970}, "a condition is a text"),
    ],
)
def test_a_condition_never_gives_an_empty_answer(dealt_run, where, message):
    with pytest.raises(InputError, match=message):
        dealt_run.concordance("the", where=where)


def test_the_commands_print_fields_as_columns(dealt_run, cli, tmp_path):
    rows = json.loads(cli("documents", dealt_run.path, "--json").stdout)
    assert list(rows[0]) == ["document", "tokens", "metadata"]
    assert len(rows) == len(dealt_run.documents()) > 50
    table = cli("concordance", dealt_run.path, "time", "--where", "party=red", "--csv").stdout
    assert {row["party"] for row in csv.DictReader(io.StringIO(table))} == {"red"}
    shown = cli("frequency", dealt_run.path, "time", "--by", "decade").stdout
    assert "1970" in shown
    assert "(missing)" in cli("documents", dealt_run.path, "--by", "party", "--latex").stdout
    for field in ("year", "date", "party"):
        dealt_run.frequency("time", "food", by=field, plot=tmp_path / "chart.svg")
        texts = (tmp_path / "chart.svg").read_text()
        assert all(f">{text}<" in texts for text in ("time", "food", field, "per million tokens"))


def test_a_bundle_has_the_fields_only_with_examples(dealt_run, tmp_path):
    dealt_run.bundle(tmp_path / "with.zip", examples=True)
    dealt_run.bundle(tmp_path / "without.zip")
    assert distcomp.open(tmp_path / "with.zip").documents() == dealt_run.documents()
    with pytest.raises(InputError, match="only with --examples"):
        distcomp.open(tmp_path / "without.zip").documents()
