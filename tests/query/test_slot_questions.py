"""Substitutes, plausibility, and the neighbours that come first."""

import json

import numpy as np
import pytest
from helpers import arcs_of
from reference import Token, write_conllu

from distcomp import InputError
from distcomp.core.arcs import ARC_RELATIONS, arc_relation
from distcomp.core.phrase import Relation

EVENTS, WEAPONS = ["meeting", "party", "summit"], ["sword", "axe", "spear"]


@pytest.fixture
def two_senses(build, tmp_path):
    """`hold` takes both kinds of object, and is also a noun."""
    pairs = [(v, n) for v in ("hold", "convene", "host") for n in EVENTS]
    pairs += [(v, n) for v in ("hold", "wield", "carry") for n in WEAPONS]
    pairs += [("load", n) for n in ("hold", "deck", "cabin")]
    pairs.remove(("wield", "axe"))
    sentences = [
        [Token(v, v, "VERB", "_", 0, "root"), Token(n, n, "NOUN", "_", 1, "obj")] for v, n in pairs
    ]
    (tmp_path / "c").write_text(write_conllu(sentences * 40))
    return build(tmp_path / "c", "train", spaces="slots", models=None, tasks=[])


def test_the_object_chooses_the_sense(two_senses):
    def best(text, word):
        return {each.key for each in two_senses.substitutes(text, word, 2)}

    assert best("hold meeting", "hold") == {"convene", "host"}
    assert best("Hold sword", "hold") == {"wield", "carry"}
    assert best("load hold", "hold") == {"deck", "cabin"}
    unseen, odd, seen = two_senses.plausibility("wield axe", "wield party", "wield sword")
    assert [each.count for each in (unseen, odd, seen)] == [0, 0, 40]
    assert min(unseen.score, seen.score) > odd.score
    assert two_senses.contents.record.recommended.label == "context"


def test_a_relation_of_labels_finds_its_arcs():
    adverbial = Relation(dependent="adverb", head="verb", labels="advmod")
    assert ARC_RELATIONS[arc_relation(adverbial)] == "adverb-modifier"


def test_the_commands_give_what_python_does(cli, best_run):
    found = json.loads(
        cli("substitutes", best_run.path, "red cars", "--word", "cars", "--json").stdout
    )
    assert found == [each._asdict() for each in best_run.substitutes("red cars", "car")]
    assert "truck" in [each["key"] for each in found]
    texts = ["drive a car", "drive a violin"]
    natural, odd = json.loads(cli("plausibility", best_run.path, *texts, "--json").stdout)
    assert [natural, odd] == [each._asdict() for each in best_run.plausibility(texts)]
    assert natural["score"] > odd["score"]
    assert natural["count"] == arcs_of(best_run).count(("object", "car", "drive")) > 0


def test_misuse_is_explained(cli, best_run, small_run):
    for question in (("substitutes", "red car", "--word", "car"), ("plausibility", "red car")):
        done = cli(question[0], small_run.path, *question[1:])
        assert done.returncode == 2
        assert "--set spaces=svd,slots" in done.stderr
    with pytest.raises(InputError, match="not among the content words"):
        best_run.substitutes("red car", "dog")
    with pytest.raises(InputError, match="Use --space joint"):
        best_run.plausibility("red car", space="svd")
    with pytest.warns(UserWarning, match="no arc joins 'red' to 'car'"):
        best_run.substitutes("red car", "car", relation="any")
    with pytest.raises(InputError, match="no two words"):
        best_run.plausibility("car")


def test_neighbours_are_of_the_words_class_unless_all_are_asked_for(best_run):
    space = best_run.space()
    classes = dict(zip(space.words, space.vocabulary.parts_of_speech, strict=True))
    found = best_run.neighbours("drive", 20)
    assert {classes[key] for key, _ in found} == {"v"}
    assert found == [
        (key, pytest.approx(space.similarity("drive", key), abs=1e-5)) for key, _ in found
    ]
    assert best_run.neighbours("drive", 20, among="words") == space.neighbours("drive", 20)


def test_a_phrases_neighbours_reflect_both_its_words(best_run):
    def nearest_cosines(phrase, **options):
        keys = [key for key, _ in best_run.neighbours(phrase, 5, **options)]
        vectors = np.array(
            [best_run.compose(key, model="obs") for key in keys if key not in phrase]
        )
        return [max(vectors @ best_run.compose(word)) for word in phrase.split()]

    phrases = [
        f"{a} {n}" for a in ("red", "rusty", "ripe", "angry") for n in ("violin", "dog", "car")
    ]
    chosen = [min(nearest_cosines(phrase)) for phrase in phrases]
    plain = [min(nearest_cosines(phrase, among="all")) for phrase in phrases]
    assert np.mean(chosen) > np.mean(plain) + 0.1
    assert not {"red", "violin"} & {key for key, _ in best_run.neighbours("red violin", 20)}


def test_an_idioms_observed_neighbours_are_the_nearest(best_run):
    found = best_run.neighbours("red tape", model="obs")
    assert found == best_run.neighbours("red tape", model="obs", among="all")
