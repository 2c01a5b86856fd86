"""The trainer, training sets, grids and the scheduling of fits."""

import json
import time

import numpy as np
import pytest
import torch
from composition.toy_space import WORDS, P, U, V, fit, small
from helpers import artefacts, manifest_times, nothing_to_build
from numpy.testing import assert_allclose, assert_array_equal

import distcomp
from distcomp import InputError, make_model
from distcomp.composition import trainer
from distcomp.composition.optimisers import Adam, ConjugateGradient
from distcomp.counting import training_sets
from distcomp.pipeline.memory_scheduling import each_within_memory, most_memory
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session


def test_adam_equals_torchs():
    start, target = torch.arange(6.0).reshape(2, 3), torch.ones(2, 3)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    adam, reference = Adam({"w": start}, 0.1), torch.optim.Adam([theirs], 0.1)
    for _ in range(20):
        adam.step(lambda: ((ours - target) ** 4).sum(), {"w": ours}, {})
        reference.zero_grad()
        ((theirs - target) ** 4).sum().backward()
        reference.step()
    assert_allclose(ours.detach(), theirs.detach(), atol=1e-5)


def test_conjugate_gradient_solves_a_quadratic_in_as_many_steps_as_it_has_dimensions():
    scales = torch.tensor([1.0, 2, 4], dtype=torch.float64)
    x = torch.ones(3, dtype=torch.float64, requires_grad=True)
    ConjugateGradient(3).step(lambda: (scales * x**2).sum(), {"x": x}, {})
    assert x.abs().max() < 1e-9


@pytest.mark.parametrize("name", ["rect.bld", "tanh.dir", "wmask", "transweight"])
@pytest.mark.parametrize("loss", ["mse", "cosine"])
@pytest.mark.slow
def test_the_thesiss_recipe_learns(name, loss):
    curve = fit(small(name, optimizer="cg", init="sparse", loss=loss, epochs=25)).facts_["curve"]
    assert min(curve) < curve[0] / 3


def test_sparse_initialisation_gives_each_unit_thirty_weights():
    start = make_model("rect.bld", init="sparse", hidden=400).initial(50, np.random.default_rng(0))
    for matrix in (start["W1"], start["W2"]):
        assert set(np.count_nonzero(matrix, axis=1)) == {30}
        assert matrix[matrix != 0].std() == pytest.approx(1, abs=0.06)


def test_training_stops_early_and_keeps_the_best():
    noise = np.random.default_rng(0).normal(size=P.shape)
    model = make_model("rect.bld", hidden=300, learning_rate=0.01)
    model.fit(U[:100], V[:100], noise[:100], validation=(U[100:], V[100:], noise[100:]))
    curve = model.facts_["curve"]
    assert len(curve) < 60
    assert curve[-1] > min(curve)
    error = np.mean(np.sum((model.predict(U[100:], V[100:]) - noise[100:]) ** 2, axis=1))
    assert error == pytest.approx(min(curve) * model.scale**2, rel=1e-4)


def test_only_the_words_in_a_batch_move():
    table = torch.ones(5, 2)
    adam, rows = Adam({"t": table}, 0.1), torch.tensor([1, 3])
    leaf = table[rows].requires_grad_()
    adam.step(leaf.sum, {"t": leaf}, {"t": rows})
    assert adam.state["m/t"].any(dim=1).tolist() == [False, True, False, True, False]


@pytest.mark.parametrize("optimizer", ["adam", "cg"])
def test_a_resumed_fit_equals_an_unbroken_one(tmp_path, monkeypatch, optimizer):
    def run(**options):
        model = small("wmask", epochs=6, optimizer=optimizer)
        return model.fit(U, V, P, words=WORDS, **options).predict(U, V, words=WORDS)

    unbroken, run_epoch, epochs = run(), trainer.Trainer.run_epoch, []

    def interrupted(self):
        epochs.append(len(self.curve))
        if len(epochs) == 4:
            raise KeyboardInterrupt
        run_epoch(self)

    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer.Trainer, "run_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path / "state")
    assert_array_equal(run(checkpoint=tmp_path / "state"), unbroken)
    assert epochs == [1, 2, 3, 4, 4, 5, 6]


def test_the_memory_estimate():
    assert make_model("fulllex").memory_needed(1_000, 3_000, 3_000) == pytest.approx(48e9, rel=0.2)


def test_a_model_too_large_for_a_worker_is_refused_before_any_fit(build, small_corpus, tmp_path):
    with pytest.raises(
        InputError, match=r"(?s)transweight on .* needs about 46.+ GB.*fewer transforms"
    ):
        build(small_corpus, models=["wadd", {"name": "transweight", "transforms": 10**6}])
    assert not (tmp_path / "run/artefacts/fit").exists()


def test_fits_wait_for_memory(tmp_path):
    from distributed import Client

    def span(number):
        started = time.monotonic()
        (tmp_path / str(number)).touch()
        if number == 0:  # the small fit runs beside this one, or this never ends
            while not (tmp_path / "2").exists():
                assert time.monotonic() < started + 120
                time.sleep(0.01)
            time.sleep(0.2)  # in which the other large one must not start
        return started, time.monotonic()

    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "memory_limit": "8GB",
        "processes": False,
        "protocol": "tcp://",
    }
    with Client(
        **options, dashboard_address="127.0.0.1:0", host="127.0.0.1", set_as_default=False
    ) as client:
        needs, pools = [5e9, 5e9, 1e9], ["workers"] * 3
        with Session(client, None, Progress()) as session:
            spans = dict(each_within_memory(session, "x", span, range(3), needs, pools))
            assert most_memory(session, "workers") == 8e9
    assert spans[1][0] >= spans[0][1]
    assert spans[2][0] < spans[1][0]


def test_balancing_caps_then_fills_or_thins():
    words = np.array([(dependent, head) for head in (0, 1, 2) for dependent in range(10, 16)])
    rng = np.random.default_rng(0)
    assert np.bincount(words[training_sets.balance(words, 6, (1, 3), rng), 1]).tolist() == [2, 2, 2]
    assert np.bincount(words[training_sets.balance(words, 8, (1, 3), rng), 1]).tolist() == [4, 2, 2]
    assert len(training_sets.balance(words, 4, (1, 2), rng)) == 4


def test_every_kind_of_training_set(build, small_corpus, tmp_path, monkeypatch):
    (tmp_path / "ml2010.txt").write_text("p1 adjectivenouns 1 red car blue truck 7\n")
    monkeypatch.setenv("DISTCOMP_DATA", str(tmp_path))
    (tmp_path / "mine.csv").write_text(
        "phrase,split\nred car,train\nplay violin,Test\nplay guitar,dev\n"
    )
    sets = ["unbalanced", "balanced", "disjoint", str(tmp_path / "mine.csv")]
    run = build(small_corpus, training__sets=sets, training__size=900, models=["add", "wadd"])
    frames = {
        name: run.training_set(name) for name in ("unbalanced", "balanced", "disjoint", "mine")
    }
    for frame in frames.values():
        assert frame.query("dependent == 'red' and head == 'car'").empty
    assert len(frames["unbalanced"]) == len(frames["balanced"]) == 900
    assert frames["mine"].to_numpy().tolist() == [
        ["VO", "violin", "play", "test"],
        ["VO", "guitar", "play", "dev"],
    ]
    words = [{*part["dependent"], *part["head"]} for _, part in frames["disjoint"].groupby("split")]
    assert len(words) == 3
    assert sum(map(len, words)) == len(set().union(*words))
    assert set(run.results().training) == set(frames)


def test_a_grid_is_chosen_on_the_dev_split(build, small_corpus, capsys):
    models = [{"name": "fadd", "ridge": [1e9, 10, 1e7]}, {"name": "kintsch", "k": [1, 15]}]
    models.append({"name": "rect.bld", "hidden": 5, "epochs": 2, "learning_rate": [1e30, 0.01]})
    run = build(small_corpus, models=models, relations=["AN"])
    assert (run.model("fadd").ridge, run.model("rect.bld").learning_rate) == (10, 0.01)
    assert "chose learning_rate 0.01 (1 diverged)" in capsys.readouterr().err
    choice = json.loads(
        (artefacts(run)["fit/svd/unbalanced/kintsch/0/AN"] / "manifest.json").read_text()
    )
    dev = run.training_set().query("split == 'dev'")
    found = []
    for _, relation, dependent, head, _ in dev.itertuples():
        a, b = (
            run.compose(f"{dependent} {head}", model=m, relation=relation)
            for m in ("kintsch", "obs")
        )
        found.append(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    assert np.mean(found) == pytest.approx(
        max(p["dev_cosine"] for p in choice["info"]["grid"]), abs=1e-5
    )


def test_every_model_runs_in_every_space(build, small_corpus, client):
    quick = {"*": {"epochs": 1, "hidden": 10, "transforms": 2}}
    run = build(
        small_corpus,
        cluster=client,
        models="all",
        spaces=["svd", "nnse", "ppmi"],
        relations=["AN", "VO"],
        model_settings=quick,
        seeds=[0, 1],
        svd__dimensions=8,
        nnse={"input_dimensions": 8, "dimensions": 12, "rounds": 5},
    )
    rows = run.results().query("metric == 'cosine' and subset == 'all' and model != 'default'")
    assert rows.value.notna().all()
    models = rows.groupby("space").model.nunique().to_dict()
    assert models == {"svd": 35, "nnse": 35, "ppmi": 9}  # obs and tensor have no rank
    assert rows.query("space == 'svd'").groupby("model").seed.nunique()[
        ["fadd", "wmask"]
    ].tolist() == [1, 2]
    assert run.model("rae", "AN").facts_["examples"] > run.model("matrix", "AN").facts_["examples"]
    assert run.compose("red car", model="tensor").shape == (64,)


PLUGIN = """
import distcomp

@distcomp.register("scaled")
class Scaled(distcomp.GradientModel):
    '''Scale the head: p = u + Wv.'''

    def weights(self, d):
        return {"W": (d, d)}

    def forward(self, xp, w, u, v):
        return u + v @ w["W"].T

@distcomp.register("largest")
class Largest(distcomp.FixedModel):
    def compose(self, u, v):
        return (u + v + abs(u - v)) / 2
"""


def test_a_users_own_models(build, small_corpus, client, tmp_path, monkeypatch, cli):
    from distcomp.composition import registry

    monkeypatch.setattr(registry, "_models", dict(registry.registered()))
    (tmp_path / "mine.py").write_text(PLUGIN)
    monkeypatch.setenv("DISTCOMP_PLUGINS", str(tmp_path / "mine.py"))
    given = {
        "cluster": client,
        "models": ["scaled", "largest"],
        "model_settings__scaled__epochs": 2,
    }
    run = build(small_corpus, **given)
    assert set(run.results().model) == {"scaled", "largest", "default"}
    space = run.space()
    assert_allclose(
        run.compose("red car", model="largest"), np.maximum(space["red"], space["car"]), atol=1e-5
    )
    assert "u + Wv" in cli("models").stdout
    before = manifest_times(run.path)
    (tmp_path / "mine.py").write_text(PLUGIN + "# edited")
    registry._begun.clear()  # as a new command would
    assert len(manifest_times(build(small_corpus, **given).path)) > len(before)
    with pytest.raises(InputError, match="has a model called 'add'"):
        distcomp.register("add")(type("Mine", (distcomp.FixedModel,), {"__module__": "mine"}))


@pytest.mark.parametrize("name", ["matrix", "tanh.bld", "rect.bld"])
def test_divergence_is_noticed_whether_or_not_the_loss_is_bounded(name):
    with pytest.raises(distcomp.DistcompError, match=f"{name} diverged"):
        small(name, learning_rate=1_000).fit(U, V, U + V + 0.01 * P)


def test_a_diverged_point_is_not_fitted_again(build, small_corpus, cli):
    grid = {"name": "rect.bld", "hidden": 5, "epochs": 1, "learning_rate": [1e30, 0.01]}
    run = build(small_corpus, "evaluate", models=[grid], relations=["AN"])
    assert nothing_to_build(cli("run", "-o", run.path, "--dry-run", "--until", "evaluate"))


def test_a_broken_model_of_a_users_fails_alone(build, small_corpus, monkeypatch, tmp_path):
    from distcomp.composition import registry

    monkeypatch.setattr(registry, "_models", dict(registry.registered()))

    @distcomp.register("flat")
    class Flat(distcomp.FixedModel):
        def compose(self, u, v):
            return u.mean(axis=0)

    with pytest.raises(distcomp.DistcompError, match="flat gave shape"):
        build(small_corpus, models=["add", "flat"])
    assert set(distcomp.open(tmp_path / "run").results().model) == {"add", "default"}


def test_a_pattern_reaches_labels(build, small_corpus):
    run = build(
        small_corpus,
        "train",
        models=[{"name": "fadd", "label": "my1"}],
        model_settings={"my*": {"ridge": 7}},
    )
    assert run.model("my1").ridge == 7
