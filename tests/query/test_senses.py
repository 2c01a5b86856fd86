"""The vectors of a corpus's uses, the senses that they form, and the settings of evidence."""

import random
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import distcomp
from distcomp.composition.context.uses import UseVectors
from distcomp.composition.weights import ContextWeights
from distcomp.core.arrays import sum_by, unit
from distcomp.core.evidence_settings import IdiomSettings, SenseSettings, SketchSettings
from distcomp.index.uses import capitalised, lines, uses
from distcomp.query.evidence.corpus_uses import words_around
from distcomp.query.evidence.sense_clusters import sense_labels
from distcomp.query.patterns import Patterns


@pytest.fixture(scope="module")
def pages(real_run):
    patterns, words = Patterns(real_run.contents), real_run.space().vocabulary.keys
    drawn = random.Random(0).sample([word for word in words[:400] if word.isalpha()], 20)
    return {word: patterns.of_tree(word).page("random", 0, 50) for word in drawn}


def test_capitals_are_those_of_the_lines(real_run, pages):
    index = real_run.contents.index
    for page in pages.values():
        texts = [line.in_context() for line in lines(index, page)]
        has_capital, is_first = capitalised(index, page)
        assert has_capital.tolist() == [word[0].isupper() for _, word, _ in texts]
        assert is_first.tolist() == [not before for before, _, _ in texts]


def test_the_nearest_content_words_are_around_a_use(real_run, pages):
    for page in pages.values():
        sample = uses(real_run.contents.index, page)
        around = words_around(sample, 2)
        for use in range(len(page)):
            near = [each for each in sample.near.T.tolist() if each[0] == use and each[2] >= 0]
            nearest = sorted(near, key=lambda each: each[3])[:4]
            assert sorted(around.rows[around.owners == use]) == sorted(each[1] for each in nearest)


@pytest.mark.parametrize("count", [2, 3, 7, None])
def test_no_sense_mixes_two_common_classes(count):
    generator = np.random.default_rng(0)
    parts = UseVectors(*unit(generator.normal(size=(600, 8))).reshape(3, 200, 8))
    classes = generator.choice(2, 200, p=[0.7, 0.3])
    usual = np.zeros(parts.topics.shape[1], np.float32)
    labels = sense_labels(parts, classes, count, usual, ContextWeights(), SenseSettings())
    assert len(set(zip(labels, classes, strict=True))) == len(set(labels))
    assert count in (None, len(set(labels)))


def test_names_make_no_sense_of_a_plain_word(real_run):
    def initials(word):
        examples = (line for sense in real_run.senses(word, 10**6) for line in sense.examples)
        return Counter(line.in_context()[1][0] for line in examples)

    assert any(line.in_context()[1][0] == "N" for line in real_run.concordance("new", 10**6))
    assert initials("new").keys() == {"n"}
    assert initials("iraq")["I"] > 0


def test_sums_of_owners_with_few_and_with_many_rows():
    generator = np.random.default_rng(0)
    owners, rows = generator.geometric(0.3, 500), generator.normal(size=(500, 3))
    expected = [rows[owners == owner].sum(axis=0) for owner in range(40)]
    assert_allclose(sum_by(owners, rows, 40), expected, atol=1e-12)


def test_settings_change_answers_and_rebuild_nothing(build, data, tmp_path):
    corpus = data / "corpora/en_ewt-ud-dev.conllu"
    quick = {"reader__tokens": 0, "svd__dimensions": 20, "tasks": [], "models": ["add"]}
    before = build(corpus, "train", "run", **quick)
    groups = len({(row.relation, row.role, row.group) for row in before.sketch("food")})
    changes = {"senses__sample": 7, "idioms__unseen": 2, "sketch__alike": 1}
    after = build(corpus, "train", "run", **quick, **changes)
    old, new = before.contents.record.artefacts, after.contents.record.artefacts
    assert [name for name in new if new[name] != old[name]] == ["report"]
    assert sum(sense.count for sense in after.senses("food")) <= 7
    assert len({(row.relation, row.role, row.group) for row in after.sketch("food")}) > groups

    after.bundle(tmp_path / "run.zip")
    bundled = distcomp.open(tmp_path / "run.zip").contents
    assert bundled.settings_of("idioms", IdiomSettings).unseen == 2
    assert bundled.settings_of("sketch", SketchSettings).alike == 1


def test_a_run_that_names_no_settings_has_those_of_its_release(real_run):
    contents = distcomp.open(real_run.path).contents
    del contents.record.settings["senses"]
    settings = contents.settings_of("senses", SenseSettings)
    assert (settings.clusters, settings.same, settings.smallest_share) == (10, 0.5, 0.04)


@pytest.mark.parametrize(("pos", "letter"), [("noun", "n"), ("verb", "v")])
def test_a_class_can_be_picked(real_run, cli, pos, letter):
    senses = real_run.senses("work", pos=pos)
    assert {sense.part_of_speech for sense in senses} == {pos}
    assert 0 < sum(sense.count for sense in senses) <= real_run.concordance("=work", pos=pos).total

    vocabulary = real_run.space().vocabulary
    classes = dict(zip(vocabulary.keys, vocabulary.parts_of_speech, strict=True))
    assert {classes[key] for key, _ in real_run.neighbours("work", pos=pos)} == {letter}
    done = cli("neighbours", real_run.path, "good food", "--pos", pos)
    assert done.returncode == 2 and "only for one word" in done.stderr
