"""Each step names all that it needs, so that any order which respects that gives the same run."""

import json
import signal
import threading
from contextlib import contextmanager

import dask
import pytest
from helpers import manifest_times, wait_until
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import distcomp
from distcomp.core.errors import InputError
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
            step.build(plan, session)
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


class Doing(RunStep):
    """Does something, and then makes one empty artefact."""

    stage = "train"

    def __init__(self, name, action=lambda session: None, inputs=()):
        self.name, self._action, self._inputs = name, action, inputs

    def declare(self, plan):
        plan.add(self, self.name, "note", self.name, plan.among(*self._inputs))

    def build(self, plan, session):
        self._action(session)
        plan[self.name].commit({})

    def summary(self, plan):
        return [self.name]


@pytest.fixture
def plan(tmp_path):
    return Plan(None, RunFolder(tmp_path / "run").store(tmp_path / "cache"))


@pytest.fixture
def take(plan, client, tmp_path):
    def take_steps(*steps):
        folder = RunFolder(tmp_path / "run")
        for step in steps:
            step.declare(plan)
        progress = Progress(folder.progress)
        with folder.attempt(RunRecord()), Session(client, None, progress) as session:
            StepRunner(plan, session, folder, Claim(plan.store, folder, print)).run(steps)

    return take_steps


def test_a_step_waits_only_for_those_that_it_needs(plan, take, tmp_path):
    seen, long_has_begun = {}, threading.Event()

    def long(session):
        long_has_begun.set()
        wait_until(lambda: plan["other"].finished)

    def other(session):
        assert long_has_begun.wait(60)
        (claim,) = read_claims(plan.store).values()
        seen["claimed"] = [name for name in plan if plan[name].name in claim["building"]]
        seen["shown"] = len(json.loads((tmp_path / "run/progress.json").read_text())["steps"])

    def later(session):
        seen["missing"] = plan.unfinished()

    take(Doing("long", long), Doing("later", later, ["long"]), Doing("other", other))
    assert seen == {"claimed": ["long", "other"], "shown": 2, "missing": ["later"]}
    assert plan.unfinished() == []


def test_the_first_step_to_fail_in_the_plan_is_reported_and_later_ones_stop(plan, take, tmp_path):
    begun, released = tmp_path / "begun", tmp_path / "released"
    has_stopped = threading.Event()

    def endless(session):
        def task(_):
            begun.touch()
            while not released.exists():
                threading.Event().wait(0.05)

        try:
            session.map("waiting", task, [0])
        finally:
            has_stopped.set()

    def fails_soon(session):
        wait_until(begun.exists)
        raise InputError("the second")

    def fails_late(session):
        assert has_stopped.wait(60)
        raise InputError("the first")

    steps = [Doing("sound", lambda session: has_stopped.wait(60))]
    steps += [Doing("late", fails_late, ["sound"]), Doing("soon", fails_soon)]
    try:
        with pytest.raises(InputError, match="the first"):
            take(*steps, Doing("endless", endless), Doing("never", inputs=["sound"]))
    finally:
        released.touch()
    assert plan.unfinished() == ["late", "soon", "endless", "never"]


def test_ctrl_c_ends_a_wait_for_tasks_that_a_library_handed_out(take, client, tmp_path):
    begun, released = tmp_path / "begun", tmp_path / "released"
    callers_own = client.submit(abs, -7)

    def task():
        begun.touch()
        while not released.exists():
            threading.Event().wait(0.05)

    def computing(session):
        with session.as_scheduler("waiting"):
            dask.delayed(task)().compute()

    def interrupting(session):
        wait_until(begun.exists)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    last_resort = threading.Timer(60, released.touch)
    last_resort.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            take(Doing("computing", computing), Doing("interrupting", interrupting))
        assert not released.exists()
    finally:
        signal.signal(signal.SIGINT, before)
        last_resort.cancel()
        released.touch()
    assert callers_own.result() == 7


def test_steps_multiply_on_one_thread_and_the_caller_gets_its_own_back(take):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    seen = []
    with threadpool_limits(2, "blas"):
        before = threads()
        take(*(Doing(name, lambda session: seen.append(threads())) for name in "ab"))
        assert (seen, threads()) == ([{1}, {1}], before)
    assert 2 in before


def test_steps_side_by_side_give_the_results_of_steps_in_turn(settings, client, tmp_path):
    in_turn, side_by_side = (
        distcomp.run(settings, output=tmp_path / name, cluster=cluster, until="evaluate")
        for name, cluster in (("in-turn", "inline"), ("side-by-side", client))
    )
    assert_allclose(side_by_side.results().value, in_turn.results().value, atol=1e-4)
