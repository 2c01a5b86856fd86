"""Each step names all that it needs, so that any order which respects that gives the same run."""

import json
from contextlib import contextmanager

import pytest
from helpers import manifest_times
from numpy.testing import assert_allclose

import distcomp
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.runner import Request, look_ahead
from distcomp.pipeline.session import Session
from distcomp.pipeline.step_runner import StepRunner
from distcomp.store.artefact import MANIFEST, read_stamped, sealed
from distcomp.store.claims import Claim, read_claims
from distcomp.store.record import RunRecord
from distcomp.store.run_folder import STAGES, RunFolder


@pytest.fixture
def settings(cut_corpus, tmp_path):
    """Most kinds of step, with a task that needs the reader and a model that needs the arcs."""
    pairs = "the red cars,a blue truck,7\nthe red cars,play a violin,1\nplay guitars,old car,2\n"
    (tmp_path / "task.csv").write_text(pairs)
    chosen = {
        "corpus": str(cut_corpus),
        "spaces": ["svd", "joint"],
        "models": ["add", "fadd", "plf"],
        "tasks": ["rank", {"kind": "phrase-similarity", "path": str(tmp_path / "task.csv")}],
        "svd": {"dimensions": 5},
        "slots": {"epochs": 1, "dimensions": 8},
        "reader": {"tokens": 2_000},
    }
    (tmp_path / "settings.yaml").write_text(json.dumps(chosen))
    return tmp_path / "settings.yaml"


def all_needs(plan, step):
    direct = plan.needs(step)
    return set(direct).union(*(all_needs(plan, plan.steps[name]) for name in direct))


@contextmanager
def hidden(artefacts):
    folders = [each.folder.path for each in artefacts if each.folder.path.exists()]
    for folder in folders:
        folder.rename(folder.with_suffix(".hidden"))
    yield
    for folder in folders:
        folder.with_suffix(".hidden").rename(folder)


def test_each_step_is_built_from_what_it_needs_alone(settings, tmp_path):
    request = Request(settings, {}, RunFolder(tmp_path / "apart"))
    request.folder.begin({})
    *names, last = look_ahead(request).steps
    assert last == "report"
    for name in names:
        plan = look_ahead(request)  # anew, since a plan remembers what it has read
        step = plan.steps[name]
        allowed = {plan[n] for n in plan if plan.maker(n).name in {name, *all_needs(plan, step)}}
        with hidden(set(plan.values()) - allowed), Session("inline", None, Progress()) as session:
            if rest := step.build(plan, session):
                rest()
            step.check(plan)
            assert step.summary(plan)
        assert (plan.unfinished(step), plan.failures) == ([], {})

    built = manifest_times(tmp_path / "apart")
    apart, usual = (
        distcomp.run(settings, output=tmp_path / name, cluster="inline", until="evaluate")
        for name in ("apart", "usual")
    )
    assert manifest_times(apart.path) == built
    assert_allclose(apart.results().value, usual.results().value, atol=1e-4)


@pytest.mark.parametrize(
    "changes", [{}, {"count.contexts": "arcs"}, {"spaces": ["nnse", "svd", "slots", "joint"]}]
)
def test_a_step_needs_none_that_comes_later(settings, tmp_path, changes):
    plan = look_ahead(Request(settings, changes, RunFolder(tmp_path / "run")))
    order = list(plan.steps)
    for step in plan.steps.values():
        for name in plan.needs(step):
            assert order.index(name) < order.index(step.name)
            assert STAGES.index(plan.steps[name].stage) <= STAGES.index(step.stage)
    assert all_needs(plan, plan.steps["index"]) == {"tokens", "words"}
    assert all_needs(plan, plan.steps["reader"]) == {"tokens", "words", "phrases", "usage"}
    assert "reader" in plan.needs(plan.steps["training-sets"])


def test_counts_that_a_worker_read_have_their_recipes(build, client, tmp_path):
    (counts := tmp_path / "counts.sm").write_text("a x 2\nb y 3\na y 1\nc x 1\nc z 4\n")
    run = build(counts=counts, until="ingest", cluster=client)
    plan = look_ahead(Request(None, {}, RunFolder(run.path)))
    for name in ("counts", "phrases", "counts/phrases"):
        manifest = read_stamped(plan[name] / MANIFEST)
        assert manifest.items() >= plan[name].recipe.items()
        as_released = {key: manifest[key] for key in ("key", "files", "info")}
        (plan[name] / MANIFEST).write_json(sealed(as_released))
    assert build(counts=counts, until="reduce").space("svd").dimensions == 2


class Noting(RunStep):
    """Makes one empty artefact, and notes when it begins and ends."""

    stage = "train"

    def __init__(self, name, events, inputs=(), is_long=False):
        self.name, self._events, self._inputs, self._is_long = name, events, inputs, is_long

    def declare(self, plan):
        plan.add(self, self.name, "note", self.name, plan.among(*self._inputs))

    def build(self, plan, session):
        def finish():
            (claim,) = read_claims(plan.store).values()
            claimed = [name for name in plan if plan[name].name in claim["building"]]
            self._events.append(f"{self.name} ends, with {' and '.join(claimed)} claimed")
            plan[self.name].commit({})

        self._events.append(f"{self.name} begins")
        return finish if self._is_long else finish()

    def summary(self, plan):
        return [self.name]


def test_a_long_task_is_waited_for_only_by_a_step_that_needs_it(tmp_path):
    folder, events = RunFolder(tmp_path / "run"), []
    plan = Plan(None, folder.store(tmp_path / "cache"))
    Noting("long", events, is_long=True).declare(plan)
    Noting("other", events).declare(plan)
    Noting("later", events, inputs=["long"]).declare(plan)
    Noting("last", events, is_long=True).declare(plan)
    with folder.attempt(RunRecord()), Session("inline", None, Progress()) as session:
        claim = Claim(plan.store, folder, print)
        StepRunner(plan, session, folder, claim).run(plan.steps.values())
    assert events == [
        "long begins",
        "other begins",
        "other ends, with long and other claimed",
        "long ends, with long claimed",
        "later begins",
        "later ends, with later claimed",
        "last begins",
        "last ends, with last claimed",
    ]
