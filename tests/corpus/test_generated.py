import gzip
from collections import Counter
from typing import NamedTuple

import pytest

from distcomp.corpus.generated import demo_examples, write_demo_corpus

RELATIONS = {"amod": "AN", "compound": "NN", "obj": "VO", "nsubj:pass": "VO", "nsubj": "SV"}


class Row(NamedTuple):
    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: str
    label: str
    enhanced: str
    misc: str


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "demo.conllu.gz"
    write_demo_corpus(path)
    return gzip.decompress(path.read_bytes()).decode()


@pytest.fixture(scope="module")
def sentences(text):
    return [
        [Row(*line.split("\t")) for line in block.split("\n") if not line.startswith("#")]
        for block in text.removesuffix("\n\n").split("\n\n")
    ]


@pytest.fixture(scope="module")
def words(sentences):
    return Counter(row.lemma for rows in sentences for row in rows)


@pytest.fixture(scope="module")
def phrases(sentences):
    counts = Counter()
    for rows in sentences:
        for row in rows:
            if relation := RELATIONS.get(row.label):
                pair = [row.lemma, rows[int(row.head) - 1].lemma]
                counts[relation, " ".join(pair[::-1] if relation == "VO" else pair)] += 1
    return counts


def test_bytes_depend_on_the_seed_and_not_on_the_name_or_time(tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        write_demo_corpus(tmp_path / name, 200, seed)
    first = (tmp_path / "first").read_bytes()
    assert first == (tmp_path / "again").read_bytes() != (tmp_path / "other").read_bytes()
    assert first[4:8] == bytes(4)  # gzip's time stamp


@pytest.mark.slow
def test_first_line_says_that_the_text_is_generated(text):
    assert text.startswith("# This text is generated")


def test_sentences_are_trees(sentences):
    assert len(sentences) == 40_000
    for rows in sentences[:3000]:
        heads = {int(row.id): int(row.head) for row in rows}
        assert list(heads) == list(range(1, len(rows) + 1))
        assert [(row.upos, row.label) for row in rows if row.head == "0"] == [("VERB", "root")]
        reached = {0}
        while children := {token for token, head in heads.items() if head in reached} - reached:
            reached |= children
        assert reached == {0, *heads}


def test_words_are_inflected(sentences):
    forms = {(row.lemma, row.xpos, row.form) for rows in sentences for row in rows}
    assert forms >= {
        ("bus", "NNS", "buses"),
        ("puppy", "NNS", "puppies"),
        ("thief", "NNS", "thieves"),
        ("wash", "VBZ", "washes"),
        ("fry", "VBD", "fried"),
        ("die", "VBD", "died"),
        ("drive", "VBD", "drove"),
        ("drive", "VBN", "driven"),
    }


def test_example_words_are_frequent(words):
    assert demo_examples().words[0] == "car"
    assert min(words[word] for word in demo_examples().words) >= 100


def test_unseen_phrases_are_absent_though_their_words_occur(words, phrases):
    assert demo_examples().unseen[0] == "purple car"
    for phrase in demo_examples().unseen:
        assert phrase not in {typed for _, typed in phrases}
        assert min(words[word] for word in phrase.split()) >= 100


def test_idioms_are_frequent_but_their_words_are_mostly_literal(words, phrases):
    assert len(demo_examples().idioms) == 5
    for relation, phrase in demo_examples().idioms:
        count = phrases[relation, phrase]
        assert count >= 100, phrase
        assert min(words[word] for word in phrase.split()) >= 4 * count, phrase


def test_every_relation_has_enough_phrases_to_train_on(phrases):
    frequent = Counter(relation for (relation, _), count in phrases.items() if count >= 10)
    assert min(frequent[relation] for relation in RELATIONS.values()) >= 300
