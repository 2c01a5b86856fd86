import numpy as np
import pytest
from helpers import artefacts
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls
from scipy.sparse import csr_array
from sklearn.decomposition import NMF

import distcomp
from distcomp import InputError
from distcomp.core.arrays import unit
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.spaces import nmf, products
from distcomp.spaces.nmf import Nmf
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, write_block


def components(folder):
    return read_arrays(Location(f"{folder}/components.safetensors.zst"))["components"]


def error(x, h):
    return ((x - nmf.project(h, csr_array(x)).astype(float) @ h) ** 2).sum()


def uneven(rows, columns):
    """From an empty row to full ones, so that both kinds of product are used."""
    rng = np.random.default_rng(0)
    filled = rng.random((rows, columns)) < np.linspace(0, 1, rows)[:, None] ** 3
    return (rng.random((rows, columns)) * filled).astype(np.float32)


@pytest.fixture
def fit(tmp_path):
    def run(x, name="fit", cluster="inline", step=1_000, **settings):
        store, x = Location(str(tmp_path / name)), csr_array(x, dtype=np.float32)
        source = Artefact.derive(store, "weighted", 1, {}, [])
        blocks = [(first, min(first + step, x.shape[0])) for first in range(0, x.shape[0], step)]
        for span in blocks:
            write_block(BlockMatrix(source).place(span), x[slice(*span)])
        source.commit({"shape": x.shape, "blocks": blocks, "cells": x.nnz})
        into = Artefact.derive(store, "transform", 1, {"seed": 0}, [source])
        with Session(cluster, None, Progress()) as session:
            Nmf(**settings).fit(into, session)
        return components(into.folder)

    return run


@pytest.fixture(scope="module")
def run(small_corpus, tmp_path_factory):
    settings = {"spaces": ["nmf"], "nmf": {"dimensions": 20, "attempts": 2}, "tasks": ["rank"]}
    return distcomp.run(
        corpus=small_corpus,
        output=tmp_path_factory.mktemp("nmf") / "run",
        models=["add", "mul"],
        settings=settings,
        cluster="inline",
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("k", [2, 10, 20, 50])
@pytest.mark.slow
def test_the_error_is_no_worse_than_scikit_learns(run, fit, k):
    x, peer = run.space("ppmi").vectors.toarray(), NMF(k, random_state=0)
    theirs = ((x - peer.fit_transform(x).astype(float) @ peer.components_) ** 2).sum()
    # Where both find the same minimum, only rounding separates them.
    assert error(x, fit(x, dimensions=k)) <= theirs * (1 + 1e-7)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_projection_is_exact(scale):
    x = uneven(40, 2 * products._TILE + 7) * np.float32(scale)
    h = unit(np.random.default_rng(1).random((12, x.shape[1]), np.float32) ** 8)
    h[5] = 0
    exact = [nnls(h.T.astype(float), row)[0] for row in x.astype(float)]
    assert_allclose(nmf.project(h, csr_array(x)), exact, atol=1e-5 * scale)
    assert nmf.project(h, csr_array(x[:0])).shape == (0, 12)


@pytest.mark.parametrize(
    ("x", "k"),
    [
        ([[3]], 1),
        (np.eye(4), 4),
        (np.ones((6, 5)), 4),
        (np.diag([2e9, 0, 0, 0, 0]), 5),
        (np.kron(np.diag([1, 0, 2, 3]), np.ones((5, 3))), 8),
    ],
)
def test_tiny_and_rank_deficient_matrices_are_fitted_exactly(fit, x, k):
    x = np.array(x, float)
    h = fit(x, dimensions=k, attempts=3)
    assert h.shape == (k, x.shape[1])
    assert h.min() >= 0
    assert error(x, h) <= 1e-8 * (x**2).sum()
    assert not nmf.project(h, csr_array(x))[~x.any(axis=1)].any()


def test_what_cannot_be_factorised_is_refused(fit):
    with pytest.raises(InputError, match=r"nmf\.dimensions is 4"):
        fit(np.eye(3), dimensions=4)
    with pytest.raises(InputError, match="nothing to reduce"):
        fit(np.zeros((3, 3)), "empty")


def test_blocks_on_workers_give_what_one_task_gives(fit, client, monkeypatch):
    x, settings = uneven(90, 40), {"dimensions": 5, "rounds": 6, "attempts": 1, "step": 30}
    alone = fit(x, "alone", **settings)
    monkeypatch.setattr(nmf, "_ONE_TASK_CELLS", 0)
    inline = fit(x, "inline", **settings)
    assert_allclose(inline, alone, atol=1e-3)
    assert_array_equal(fit(x, "workers", client, **settings), inline)


@pytest.mark.parametrize(("cells", "repeated"), [(0, 1), (10_000, 3)])
def test_an_interrupted_fit_resumes(fit, monkeypatch, cells, repeated):
    monkeypatch.setattr(nmf, "_ONE_TASK_CELLS", cells)
    x, settings = uneven(90, 40), {"dimensions": 5, "rounds": 6, "attempts": 3, "step": 50}
    whole, improve, calls = fit(x, "whole", **settings), nmf._improve, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 9:
            raise KeyboardInterrupt
        improve(*arguments)

    monkeypatch.setattr(nmf, "_improve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fit(x, **settings)
    assert_array_equal(fit(x, **settings), whole)
    assert len(calls) == 18 + repeated


@pytest.mark.slow
def test_words_and_phrases_are_projected_on_ordered_unit_components(run):
    space, counts, h = run.space(), run.space("counts"), components(artefacts(run)["nmf/transform"])
    assert_allclose(np.linalg.norm(h, axis=1), 1, atol=1e-6)
    assert (np.diff(np.linalg.norm(space.vectors, axis=0)) < 0).all()
    assert_allclose(space.project(counts.vectors), space.vectors, atol=1e-5)
    assert_allclose(space.project(counts["car"]), space["car"], atol=1e-5)
    phrases = run.space("ppmi").observed.vectors[:20].toarray()
    assert_allclose(space.observed.vectors[:20], [nnls(h.T, p)[0] for p in phrases], atol=1e-5)


def test_a_run_is_queried_exported_bundled_and_reported(run, tmp_path):
    space = run.space("nmf")
    assert not space.signed
    assert run.results().note.isna().all()
    assert {key for key, _ in space.neighbours("car", 5)} & {"truck", "van", "bus", "taxi"}
    assert "nmf" in (run.path / "report.html").read_text()
    header = run.export("nmf", "word2vec", tmp_path / "vectors")[0].read_bytes().split(b"\n")[0]
    assert header.decode() == f"{len(space)} 20"
    run.bundle(tmp_path / "nmf.zip", models=["add", "mul"])
    bundled = distcomp.open(tmp_path / "nmf.zip")
    assert_array_equal(bundled.space().vectors, space.vectors)
    assert_allclose(*(each.compose("red car", model="mul") for each in (bundled, run)))
