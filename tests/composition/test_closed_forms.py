"""Fits against DISSECT's recorded outputs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from distcomp import make_model


@pytest.fixture
def pairs(oracle):
    def of(name):
        modifiers, heads = oracle[name].T
        return oracle["modifier_vectors"][modifiers], oracle["head_vectors"][heads]

    return of


def learner(name, expected):
    if name == "gcv":
        return {"ridge_grid": expected["gcv_grid"].tolist()}
    return {"ridge": 2 if name == "ridge2" else 0}


def test_multiplication(oracle, pairs):
    expected = oracle["composition"]["multiplicative"]["composed"]
    assert_allclose(make_model("mul").predict(*pairs("test_pairs")), expected, atol=1e-9)


def test_weighted_addition(oracle, pairs):
    expected = oracle["composition"]["weighted_additive_trained"]
    model = make_model("wadd").fit(*pairs("train_pairs"), oracle["train_phrase_vectors"])
    assert_allclose(model.parameters_["alpha"], expected["alpha"], atol=1e-9)
    assert_allclose(model.predict(*pairs("test_pairs")), expected["composed"], atol=1e-9)


@pytest.mark.parametrize("design", ["", "fullrank_"])
@pytest.mark.parametrize("solver", ["lstsq", "ridge2", "gcv"])
@pytest.mark.parametrize("intercept", ["intercept", "nointercept"])
def test_full_addition(oracle, pairs, design, solver, intercept):
    expected = oracle["composition"][f"full_additive_{design}{solver}_{intercept}"]
    (u, v), p = pairs("train_pairs"), oracle["train_phrase_vectors"]
    if design:
        u, p = oracle["fullrank_u"], oracle["fullrank_phrase_vectors"]
    model = make_model("fadd", intercept=intercept == "intercept", **learner(solver, expected))
    model.fit(u, v, p)
    for name in ("A", "B", "b"):
        assert_allclose(model.parameters_[name], expected[name], atol=1e-9)
    assert_allclose(model.predict(*pairs("test_pairs")), expected["composed"], atol=1e-9)


@pytest.mark.parametrize("ridge", [0, "gcv"])
def test_a_design_that_only_rounding_makes_full_rank_stays_stable(ridge):
    rng = np.random.default_rng(0)
    u, v = ((rng.normal(size=(200, 3)) @ rng.normal(size=(3, 12))).astype(np.float32) for _ in "uv")
    model = make_model("fadd", ridge=ridge).fit(u, v, u + v + rng.normal(size=u.shape))
    assert np.abs(model.parameters_["A"]).max() < 2


def test_dilation(oracle, pairs):
    expected = oracle["composition"]["dilation_trained"]
    model = make_model("dilation").fit(*pairs("train_pairs"), oracle["train_phrase_vectors"])
    assert_allclose(model.parameters_["stretch"], expected["lambda"], atol=1e-9)
    assert_allclose(model.predict(*pairs("test_pairs")), expected["composed"], atol=1e-9)


@pytest.mark.parametrize(
    "case",
    [
        "underdetermined",
        *(f"{s}_{i}intercept" for s in ("lstsq", "ridge2", "gcv") for i in ("", "no")),
    ],
)
def test_lexical_function(oracle, pairs, case):
    expected = oracle["composition"][f"lexical_function_{case}"]
    rows = np.ravel(expected.get("train_rows", np.arange(60)))
    (u, v), p = pairs("train_pairs"), oracle["train_phrase_vectors"]
    settings = learner(case.split("_")[0], expected)
    model = make_model("lexfunc", intercept="nointercept" not in case, **settings)
    model.fit(
        u[rows], v[rows], p[rows], words=oracle["train_pairs"][rows].astype(str), relation="AN"
    )
    composed = model.predict(*pairs("test_pairs"), words=oracle["test_pairs"].astype(str))
    assert_allclose(composed, expected["composed"], atol=1e-9)
