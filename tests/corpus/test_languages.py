"""Other languages than English, and the layouts that they come in."""

import gzip
import json
import shutil

import pytest
from reference import Token, write_conllu

from distcomp import InputError
from distcomp.corpus.languages import recognise
from distcomp.corpus.raw.passages import read_passages
from distcomp.corpus.raw.texts import TextSettings, read_documents
from distcomp.grammar.lemmas import plain_lemma
from distcomp.pipeline.inspection import inspect


@pytest.fixture(scope="module")
def cases(data):
    return data.parent / "cases/languages"


@pytest.fixture
def run_of(build, cases):
    def run(name, **settings):
        return build(cases / name, "train", tasks=[], **settings)

    return run


def counted(path, **settings):
    found = inspect(None, {"corpus": str(path), **settings})
    return found["tokens"], found["sentences"], *list(found["relations"].values())[:4]


def counts(run):
    return run.space().frequencies.to_dict()


SAVED = {
    "as it is": lambda raw: raw,
    "Windows": lambda raw: b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n"),
    "CR, compressed": lambda raw: gzip.compress(raw.replace(b"\n", b"\r")),
    "UTF-16, empty rows": lambda raw: ("\n" + raw.decode() + "\n\n").encode("utf-16"),
    "no last line end": lambda raw: raw.rstrip(),
}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("parlamint.vert", (42, 6, 10, 2, 6, 6)),
        ("korp.vrt", (42, 6, 10, 2, 6, 6)),
        ("coca.wlp", (42, 6, 10, 2, 0, 0)),
        ("opus.xml", (42, 6, 10, 2, 0, 0)),
        ("mecab.txt", (42, 6, 0, 0, 0, 0)),
        ("zh-slash-tags.txt", (45, 9, 3, 0, 0, 0)),
        ("fr-tagged-only.conllu", (..., ..., 8)),
        ("hu-label-subtype.conllu", (..., ..., 8)),
        ("es-no-breaks.tt", (..., 6, 6)),
    ],
)
@pytest.mark.slow
def test_layouts_however_they_were_saved(cases, tmp_path, name, expected):
    found = set()
    for save in SAVED.values():
        (tmp_path / "corpus").write_bytes(save((cases / name).read_bytes()))
        found.add(counted(tmp_path / "corpus"))
    (own,) = found
    assert all(wanted in (..., got) for wanted, got in zip(expected, own, strict=False)), own


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The/DT old/JJ dogs/NNS ran/VBD 1/2/CD ./.\nBig/JJ cats/NNS sleep/VBP\n", (9, 2, 2)),
        ("The_DT old_JJ dogs_NNS ran_VBD\n\n  Big_JJ cats_NNS sleep_VBP \n", (7, 2, 2)),
        (
            '<TEI><teiHeader><w>no</w></teiHeader><s><w lemma="old" msd="UPosTag=ADJ|Degree=Pos">'
            'Old</w> <w lemma="dog" msd="UPosTag=NOUN">dogs</w>'
            '<pc msd="UPosTag=PUNCT">.</pc></s></TEI>',
            (3, 1, 1),
        ),
        ("新#JJ 世纪#NN 到来#VV 。#PU\n新#JJ 学校#NN 开#VV\n", (7, 2, 2)),
        ("[中央/n 新/a 电台/n]nt 报道/v 。/w\n", (5, 1, 1)),
        (
            '<doc id="1" title="A dog">\nthe old dog ran away .\nit came back .\n</doc>\n',
            (10, 2, 0),
        ),
        (
            '<t:TEI><t:head><t:w pos="ADJ">old</t:w></t:head><t:p><t:w pos="NOUN">dog</t:w>'
            '<t:w pos="ADJ"><t:hi>b</t:hi>ig</t:w> <t:w pos="NOUN">cat</t:w></t:p></t:TEI>',
            (4, 2, 1),
        ),
        (
            "1\t1\t##7\t\t\n" + "7\t2\told\told\tjj\n7\t3\tdogs\tdog\tnn1\n7\t4\t.\t.\ty\n" * 3,
            (9, 3, 3),
        ),
    ],
)
def test_other_files_of_those_kinds(tmp_path, text, expected):
    (tmp_path / "c").write_text(text)
    assert counted(tmp_path / "c")[:3] == expected


@pytest.mark.parametrize(
    ("lemma", "form", "tag", "plain"),
    [
        ("|hund|", "hunden", "", "hund"),
        ("|ge|ge upp:3|", "gav", "", "ge"),
        ("|", "xyz", "", "xyz"),
        ("Dose|Dosis", "Dosen", "", "Dose"),
        ("kirja#kauppa", "kirjakaupat", "", "kirjakauppa"),
        ("raamatu_kogu", "raamatukogus", "", "raamatukogu"),
        ("stát-1_^(státní_útvar)", "státu", "", "stát"),
        ("학생+이", "학생이", "_", "학생"),
        ("대학+생+들+이", "대학생들이", "ncn+ncn+xsn+jcs", "대학생"),
        ("@card@", "1999", "", "1999"),
        ("-PRON-", "She", "", "She"),
        ("c#", "C#", "", "c#"),
        ("c++", "C++", "", "c++"),
        ("snake_case", "snake_cases", "", "snake_case"),
        ("covid-19", "COVID-19", "", "covid-19"),
    ],
)
def test_lemma_conventions(lemma, form, tag, plain):
    assert plain_lemma(lemma, form, tag) == plain


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("sparv-lemma.vrt", {"hund", "jaga", "röd"}, {"hunden", "röda"}),
        ("ko-morpheme-lemma.conllu", {"학생": 6}, {"학생+이"}),
        ("de-placeholder-lemma.tt", {"1999", "250", "dose"}, {"@card@", "dose|dosis"}),
        ("spacy2-pron.conllu", {"she", "they", "we"}, {"-pron-"}),
        ("entities.vert", {"r&d"}, {"&quot;", "&amp;", "&lt;", "r&amp;d"}),
        ("zh-slash-tags.txt", {"研究": 6}, {"研究/n"}),
        ("mecab.txt", {"飲む"}, {"eos", "飲ん"}),
        ("fi-hash-lemma.conllu", {"kirjakauppa"}, {"kirja#kauppa"}),
    ],
)
def test_keys(run_of, name, present, absent):
    run = run_of(name)
    found = counts(run)
    assert present.items() <= found.items() if isinstance(present, dict) else present <= {*found}
    assert absent.isdisjoint(found)
    assert all(run.read(key.upper()).tree == key for key in present)


def test_words_of_one_character(run_of):
    run = run_of("zh-one-character.conllu")
    assert (len(run.space()), run.settings["language"]) == (12, "zh")
    assert sum(p.relation == "AN" for p in run.space().observed.phrases) == 4
    assert run.neighbours("水") and run.similarity("热 咖啡", "冷 咖啡") < 0.999
    assert run.read("热咖啡").tree == ("AN", "热", "咖啡")
    assert "猫" in run.read("热 猫").tree
    with pytest.raises(InputError, match="'猫' is not among"):
        run.compose("热 猫")


def test_adjectives_after_their_noun(run_of, cases):
    run = run_of("fr-word-order.conllu", phrases__lists=str(cases / "fr-list.txt"))
    assert run.read("voiture rouge").tree == ("AN", "rouge", "voiture")
    assert run.read("robe verte").tree == ("AN", "vert", "robe")
    assert run.contents.artefacts["phrases"].info["lists"]["missing"] == 0


def test_keys_with_spaces(run_of):
    run = run_of("vi-spaced-words.conllu")
    assert run.read("học sinh giỏi").tree == ("AN", "giỏi", "học sinh")
    assert run.read("Công ty lớn.").tree == ("AN", "lớn", "công ty")
    assert run.concordance("học sinh").total == counts(run)["học sinh"]


def test_dotted_and_dotless_i(run_of):
    run = run_of("tr-dotted-i.txt", language="tr")
    assert (counts(run)["insan"], counts(run)["ışık"]) == (8, 8)
    assert (run.read("İNSAN").tree, run.read("IŞIK").tree) == ("insan", "ışık")


def test_a_separable_verb_is_one_key(run_of, cases):
    found = inspect(None, {"corpus": str(cases / "de-separable-verb.conllu")})
    assert found["commonest"]["VO"][0] == {"key": "ablehnen antrag", "count": 4}
    run = run_of("de-separable-verb.conllu")
    assert (
        run.read("lehnt Antrag ab").tree
        == run.read("den Antrag ablehnen").tree
        == ("VO", "antrag", "ablehnen")
    )
    first = (cases / "de-separable-verb.conllu").read_text().split("\n\n")[0]
    assert run.read(first).tree == ("SV", "lehrer", ("VO", "antrag", "ablehnen"))


def test_english_phrasal_verbs_can_be_keys(build, data):
    corpus, quick = (
        data / "corpora/en_ewt-ud-dev.conllu",
        {"svd__dimensions": 5, "reader__tokens": 0},
    )
    run = build(corpus, "train", vocabulary__particles=True, **quick)
    assert run.read("set the place up").tree == ("VO", "place", "set up")


@pytest.mark.parametrize("name", ["zh-raw.txt", "hi-raw.txt", "leipzig.txt", "wikiextractor.txt"])
def test_raw_text_is_pointed_to_parse(cases, name):
    with pytest.raises(InputError, match="distcomp parse"):
        counted(cases / name)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_raw_layouts(cases, tmp_path, save):
    def read(name):
        (tmp_path / name).write_bytes(save((cases / name).read_bytes()))
        documents = read_documents(str(tmp_path / name), TextSettings())
        return [
            (each.id, each.title, list(read_passages(each, TextSettings()))) for each in documents
        ]

    lines = (cases / "leipzig.txt").read_text().splitlines()
    assert read("leipzig.txt")[0][2] == [line.split("\t")[1] for line in lines]
    found = read("wikiextractor.txt")
    assert (len(found), found[1]) == (
        3,
        ("2", "Harbour", ["A young sailor mended the harbour wall."]),
    )


def test_a_corpus_on_one_line(run_of, cases, build, tmp_path):
    with pytest.raises(InputError, match=r"count\.window=5"):
        run_of("one-line.txt")
    words = counts(run_of("one-line.txt", count__window=5))
    assert len(words) == 22
    (tmp_path / "long").write_text((cases / "one-line.txt").read_text().rstrip() * 70)
    longer = build(tmp_path / "long", "train", "long-run", count__window=5, tasks=[])
    assert counts(longer) == {word: 70 * count for word, count in words.items()}


def test_equal_singular_values(run_of):
    assert run_of("svd-crash.txt").neighbours("dog")


def test_vector_files(build, cases, cli):
    def run(name):
        return build(name=name, vectors=str(cases / name), tasks=[])

    assert list(run("percent-keys.vec").space()) == ["web", "my%20page", "%20", "%0a"]
    sparse = run("sparse-ppmi.txt").space()
    assert (sparse.vectors.shape, sparse["猫咪"][14]) == ((4, 500), pytest.approx(0.8357651))
    tagged = run("tagged-keys.vec")
    assert tagged.read("otter")[:2] == ("otter_NOUN", ["took 'otter' for 'otter_NOUN'"])
    done = cli("evaluate", tagged.path, cases / "tagged-keys-pairs.tsv", "--json")
    assert {(row["n"], row["coverage"]) for row in json.loads(done.stdout)} == {(20, 1)}


def test_nothing_is_missing_in_silence(cases, tmp_path):
    def notes(text, **settings):
        (tmp_path / "c").write_text(text)
        return "\n".join(inspect(None, {"corpus": str(tmp_path / "c"), **settings})["notes"])

    hungarian = (cases / "hu-label-subtype.conllu").read_text()
    assert "labels are adjmod, which relations.AN.labels" in notes(
        hungarian.replace("amod:att", "adjmod")
    )
    assert "AN occurs" not in notes(hungarian)
    french = (cases / "fr-tagged-only.conllu").read_text()
    assert "relations.AN.typed=head-first" in notes(french, language="en")
    assert "look unbroken; ingest.breaks" in notes("dogs\tNNS\tdog\nran\tVBD\trun\n" * 300)
    assert "no words" in notes("12 7 dog 3 1999 cat 5\n" * 5, **{"ingest.format": "text"})


def test_languages_are_recognised(data):
    assert recognise(["kaks", "kolm", "neli", "viis"]) is None
    assert recognise(["子供", "が", "牛乳", "を", "飲ん", "だ"]) == "ja"
    assert (
        recognise(
            ["hunden", "och", "katten", "är", "inte", "på", "gatan", "för", "att", "det", "regnar"]
        )
        == "sv"
    )
    for name, code in {
        "de_gsd-ud-dev.conllu": "de",
        "dewac.txt.gz": "de",
        "pukwac.gz": "en",
    }.items():
        assert inspect(None, {"corpus": str(data / "corpora" / name)})["language"] == code


def test_a_run_scores_only_its_own_language(build, data, tmp_path, monkeypatch):
    monkeypatch.setenv("DISTCOMP_DATA", str(shutil.copytree(data / "tasks", tmp_path / "tasks")))
    shutil.copy(data / "user-tasks/de-simlex.txt", tmp_path / "tasks")
    run = build(data / "corpora/de_gsd-ud-dev.conllu", svd__dimensions=5, reader__tokens=0)
    assert set(run.results().task) == {"rank", "de-simlex"}
    with pytest.raises(InputError, match="is in the language en, and the run in de"):
        run.evaluate("ml2010")


def test_closed_compounds_are_found(build, tmp_path):
    splits = {
        "Arbeitsmarkt": ("arbeit", "markt"),
        "Kindergarten": ("kind", "garten"),
        "Schulbuch": ("schule", "buch"),
        "Gartenbuch": ("garten", "buch"),
    }
    nouns = [*splits, "Arbeit", "Markt", "Kind", "Garten", "Schule", "Buch", "Mann"]
    nouns += ["Schaft", "Mannschaft", "Rücken", "Fahrt", "Rückfahrt"]  # affixes are no words
    tokens = [Token(noun, noun, "NOUN", "NN", 0, "root") for noun in nouns]
    tokens.append(Token("Buchmann", "Buchmann", "PROPN", "NE", 0, "root"))
    sentences = [
        [a, b._replace(head=1, label="conj")]
        for n, a in enumerate(tokens)
        for b in tokens[n % 3 :: 3]
    ]
    (tmp_path / "c").write_text(write_conllu(sentences))
    run = build(
        tmp_path / "c", "train", language="de", svd__dimensions=3, tasks=[], models=["fadd"]
    )
    observed = run.space().observed
    found = {run.space().phrase_text(row): p.words for row, p in enumerate(observed.phrases)}
    assert found == {word.lower(): parts for word, parts in splits.items()}
    assert set(run.training_set().relation) == {"compound"}
    assert run.read("Schulgarten").tree == ("compound", "schule", "garten")
    (listed,) = run.idioms(phrases=["Kindergarten"])
    assert (listed.keys, listed.count) == (
        ("compound", "kind", "garten"),
        counts(run)["kindergarten"],
    )
    assert run.concordance(listed.keys).total == listed.count
