"""One meaning gives one arc, in every label scheme."""

import numpy as np
import pytest
from helpers import arcs_of, random_sentences
from reference import Token, write_conllu

UNIVERSAL = {"N": "NOUN", "V": "VERB", "J": "ADJ", "R": "ADV", "P": "ADP", "X": "AUX", "W": "PRON"}


def sentence(text, universal=True):
    """Each word is lemma/tag/head/label."""
    fields = (word.split("/") for word in text.split())
    return [
        Token(lemma, lemma, UNIVERSAL.get(tag, "X") if universal else "_", tag, int(head), label)
        for lemma, tag, head, label in fields
    ]


PASSIVE = {"object(war, fight)", "subject(soldier, fight)", "subject-of-object(soldier, war)"}
LIVES = {"subject(man, live)", "in(town, live)"}
RED = {"adjective-modifier(red, car)"}
BUYS = {"object(car, buy)", "object(boat, buy)", "conjunct(boat, car)"}
BARKS = {"subject(dog, run)", "subject(dog, bark)", "conjunct(bark, run)"}
CASES = {
    "ud": {
        "war/N/3/nsubj:pass be/X/3/aux:pass fight/V/0/root by/P/5/case soldier/N/3/obl": PASSIVE,
        "man/N/2/nsubj live/V/0/root in/P/4/case town/N/2/obl": LIVES,
        "car/N/3/nsubj be/X/3/cop red/J/0/root": RED,
        "buy/V/0/root car/N/1/obj and/C/4/cc boat/N/2/conj": BUYS,
        "dog/N/2/nsubj run/V/0/root and/C/4/cc bark/V/2/conj": BARKS,
        "book/N/0/root that/W/4/obj she/W/4/nsubj write/V/1/acl:relcl": {"object(book, write)"},
        "book/N/0/root she/W/3/nsubj write/V/1/acl:relcl": {"object(book, write)"},
        "man/N/0/root who/W/3/nsubj run/V/1/acl:relcl": {"subject(man, run)"},
        "king/N/3/nmod:poss 's/C/1/case son/N/0/root": {"possessor(king, son)"},
    },
    "spacy": {
        "war/N/3/nsubjpass be/X/3/auxpass fight/V/0/ROOT by/P/3/agent soldier/N/4/pobj": PASSIVE,
        "man/N/2/nsubj live/V/0/ROOT in/P/2/prep town/N/3/pobj": LIVES,
        "car/N/2/nsubj be/X/0/ROOT red/J/2/acomp": RED,
        "buy/V/0/ROOT car/N/1/dobj and/C/2/cc boat/N/2/conj": BUYS,
        "man/N/0/ROOT who/W/3/nsubj run/V/1/relcl fast/R/3/advmod": {
            "subject(man, run)",
            "adverb-modifier(fast, run)",
        },
    },
    "wacky": {
        "war/NN/2/SBJ be/VBD/0/ROOT fight/VVN/2/VC by/IN/3/LGS soldier/NNS/4/PMOD": PASSIVE,
        "man/NN/2/SBJ have/VHZ/0/ROOT live/VVN/2/VC in/IN/3/ADV town/NN/4/PMOD": LIVES,
        "car/NN/2/SBJ be/VBZ/0/ROOT red/JJ/2/PRD": RED,
        "buy/VV/0/ROOT car/NNS/1/OBJ and/CC/2/COORD boat/NNS/3/CONJ": BUYS,
        "man/NN/0/ROOT who/WP/3/SBJ run/VVZ/1/NMOD": {"subject(man, run)"},
    },
    "tiger": {
        "war/NN/2/SB werden/VAFIN/0/ROOT von/APPR/5/SBP soldier/NN/3/NK fight/VVPP/2/OC": PASSIVE,
        "man/NN/2/SB live/VVFIN/0/ROOT in/APPR/2/MO town/NN/3/NK": LIVES,
        "car/NN/2/SB sein/VAFIN/0/ROOT red/ADJD/2/PD": RED,
        "war/NN/2/SB sein/VAFIN/0/ROOT fight/VVPP/2/PD": {"object(war, fight)"},
        "man/NN/2/SB sein/VAFIN/0/ROOT run/VVPP/2/OC": {"subject(man, run)"},
        "dog/NN/2/SB run/VVFIN/0/ROOT und/KON/2/CD bark/VVFIN/3/CJ": BARKS,
        "book/NN/0/ROOT das/PRELS/4/OA sie/PPER/4/SB write/VVFIN/1/RC": {"object(book, write)"},
    },
}
ARCS = {"count.contexts": "arcs", "vocabulary.min_count": 1, "tasks": []}


def named(run):
    return {f"{relation}({dependent}, {head})" for relation, dependent, head in arcs_of(run)}


@pytest.mark.parametrize(
    ("scheme", "text"), [(scheme, text) for scheme, cases in CASES.items() for text in cases]
)
def test_a_parse_is_normalised(build, tmp_path, scheme, text):
    universal = scheme in ("ud", "spacy")
    (tmp_path / "c").write_text(write_conllu([sentence(text, universal)]))
    stated = {"ingest.labels": "ud" if universal else scheme}
    stated |= {"ingest.tagset": "universal"} if universal else {}
    assert named(build(tmp_path / "c", "vocabulary", **ARCS, **stated)) == CASES[scheme][text]


def test_tags_alone_join_a_noun_to_the_word_before(build, tmp_path):
    (tmp_path / "c").write_text(write_conllu([sentence("red/J/0/_ toy/N/0/_ car/N/0/_ go/V/0/_")]))
    run = build(tmp_path / "c", "vocabulary", **ARCS)
    assert named(run) == {"adjective-modifier(red, toy)", "noun-modifier(toy, car)"}


def test_a_parse_full_of_cycles_gives_the_same_arcs_however_it_is_cut(build, tmp_path):
    random, sentences = np.random.default_rng(0), random_sentences(1, 400)
    labels = ["conj", "prep", "pobj", "relcl", "attr", "cop", "nsubj", "obj", "case", "amod"]
    sentences = [[t._replace(label=random.choice(labels)) for t in s] for s in sentences]
    for name, part in (("whole", sentences), ("a", sentences[:90]), ("b", sentences[90:])):
        (tmp_path / name).write_text(write_conllu(part))
    whole = arcs_of(build(tmp_path / "whole", "vocabulary", **ARCS))
    cut = build([tmp_path / "b", tmp_path / "a"], "vocabulary", "cut", blocks__bytes=9_000, **ARCS)
    assert len(whole) > 300
    assert arcs_of(cut) == whole
