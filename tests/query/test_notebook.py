"""What users of gensim, pandas and scikit-learn expect."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from helpers import cells_of
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from distcomp import InputError, Run, Vectoriser


def test_reprs_are_short(best_run):
    space = best_run.space()
    shown = space, space.words, space.observed, space.slots, best_run.listing(["car"] * 999)
    assert max(len(repr(each)) for each in (*shown, best_run.model(), Vectoriser(best_run))) < 300
    assert repr(space["car"]).startswith("array([")


def test_slicing_and_labels(small_run):
    space, counts = small_run.space(), small_run.space("counts")
    assert space.words[:3] == list(space[:3]) == space.frequencies.index[:3].tolist()
    assert_array_equal(space[["car", "dog"]], [space["car"], space["dog"]])
    assert {key for key, _ in space[:20].neighbours(space["car"], 50)} == set(space.words[:20])
    assert_array_equal(space.frame().loc["car"], space["car"])
    expected = {c: n for (word, c), n in cells_of(small_run)[0].items() if word == "car"}
    assert small_run.contexts("cars", 999, space="counts").to_dict() == expected
    for frame in (counts.frame(["car"]), counts.frame()):
        assert frame.loc["car"].to_dict() == dict.fromkeys(counts.contexts, 0) | expected
    with pytest.raises(InputError, match="no contexts"):
        small_run.contexts("car", space="svd")


def test_analogies_are_gensims(small_run):
    space = small_run.space()
    peer = KeyedVectors(space.dimensions)
    peer.add_vectors(list(space), space.vectors)
    expected = peer.most_similar(["drive", "violin"], ["car"], topn=5)
    found = small_run.analogy("cars", "drive", "violin", 5)
    assert found == [(key, pytest.approx(cosine, abs=1e-5)) for key, cosine in expected]


def test_a_vector_is_a_query_only_in_its_own_space(small_run, demo_run):
    vector = small_run.compose("red car")
    added = small_run.neighbours("red car", 3, model="add", among="words")
    assert small_run.neighbours(2 * small_run.compose("red car", model="add"), 3) == added
    assert small_run.similarity(vector, "red car") == pytest.approx(1)
    assert isinstance(vector @ vector, np.floating)
    assert isinstance(vector.sum(), np.floating)
    svd, nnse = demo_run.space("svd"), demo_run.space("nnse")
    for foreign in (
        nnse["car"],
        pickle.loads(pickle.dumps(-nnse["car"])),
        svd["car"] + nnse["car"][: svd.dimensions],
    ):
        with pytest.raises(InputError, match=r"comes from (nnse|several spaces)"):
            demo_run.neighbours(foreign)
    assert svd.neighbours(np.asarray(nnse["car"][: svd.dimensions]))
    with pytest.raises(InputError, match="svd in another run"):
        demo_run.similarity("car", vector)


def test_a_run_goes_to_workers(small_run, client):
    expected = small_run.compose("red car")
    assert_array_equal(client.submit(Run.compose, small_run, "red car").result(), expected)
    (found,) = joblib.Parallel(2)([joblib.delayed(small_run.compose)("red car")])
    assert_array_equal(found, expected)


def test_the_vectoriser_in_a_pipeline(small_run):
    texts, labels = ["red car", "old truck", "violin", "old guitars"], [0, 0, 1, 1]
    pipeline = make_pipeline(Vectoriser(small_run), LogisticRegression()).fit(texts, labels)
    assert pickle.loads(pickle.dumps(pipeline)).predict(["vans", "piano"]).tolist() == [0, 1]
    plain = Vectoriser(small_run.path, model="add", normalise=False).set_output(transform="pandas")
    with pytest.raises(NotFittedError):
        clone(plain).transform(texts)
    found = plain.fit_transform(pd.DataFrame({"text": texts}, index=list("abcd")))
    assert_allclose(found.loc[list("abcd")], small_run.embed(texts, model="add"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "check",
    [
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_repr",
        "check_mixin_order",
        "check_valid_tag_types",
    ],
)
def test_scikit_learns_checks(small_run, check):
    """`check_estimator` leaves these out for an estimator of texts."""
    estimator_checks.check_estimator(vectoriser := Vectoriser(str(small_run.path)))
    getattr(estimator_checks, check)("Vectoriser", vectoriser)


def test_a_grid_is_a_table(build, small_corpus):
    models = [{"name": "fadd", "ridge": [0.1, 1e6]}]
    run = build(small_corpus, None, models=models, relations=["AN"], svd__dimensions=8, tasks=[])
    grid = run.grid()
    assert grid[["ridge", "chosen"]].to_numpy().tolist() == [[0.1, True], [1e6, False]]
    assert grid.dev_cosine[0] > grid.dev_cosine[1]
    assert "The grid of fadd" in (run.path / "report.html").read_text()
