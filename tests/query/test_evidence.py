"""Sketches, concordances and senses, against a plain reading of a treebank."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from math import log2

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Token, phrases_of, read_conllu, write_conllu

import distcomp
from distcomp import InputError
from distcomp.grammar.tree import Branch
from distcomp.query.observing import observe

ALL = 10**6


@pytest.fixture(scope="module")
def treebank(data):
    """Each sentence with its document's id."""
    parts = re.split(r"# newdoc id = (.*)", (data / "corpora/en_ewt-ud-dev.conllu").read_text())
    named = zip(parts[1::2], parts[2::2], strict=True)
    return [(name, sentence) for name, text in named for sentence in read_conllu(text)]


def lemma(token):
    return (token.form if token.lemma == "_" else token.lemma).lower()


def plain(name, sentence, places):
    return name, "".join(t.form for t in sentence), [sentence[at].form for at in sorted(places)]


def shown(line):
    return (
        line.document,
        line.sentence.replace(" ", ""),
        [line.sentence[a:b] for a, b in line.spans],
    )


@pytest.fixture(scope="module")
def phrases(treebank):
    found = defaultdict(list)
    for name, sentence in treebank:
        for relation, u, v in sorted(phrases_of(sentence), key=lambda arc: sorted(arc[1:])):
            found[relation, lemma(sentence[u]), lemma(sentence[v])].append(
                plain(name, sentence, (u, v))
            )
    return found


@pytest.mark.parametrize("word", ["food", "take", "good", "the", "jurist", "Companies"])
def test_the_lines_of_a_word(real_run, treebank, word):
    key = {"Companies": "company"}.get(word, word)
    expected = [plain(n, s, [at]) for n, s in treebank for at, t in enumerate(s) if lemma(t) == key]
    found = real_run.concordance(word, ALL)
    assert (list(map(shown, found)), found.total) == (expected, len(expected))
    assert found[0].file.endswith("en_ewt-ud-dev.conllu")


@pytest.mark.parametrize("word", ["service", "have", "great", "time", "place", "jurist"])
def test_a_sketch_counts_what_a_plain_reading_does(real_run, phrases, word):
    expected = {
        (relation, role, words[1 - side]): lines
        for (relation, *words), lines in phrases.items()
        for side, role in enumerate(("dependent", "head"))
        if words[side] == word
    }
    rows = real_run.sketch(word, k=ALL)
    assert {r[:3]: r.count for r in rows if r.relation.isupper()} == {
        key: len(lines) for key, lines in expected.items()
    }
    for row in rows:
        pair = (row.collocate, word)[:: 1 if row.role == "head" else -1]
        lines = real_run.concordance((row.relation, *pair), ALL)
        assert len(lines) == row.count
        assert row[:3] not in expected or list(map(shown, lines)) == expected[row[:3]]
    for row in rows[::9]:
        own = sum(other.count for other in rows if other[:2] == row[:2])
        partner = sum(other.count for other in real_run.sketch(f"={row.collocate}", k=ALL))
        assert row.logdice == pytest.approx(14 + log2(2 * row.count / (own + partner)))
        gap = ("*", word)[:: 1 if row.role == "head" else -1]
        assert row.total == own == real_run.concordance((row.relation, *gap)).total


def test_prepositions_have_relations_of_their_own(real_run, treebank):
    expected = Counter(
        (lemma(case), lemma(s[s[case.head - 1].head - 1]))
        for _, s in treebank
        for case in s
        if case.label == "case" and lemma(s[case.head - 1]) == "area" and s[case.head - 1].head
        if s[case.head - 1].label in ("nmod", "obl")
        and s[s[case.head - 1].head - 1].pos in ("NOUN", "PROPN", "VERB", "ADJ")
    )
    rows = real_run.sketch("area", k=ALL, relation="in")
    found = {(r.relation, r.collocate): r.count for r in rows if r.role == "dependent"}
    assert len(found) > 5
    assert {
        key: count for key, count in expected.items() if key[0] == "in"
    }.items() <= found.items()


def test_patterns(real_run, phrases, treebank):
    objects = sum(
        len(own) for (name, _, head), own in phrases.items() if (name, head) == ("VO", "take")
    )
    assert real_run.concordance("take *").total == objects
    assert (
        real_run.concordance("VO(take *)").total
        == real_run.concordance("take", relation="vo").total
        == objects
    )
    assert real_run.concordance("Great services").total == len(phrases["AN", "great", "service"])
    assert real_run.concordance("nominated individuals").total == 1  # neither has a vector
    whole = real_run.concordance("VO(do AN(great job))", ALL)
    assert whole and all(len(line.spans) == 3 for line in whole)
    texts = [" ".join(map(lemma, sentence)) for _, sentence in treebank]
    assert real_run.concordance("one of the").total == sum(
        f" {t} ".count(" one of the ") for t in texts
    )
    assert real_run.concordance("great dog food bank") == []
    assert real_run.concordance("a lot of").total == sum(
        f" {t} ".count(" a lot of ") for t in texts
    )
    assert real_run.concordance("don't know").total == real_run.concordance("do n't know").total > 3


def test_pages_samples_and_good_examples(real_run):
    every = real_run.concordance("good", ALL)
    for options in ({}, {"seed": 3}, {"order": "best"}):
        pages = [
            real_run.concordance("good", 40, offset=n, **options) for n in range(0, len(every), 40)
        ]
        assert sorted(line for page in pages for line in page) == sorted(every)
    assert real_run.concordance("good", seed=1) == real_run.concordance("good", seed=1)
    assert real_run.concordance("good", seed=1) != real_run.concordance("good", seed=2)
    for line in real_run.concordance("good", 5, order="best"):
        assert line.sentence[0].isupper() and line.sentence[-1] in ".!?"
        assert 9 <= len(line.sentence.split()) <= 28


def test_the_index_does_not_depend_on_how_the_corpus_is_cut(real_run, build, data):
    whole = build(
        data / "corpora/en_ewt-ud-dev.conllu",
        "train",
        reader__tokens=0,
        svd__dimensions=20,
        tasks="rank",
    )
    assert len(real_run.contents.index.segments) > len(whole.contents.index.segments) == 1
    for options in ({"seed": 0}, {"order": "best"}):
        assert whole.concordance("be", **options) == real_run.concordance("be", **options)
    assert [r[:5] for r in whole.sketch("have")] == [r[:5] for r in real_run.sketch("have")]


def test_two_words_are_set_against_each_other(real_run, cli):
    own = [{r[:3]: r for r in real_run.sketch(word, k=ALL)} for word in ("good", "great")]
    rows = real_run.sketch("good", "great", ALL)
    assert {row[:3] for row in rows} == own[0].keys() | own[1].keys()
    for row in rows:
        expected = [each[row[:3]][3:5] if row[:3] in each else (0, None) for each in own]
        assert row[3:7] == (*expected[0], *expected[1])
    assert "nouns that good/great describes" in cli("sketch", real_run.path, "good", "great").stdout


def test_the_commands(real_run, cli):
    rows = json.loads(cli("sketch", real_run.path, "food", "-k", 2, "--json").stdout)
    assert max(Counter((row["relation"], row["role"]) for row in rows).values()) == 2
    assert rows[0].keys() >= {"relation", "role", "collocate", "count", "logdice"}
    assert "adjectives of food" in cli("sketch", real_run.path, "food").stdout
    (row,) = json.loads(cli("concordance", real_run.path, "jurists", "--json").stdout)
    assert list(row) == ["sentence", "spans", "file", "document", "title"]
    (cells,) = csv.DictReader(
        io.StringIO(cli("concordance", real_run.path, "jurist", "--csv").stdout)
    )
    assert cells["left"] + cells["match"] + cells["right"] == row["sentence"]
    assert "«jurists»" in cli("concordance", real_run.path, "jurist").stdout
    senses = json.loads(cli("senses", real_run.path, "work", "--json").stdout)
    assert sum(sense["share"] for sense in senses) == pytest.approx(1)
    assert {sense["part_of_speech"] for sense in senses} == {"noun", "verb"}
    assert "1. " in cli("senses", real_run.path, "jurist").stdout


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.concordance("fooood"), "Did you mean 'food'"),
        (lambda run: run.concordance("* *"), "holds no word"),
        (lambda run: run.concordance("a " * 13), "the limit is 12"),
        (lambda run: run.concordance("food", order="new"), "Choose from: corpus"),
        (lambda run: run.concordance("good food", relation="XY"), "unknown relation 'XY'"),
        (lambda run: run.sketch("good food"), "should be one word"),
        (lambda run: run.senses("food", number=0), "1 to 30"),
    ],
)
def test_mistakes(real_run, call, message):
    with pytest.raises(InputError, match=message):
        call(real_run)


def test_a_run_without_an_index_says_how_to_get_one(build, small_corpus, small_run, tmp_path):
    run = build(small_corpus, "train", index=False, reader__tokens=0, svd__dimensions=5)
    with pytest.raises(InputError, match="--set index=true"):
        run.sketch("car")
    small_run.bundle(tmp_path / "b.zip")
    with pytest.raises(InputError, match="is a bundle"):
        distcomp.open(tmp_path / "b.zip").concordance("car")


def test_documents_are_followed_across_pieces_and_formats(build, tmp_path):
    sentence = [
        Token("Red", "red", "ADJ", "JJ", 2, "amod"),
        Token("cars", "car", "NOUN", "NN", 0, "root"),
    ]
    body = write_conllu([sentence] * 40)
    heads = [
        "",
        "# newdoc id = a\n# title = The <A>\n",
        "# newdoc id = b\n# text = x\n",
        "#newdoc\n",
    ]
    (tmp_path / "a.conllu").write_text("".join(head + body for head in heads))
    tokens = "<s>\nred\tJJ\tred\ncars\tNNS\tcar\n</s>\n" * 40
    (tmp_path / "b.vert").write_text(f'<doc title="R &amp; D" id="c">\n{tokens}</doc>\n')
    files = [tmp_path / "a.conllu", tmp_path / "b.vert"]
    run = build(files, "train", blocks__bytes=700, svd__dimensions=1, reader__tokens=0, tasks=[])
    sources = [(line.file[-6:], *line[3:]) for line in run.concordance("red car", ALL)]
    expected = [(None, None), ("a", "The <A>"), ("b", None), (None, None)]
    expected = [*(("conllu", *each) for each in expected), ("b.vert", "c", "R & D")]
    assert sources == [each for each in expected for _ in range(40)]


@pytest.mark.parametrize("count", [{}, {"count__window": 2}, {"count__contexts": "arcs"}])
def test_a_vector_from_the_index_is_the_stored_one(build, cut_corpus, count):
    run = build(cut_corpus, "train", svd__dimensions=10, reader__tokens=0, tasks=[], **count)
    for name in ("counts", "svd"):
        observed = run.space(name).observed
        for row in range(0, 200, 20):
            vector, seen = observe(run.contents, name, Branch(*observed.phrases[row]))
            assert seen == observed.counts[row]
            stored = observed.vectors[[row]]
            if name == "counts":  # the index has no arcs from a subject to its object
                kept = ["subject-of-object" not in key for key in run.space(name).contexts]
                lacks = stored.toarray()[0] * kept - vector
                # Arcs also find a phrase where its word is one of several conjuncts.
                assert 0 <= lacks.min() <= lacks.sum() <= 0.3 * vector.sum() * (not all(kept))
            elif "count__contexts" not in count:
                assert_allclose(vector, stored[0], atol=1e-4)


def test_any_phrase_that_occurs_has_an_observed_vector(best_run):
    observed = best_run.space().observed
    for row in range(5):
        vector, _ = observe(best_run.contents, None, Branch(*observed.phrases[row]))
        assert (observed.vectors @ vector).argmax() == row
    once = next(r for r in best_run.sketch("car", k=ALL, relation="AN") if r.count == 1)
    assert ("AN", once.collocate, "car") not in observed.rows
    assert np.linalg.norm(best_run.compose(f"{once.collocate} car", model="obs")) == pytest.approx(
        1
    )
    with pytest.raises(InputError, match="obs abstains"):
        best_run.compose("purple car", model="obs")


@pytest.mark.parametrize("word", ["food", "time", "good", "place", "service", "work", "know"])
def test_the_examples_of_a_sense_are_different_sentences(real_run, word):
    (sense,) = real_run.senses(word, 12, number=1)
    assert len({line.sentence for line in sense.examples}) == 12


def test_senses_take_a_merged_word_apart(build, cut_corpus, tmp_path):
    text = re.sub(r"(?m)^(\d+\t\w+\t)(car|soup)\t", r"\1carsoup\t", cut_corpus.read_text())
    (tmp_path / "c.conllu").write_text(text)
    run = build(tmp_path / "c.conllu", "train", svd__dimensions=20, reader__tokens=0, tasks=[])
    senses = run.senses("carsoup", ALL, number=2)
    forms = [Counter(x.in_context()[1].lower()[:3] for x in each.examples) for each in senses]
    assert {own.most_common(1)[0][0] for own in forms} == {"car", "sou"}
    assert sum(max(own.values()) for own in forms) > 0.9 * sum(each.count for each in senses)
    assert set(senses[0].substitutes).isdisjoint(senses[1].substitutes[:3])
