"""Lists of frequencies, against a plain count over the treebanks."""

import csv
import io
import json
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from reference import Token, read_conllu, write_conllu

import distcomp
from distcomp import InputError
from distcomp.core.vocabulary import fold
from distcomp.index import frequencies

QUICK = {"reader.tokens": 0, "svd.dimensions": 1, "tasks": [], "models": ["add"]}
# The corpus's own lemmas, and segments that end inside documents.
PLAIN = {"vocabulary.lemmas.repair": False, "vocabulary.particles": False}
PLAIN |= {"blocks.bytes": 200_000, "blocks.tokens": 4_000, "vocabulary.contexts": 50}


@pytest.fixture(scope="module", params=["en_ewt", "de_gsd"])
def counted(request, data, _run_once):
    """A run, and each of its sentences with the number of its document."""
    path = data / f"corpora/{request.param}-ud-dev.conllu"
    documents = re.split(r"# newdoc id = .*", path.read_text())

    def make(folder):
        settings = QUICK | PLAIN
        distcomp.run(corpus=path, output=folder, settings=settings, until="train", cluster="inline")

    sentences = [(n, each) for n, text in enumerate(documents) for each in read_conllu(text)]
    return _run_once(f"counted_{request.param}", make), sentences


def lemma(token):
    return fold(token.form if token.lemma == "_" else token.lemma)


def is_word(token):
    return bool(re.search(r"[^\W_]", lemma(token)))


def table(occurrences):
    """Each item with its count and its number of documents, the commonest first."""
    documents = defaultdict(list)
    for item, document in occurrences:
        documents[item].append(document)
    rows = [(item, len(own), len(set(own))) for item, own in documents.items()]
    return sorted(rows, key=lambda row: (-row[1], row[0]))


def shown(rows):
    return [(row.item, row.count, row.documents) for row in rows]


def sequences(sentences, length, spell, fits=is_word):
    for document, sentence in sentences:
        for start in range(len(sentence) - length + 1):
            if all(map(fits, tokens := sentence[start : start + length])):
                yield " ".join(map(spell, tokens)), document


@pytest.mark.parametrize("length", [1, 2, 4])
def test_a_list_is_a_plain_count(counted, length, monkeypatch):
    run, sentences = counted
    assert len(run.contents.index.segments) > 2
    expected = table(sequences(sentences, length, lambda token: fold(token.form)))
    rows = run.frequency(words=length, of="form", k=0)
    assert shown(rows) == expected
    tokens = sum(len(sentence) for _, sentence in sentences)
    assert rows[0].per_million == pytest.approx(1e6 * rows[0].count / tokens)
    monkeypatch.setattr(frequencies, "_FIRST_KEPT", 2)  # so that segments must report more
    for k in (1, 7, 300):
        assert shown(run.frequency(words=length, of="form", k=k)) == expected[:k]


def test_lemmas_by_class(counted):
    run, sentences = counted
    for pos, tags in {"noun": ("NOUN", "PROPN"), "adjective": ("ADJ",)}.items():

        def fits(token, tags=tags):
            return is_word(token) and token.pos in tags

        for length in (1, 2):
            expected = table(sequences(sentences, length, lemma, fits))
            assert shown(run.frequency(pos=pos, words=length, of="lemma", k=0)) == expected
    every = run.frequency(k=0)
    assert {row.item for row in every} - set(run.space().words)  # some have no vector
    for row in random.Random(0).sample([row for row in every if row.item.isalpha()], 20):
        assert run.concordance(f"={row.item}").total == row.count


def test_a_pattern_has_the_count_of_its_lines(counted):
    run, sentences = counted
    plain = sequences(sentences, 2, lambda token: token.form, lambda token: token.form.isalpha())
    texts = [text for text, _ in random.Random(0).sample(list(plain), 12)]
    texts += [texts[0].split()[1], '[pos="ADJ"] []? [pos="NOUN"]', "ge*", "qqqq"]
    rows = run.frequency(*texts)
    assert [row.item for row in rows] == texts and rows == run.frequency(texts)
    for text, row in zip(texts, rows, strict=True):
        lines = run.concordance(text, 0)
        assert (row.count, row.documents) == (len(lines), len({line.document for line in lines}))
        assert sum(each.count for each in run.frequency(text, of="form", k=0)) == row.count


def test_what_patterns_matched(counted):
    run, sentences = counted
    pairs = [
        (f"{lemma(first)} {lemma(second)}", document)
        for document, sentence in sentences
        for first, second in pairwise(sentence)
        if (first.pos, second.pos) == ("ADJ", "NOUN") and is_word(first) and is_word(second)
    ]
    word = r'lemma=".*[\pL\pN].*"'
    pattern = f'[pos="ADJ" & {word}] [pos="NOUN" & {word}]'
    assert shown(run.frequency(pattern, of="lemma", k=0)) == table(pairs)
    assert shown(run.frequency(pattern, pattern, of="lemma", k=5)) == table(pairs)[:5]
    forms = Counter(fold(t.form) for _, each in sentences for t in each if t.pos in ("ADV", "ADP"))
    rows = run.frequency('[pos="ADV"]', '[pos="ADV|ADP"]', of="form", k=0)
    assert {row.item: row.count for row in rows} == forms


def test_the_command_keeps_text_inert(build, cli, tmp_path):
    forms = ["=cmd", r"\input{x}", "$a_b$", "e\x1b[2J", "日本"]
    sentence = [Token(form, form, "NOUN", "NN", 0, "root") for form in forms]
    (tmp_path / "c").write_text(write_conllu([sentence] * 5))
    run = build(tmp_path / "c", "train", **QUICK)
    rows = json.loads(cli("frequency", run.path, "--of", "form", "--json").stdout)
    assert rows[0] == {"item": "$a_b$", "count": 5, "per_million": 200_000, "documents": 1}
    cells = csv.DictReader(io.StringIO(cli("frequency", run.path, "--csv").stdout))
    assert "'=cmd" in [row["item"] for row in cells]
    latex = cli("frequency", run.path, "--latex").stdout
    assert r"\textbackslash{}input\{x\}" in latex and r"\$a\_b\$" in latex
    done = cli("frequency", run.path, "--plot", tmp_path / "f.svg")
    assert "200,000.00" in done.stdout and "\x1b" not in done.stdout + latex
    assert ">$a_b$<" in (tmp_path / "f.svg").read_text()
    assert "lacks some letters" in cli("frequency", run.path, "--plot", tmp_path / "f.png").stderr
    assert run.frequency(words=6) == []


@pytest.mark.parametrize(
    ("patterns", "options", "message"),
    [
        ([], {"k": -1}, "at least 1"),
        ([], {"words": 0}, "1 to 12 words"),
        ([], {"of": "forms"}, "Did you mean 'form'"),
        ([], {"pos": "nouns"}, "unknown word class"),
        ([], {"exact": True}, "only a pattern"),
        ([], {"plot": "f.doc"}, "should end in"),
        (["food"], {"words": 2}, "either patterns or"),
    ],
)
def test_mistakes(real_run, patterns, options, message):
    with pytest.raises(InputError, match=message):
        real_run.frequency(*patterns, **options)
