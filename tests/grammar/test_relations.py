"""Relations as filters on the arcs that a parse, or tags alone, give."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from reference import Token, phrases_of, read_conllu, write_conllu

from distcomp.corpus.formats.layout import ReadSettings
from distcomp.corpus.formats.reader import open_corpus
from distcomp.corpus.formats.scanner import scan_piece
from distcomp.grammar import schemes
from distcomp.grammar.arcs import find_arcs
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.particles import with_particles
from distcomp.grammar.relations import RelationFilters, find_phrases
from distcomp.pipeline.inspection import inspect

USUAL = [schemes.shipped_relations()[name] for name in schemes.DEFAULT_RELATIONS]


def read(path):
    with open_corpus(str(path), ReadSettings()) as (stream, layout):
        shard = with_particles(scan_piece(stream, layout, ReadSettings(), 0, 1 << 40).shard)
    grammar = schemes.shipped_tagsets(), schemes.shipped_schemes()
    return shard, Lexicon(shard.lexicon, schemes.annotate(shard.histograms(), *grammar))


def inspected(tmp_path, sentences, **settings):
    (tmp_path / "c.conllu").write_text(write_conllu(sentences))
    return inspect(None, {"corpus": str(tmp_path / "c.conllu"), **settings})


@pytest.fixture(scope="module")
def treebank(data):
    sentences = read_conllu((data / "corpora/en_ewt-ud-dev.conllu").read_text())
    return random.Random(0).sample(sentences, 400)


@pytest.mark.parametrize("name", ["en_ewt-ud-dev.conllu", "de_gsd-ud-dev.conllu", "pukwac.gz"])
def test_stated_and_inferred_arcs_are_the_same_alone_or_together(data, name):
    def inferred(arcs):
        return Counter(arc for arc in zip(*arcs[:4], strict=True) if arc[0] >= 0)

    shard, lexicon = read(data / "corpora" / name)
    filters = RelationFilters(shard, lexicon, USUAL)
    both = find_arcs(shard, lexicon, filters.wanted_labels)
    assert inferred(both) == inferred(find_arcs(shard, lexicon))
    masks = filters.phrases(both)
    phrases = [
        (relation, dependent, head)
        for relation in range(len(USUAL))
        for mask, dependent, head in zip(masks, both.dependents, both.heads, strict=True)
        if mask >> relation & 1
    ]
    assert phrases == list(zip(*find_phrases(shard, lexicon, USUAL), strict=True))
    # A phrase is no second arc beside the inferred one.
    assert (both.kinds[masks != 0] >= 0).mean() > 0.9


@pytest.mark.parametrize(
    ("label", "counts_as"),
    [
        ("compound:nn", "compound"),
        ("amod:att", "amod"),
        ("obj:lvc@x", "obj"),
        ("compound:prt", "compound:prt"),
        ("nsubj:pass:x", "nsubj:pass"),
        ("nsubj:outer", "nsubj:outer"),
        ("nmod:poss", "nmod:poss"),
    ],
)
def test_a_subtype_counts_as_its_label_unless_it_has_another_role(label, counts_as):
    assert schemes.shipped_schemes()["ud"].type_of(label) == counts_as


def test_subtypes_leave_the_phrases_as_they_are(treebank, tmp_path):
    subtypes = {"compound": "compound:nn", "amod": "amod:att", "obj": "obj:x", "nsubj": "nsubj:x"}
    relabelled = [[t._replace(label=subtypes.get(t.label, t.label)) for t in s] for s in treebank]
    expected = Counter(relation for s in treebank for relation, _, _ in phrases_of(s))
    assert inspected(tmp_path, relabelled)["relations"] == expected


def tags_alone(sentences):
    """In a language that nobody knows."""
    return [[Token(*[f"q{t.lemma}"] * 2, t.pos, "_", 0, "_") for t in s] for s in sentences]


def neighbours(sentences, first, second):
    return sum((a.pos, b.pos) == (first, second) for s in sentences for a, b in pairwise(s))


def test_tags_show_on_which_side_adjectives_stand(treebank, tmp_path):
    forwards = tags_alone(treebank)
    adjectives, compounds = (neighbours(forwards, pos, "NOUN") for pos in ("ADJ", "NOUN"))
    usual = inspected(tmp_path, forwards)
    assert (usual["language"], usual["relations"]["AN"]) == (None, adjectives)
    assert not any("head-first" in note for note in usual["notes"])

    backwards = [sentence[::-1] for sentence in forwards]
    # An adjective that follows no noun may still lead one.
    leading = sum(
        (before != "NOUN", pos, after) == (True, "ADJ", "NOUN")
        for tags in ([t.pos for t in s] for s in backwards)
        for before, pos, after in zip(["", *tags], tags, tags[1:], strict=False)
    )
    turned = inspected(tmp_path, backwards)
    assert turned["language"] is None
    assert (turned["relations"]["AN"], turned["relations"]["NN"]) == (
        adjectives + leading,
        compounds,
    )
    assert any("adjectives follow their noun" in note for note in turned["notes"])

    overruled = inspected(tmp_path, backwards, **{"relations.AN.typed": "dependent-first"})
    assert overruled["relations"]["AN"] == neighbours(backwards, "ADJ", "NOUN")
