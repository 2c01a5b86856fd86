import json

import numpy as np
import pytest


def weights_of(explanation, column):
    place = explanation.columns.index(column)
    return {each.number: each.weights[place] for each in explanation.dimensions}


def test_a_word_has_its_strongest_dimensions(demo_run):
    found, vector = demo_run.explain("Violins", 2), demo_run.space("nnse")["violin"]
    assert list(found.strongest) == np.argsort(-vector)[:2].tolist()
    assert found.dimensions[0].weights == pytest.approx([vector.max() / np.linalg.norm(vector)])
    assert {"cello", "piano", "guitar", "flute"} & set(found.dimensions[0].words)
    assert found.changes() == {}


def test_composing_adds_and_removes(demo_run):
    found = demo_run.explain("purple cars", model="add")
    assert found.columns == ["purple", "car", "composed"]
    words = {each.number: set(each.words) for each in found.dimensions}
    assert {"blue", "green", "yellow"} & words[found.added[0]]
    assert {"truck", "van", "bus", "jeep"} & words[found.removed[0]]
    head, composed = weights_of(found, "car"), weights_of(found, "composed")
    assert all(composed[n] > head[n] for n in found.added)
    assert all(composed[n] < head[n] for n in found.removed)


def test_an_idiom_shows_what_composing_missed(cli, demo_run):
    found = json.loads(cli("explain", demo_run.path, "red tape", "--json").stdout)
    words = {each["number"]: set(each["words"]) for each in found["dimensions"]}
    assert found["columns"][-1] == "observed"
    assert {"bureaucracy", "regulation", "permit", "ministry"} & words[found["missed"][0]]
    assert "Observed, but hardly composed: " in cli("explain", demo_run.path, "red tape").stdout


def test_a_run_without_nnse_is_told_how_to_add_it(cli, small_run):
    done = cli("explain", small_run.path, "car")
    assert done.returncode == 2
    assert "--set spaces=svd,nnse" in done.stderr
