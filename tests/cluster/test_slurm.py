"""A real single-node Slurm."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import assert_same_run, command, tokens_in, wait_until
from servers import running, slurm_jobs
from strangers import fetch

import distcomp
from distcomp.cluster import pools

WORKERS = ("--name", "distcomp-workers")


@pytest.fixture
def submit(slurm, cut_settings, cli):
    def call(folder, *more, settings=cut_settings):
        arguments = ("--cluster", slurm, "-o", folder, "--until", "evaluate", "--json", *more)
        done = cli("submit", settings, *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call


@pytest.fixture(autouse=True)
def _no_job_is_left(slurm):
    yield
    wait_until(lambda: not slurm_jobs(), 60)


def log_of(job):
    return Path(job["log"]).read_text() if Path(job["log"]).exists() else ""


def test_best_equals_the_local_run(submit, slurm, cut_best_run, cut_best_settings, tmp_path, cli):
    folder = tmp_path / "it's a $(touch x) 100%j; `run`"
    job = submit(folder, settings=cut_best_settings)
    assert job["id"] in slurm_jobs()
    again = cli("submit", cut_best_settings, "--cluster", slurm, "-o", folder)
    assert (again.returncode, slurm_jobs("--name", "distcomp")) == (2, [job["id"]])
    assert f"job {job['id']} is" in cli("status", folder).stdout
    shown = re.compile(r"dashboard: (http://127.0.0.1:\d+/(\w{32})/status)")
    link, secret = wait_until(lambda: shown.search(cli("status", folder).stdout)).groups()
    assert "Bokeh" in fetch(link)
    wait_until(lambda: not slurm_jobs(), 240)
    assert "4 models on rank" in log_of(job)
    assert_same_run(distcomp.open(folder), cut_best_run)
    assert f"job {job['id']} has ended" in cli("status", folder).stdout
    logs = [path.read_text() for path in (folder / "logs").glob("workers-*.log")]
    assert any(re.search(r"Registered to: +tls://127.0.0.1", log) for log in logs)
    assert not any(secret in log for log in (log_of(job), *logs))
    assert not any("dashboard at" in log for log in logs)  # a worker names each port that it keeps
    assert not any((slurm.parent / "keys").iterdir())
    assert not list(tmp_path.rglob("x"))


def test_cancelled_jobs(submit, cut_run, tmp_path):
    """A worker's job is replaced. The driver's takes its workers along, and can be sent again."""
    job = submit(tmp_path, "--workers", "1")
    wait_until(lambda: "now 1 worker" in log_of(job))
    subprocess.run(["scancel", *(first := slurm_jobs(*WORKERS))], check=True)
    wait_until(lambda: set(slurm_jobs(*WORKERS)) - set(first))
    subprocess.run(["scancel", job["id"]], check=True)
    wait_until(lambda: not slurm_jobs(), 60)
    submit(tmp_path, "--workers", "1")
    wait_until(lambda: not slurm_jobs(), 240)
    assert_same_run(distcomp.open(tmp_path), cut_run)


def test_the_driver_renews_itself_at_its_walltime(submit, tmp_path, cli):
    stalled = "cluster.workers.directives=[--begin=now+1hour]"
    short = ("--set", "cluster.driver.walltime=6s", "--set", "cluster.driver.renewals=1")
    job = submit(tmp_path, "--set", stalled, *short)
    wait_until(lambda: log_of(job).count("The run goes on") == 1)
    wait_until(lambda: not slurm_jobs("--name", "distcomp"))
    subprocess.run(["scancel", *WORKERS], check=True)
    assert log_of(job).count("The run goes on") == 1
    assert "driver.renewals are used up" in log_of(job)
    assert json.loads(cli("status", tmp_path, "--json").stdout)["job"]["id"] != job["id"]


def test_workers_are_replaced_at_their_walltime_and_given_back(slurm, tmp_path, monkeypatch):
    from distcomp.pipeline.progress import Progress
    from distcomp.pipeline.session import Session

    monkeypatch.setattr(pools, "LISTING_SECONDS", 1)
    profile = {"extends": slurm, "workers": {"walltime": "10s", "max": 1}, "idle": "1s"}
    with Session(profile, None, Progress(), tmp_path) as session:

        def job_of_worker(_):
            import time

            time.sleep(0.5)
            return os.environ["SLURM_JOB_ID"]

        assert len(set(session.map("waiting", job_of_worker, range(22)))) > 1
        wait_until(lambda: not slurm_jobs())


def test_gradient_models_go_to_their_own_pool(slurm, cut_settings, tmp_path, monkeypatch):
    (plugin := tmp_path / "plugin.py").write_text(
        "import os, distcomp\n"
        "from distcomp.composition.registry import model_class\n"
        "@distcomp.register('traced')\n"
        "class Traced(model_class('matrix')):\n"
        "    def learn(self, lesson):\n"
        "        self.facts_['job'] = os.environ['SLURM_JOB_NAME']\n"
        "        return super().learn(lesson)\n"
    )
    monkeypatch.setenv("DISTCOMP_PLUGINS", str(plugin))
    settings = ("--set", "models=[fadd, {name: traced, epochs: 1}]", "--set", "cluster.gpu.max=1")
    run = command("run", cut_settings, "-o", tmp_path / "run", "--cluster", slurm, *settings)
    with running([*run, "--workers", "1", "--until", "train"], tmp_path / "log") as driver:
        assert driver.wait(240) == 0, (tmp_path / "log").read_text()
    saved = [json.loads(path.read_text()) for path in tmp_path.rglob("model.json")]
    assert {each["facts"]["job"] for each in saved if each["name"] == "traced"} == {"distcomp-gpu"}


def test_jobs_that_cannot_start_are_explained(slurm, cut_settings, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(pools, "LISTING_SECONDS", 0.5)
    arguments = (cut_settings, "--cluster", slurm, "-o", tmp_path / "run")
    done = cli("submit", *arguments, "--set", "cluster.workers.queue=absent")
    assert done.returncode and "partition" in done.stderr.lower()
    assert not slurm_jobs()
    done = cli("run", *arguments, "--set", "cluster.python=/absent/python")
    assert done.returncode == 1
    assert "ended before they reached the scheduler" in done.stderr
    assert "/absent/python: No such file" in done.stderr


def test_the_example_files(slurm, cut_corpus, cut_settings, tmp_path, cli, monkeypatch):
    examples = Path(__file__).parents[2] / "deploy/slurm"
    profile = ("--cluster", examples / "profile.yaml", "--dry-run")
    assert "--gres=gpu:1" in cli("submit", cut_settings, "-o", tmp_path, *profile).stdout
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    job = ["sbatch", "-c1", "--mem=4G", examples / "one-node.sbatch", cut_settings, "-o", "run"]
    subprocess.run([*job, "--until", "ingest"], cwd=tmp_path, check=True)
    wait_until(lambda: not slurm_jobs())
    assert f"{tokens_in(cut_corpus):,} tokens" in next(tmp_path.glob("slurm-*.out")).read_text()
