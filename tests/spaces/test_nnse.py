import json

import numpy as np
import pytest
from helpers import artefacts
from numpy.testing import assert_allclose, assert_array_equal

from distcomp import InputError
from distcomp.core.arrays import unit
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.spaces import nnse as learning
from distcomp.spaces.dictionary import Dictionary, Statistics, revive
from distcomp.spaces.nnse import Nnse
from distcomp.store.dense import write_matrix
from distcomp.store.location import Location


def problem(atoms, dimensions, dtype=np.float32):
    """Atoms and rows that share a direction, as those of a PPMI space do."""
    rng = np.random.default_rng(atoms)
    rows, dictionary = (
        unit(rng.normal(0.3, size=(n, dimensions))).astype(dtype) for n in (200, atoms)
    )
    rows[0] = 0
    return rows, dictionary


def objectives(dictionary, rows):
    codes = dictionary.project(rows).astype(float)
    errors = unit(rows) - codes @ dictionary.atoms
    return (errors**2).sum(axis=1) / 2 + dictionary.strength * codes.sum(axis=1)


@pytest.mark.parametrize(("atoms", "dimensions"), [(30, 80), (200, 40)])
@pytest.mark.parametrize("strength", [0.015, 0.2])
def test_codes_are_optimal_and_match_spams(atoms, dimensions, strength):
    rows, dictionary = problem(atoms, dimensions)
    codes = Dictionary(dictionary, strength).project(rows).astype(float)
    slopes = (rows - codes @ dictionary) @ dictionary.T - strength
    assert codes.min() == 0 < codes.max()
    assert slopes.max() < 5e-6
    assert np.abs(slopes[codes > 0]).max() < 5e-6
    found = Dictionary(dictionary, strength)
    assert_allclose(found.encode(rows, 1e-6)[1], objectives(found, rows), atol=2e-6)
    pytest.importorskip("spams")
    assert_allclose(codes, Dictionary(dictionary, strength, "spams").project(rows), atol=1e-3)


def test_dead_atoms_are_revived():
    rows, atoms = problem(10, 20)
    rows, atoms[3] = np.abs(rows), -np.abs(atoms[3])
    found = Statistics.of(rows, Dictionary(atoms, 0.05))
    assert found.code_products[3, 3] == 0
    assert revive(atoms, atoms @ atoms.T, found.code_products, found.row_products, found.worst) == 1
    assert Dictionary(atoms, 0.05).project(rows)[:, 3].any()


@pytest.fixture
def learn(tmp_path):
    rng = np.random.default_rng(0)
    planted = unit(rng.normal(size=(40, 25)))
    rows = (rng.random((3_500, 40)) * (rng.random((3_500, 40)) < 0.1)) @ planted
    write_matrix(Location(str(tmp_path / "rows.npy")), 25, [rows[500:]])

    def run(name, cluster="inline", **settings):
        source, scratch = (Location(str(tmp_path / each)) for each in ("rows.npy", name))
        with Session(cluster, None, Progress()) as session:
            return learning.learn_dictionary(source, 40, Nnse(**settings), 0, scratch, session)[0]

    run.planted, run.held_out = planted, rows[:500].astype(np.float32)
    return run


@pytest.mark.parametrize("batch", [1_100, "all"])
@pytest.mark.slow
def test_an_overcomplete_dictionary_is_recovered_as_well_as_by_spams(learn, batch):
    ours = learn("ours", sparsity=0.1, batch=batch)
    assert np.linalg.norm(ours.atoms, axis=1).max() <= 1 + 1e-6
    assert np.mean((learn.planted @ ours.atoms.T).max(axis=1) > 0.98) >= 0.9
    pytest.importorskip("spams")
    peer = learn("spams", sparsity=0.1, solver="spams")
    assert objectives(ours, learn.held_out).mean() <= 1.01 * objectives(peer, learn.held_out).mean()


def test_rounds_resume_and_do_not_depend_on_the_workers(learn, client, monkeypatch):
    settings = {"density": 0.1, "rounds": 6, "batch": 2_500}
    whole, one_round, calls = learn("whole", client, **settings), learning._round, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return one_round(*arguments)

    monkeypatch.setattr(learning, "_round", interrupted)
    monkeypatch.setattr(learning, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        learn("broken", **settings)
    assert_allclose(learn("broken", **settings).atoms, whole.atoms, atol=1e-3)
    assert len(calls) == 7


@pytest.mark.parametrize("solver", ["builtin", "spams"])
def test_a_run_reaches_its_density_and_codes_phrases_with_the_words_dictionary(
    build, small_corpus, solver
):
    if solver == "spams":
        pytest.importorskip("spams")
    settings = {
        "dimensions": 60,
        "input_dimensions": 30,
        "density": 0.08,
        "rounds": 20,
        "solver": solver,
    }
    run = build(small_corpus, spaces=["nnse"], nnse=settings, models=["mul"])
    space, counts = run.space("nnse"), run.space("counts")
    assert np.mean(space.vectors > 0) == pytest.approx(0.08, rel=0.05)
    assert_allclose(space.project(counts.vectors), space.vectors, atol=1e-3)
    assert_allclose(space.project(counts.observed.vectors), space.observed.vectors, atol=1e-3)
    assert run.results().note.isna().all()
    assert {key for key, _ in space.neighbours("car", 5)} & {"truck", "van", "bus", "taxi"}


def test_imported_vectors_can_be_made_sparse(build, small_run, tmp_path):
    path = small_run.export("svd", "word2vec", tmp_path / "vectors")[0]
    run = build(vectors=path, spaces=["vectors", "nnse"], nnse={"sparsity": 0.1, "rounds": 5})
    info = json.loads((artefacts(run)["nnse/dictionary"] / "manifest.json").read_text())["info"]
    assert info["lambda"] == 0.1
    assert_array_equal(run.space("nnse").vectors >= 0, True)


def test_two_aims_are_refused(build, small_corpus):
    with pytest.raises(InputError, match="not both"):
        build(small_corpus, nnse={"sparsity": 0.1, "density": 0.1})
