"""Each fault ends in the right result, or in a clear error after which the same command finishes.

Cancelled jobs are in test_slurm.py, and outages in test_s3.py.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import dask
import psutil
import pytest
from helpers import artefacts, assert_same_run, command, wait_until
from servers import program

import distcomp
from distcomp.cluster import connect
from distcomp.corpus.formats import scanner
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.store.artefact import Artefact
from distcomp.store.integrity import fault_of
from distcomp.store.location import Location


@pytest.fixture
def arguments(cut_settings, tmp_path):
    return ("run", cut_settings, "-o", tmp_path / "run", "--until", "evaluate")


@pytest.fixture
def finish(arguments, cut_run, cli):
    def call():
        done = cli(*arguments, "--cluster", "inline")
        assert done.returncode == 0, done.stderr
        assert_same_run(distcomp.open(arguments[3]), cut_run)
        assert cli("verify", arguments[3]).returncode == 0
        return done

    return call


@pytest.fixture
def driver(arguments):
    process = subprocess.Popen(
        command(*arguments, "--workers", 2),
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )

    def at(*stages):
        with suppress(FileNotFoundError):
            progress = json.loads((arguments[3] / "progress.json").read_text())
            return progress["stage"] in stages and progress["total"]

    process.reach = lambda *stages: wait_until(lambda: at(*stages))
    yield process
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def workers_of(driver):
    return [
        worker for child in psutil.Process(driver.pid).children() for worker in child.children()
    ]


def test_killed_workers_are_replaced(driver, arguments, cut_run):
    for stages in (["ingest"], ["count", "weight", "reduce"]):
        driver.reach(*stages)
        workers_of(driver)[0].kill()
    assert "Traceback" not in driver.communicate(timeout=240)[1]
    assert driver.returncode == 0
    assert_same_run(distcomp.open(arguments[3]), cut_run)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_driver_leaves_no_worker_and_no_lock(driver, finish, number):
    driver.reach("vocabulary", "count")
    workers = workers_of(driver)
    assert len(workers) == 2
    (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)  # as a terminal does
    said = driver.communicate(timeout=60)[1]
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    if number == signal.SIGKILL:
        assert driver.returncode == -number
    else:
        assert driver.returncode == 128 + number
        assert "Finished work is kept" in said and "Traceback" not in said
    assert "[up to date]" in finish().stderr


def test_a_second_driver_is_refused_and_status_shows_the_first(driver, arguments, cut_run, cli):
    driver.reach("ingest")
    driver.send_signal(signal.SIGSTOP)
    for second in (cli(*arguments), cli("gc", arguments[3])):
        assert (second.returncode, "another distcomp" in second.stderr) == (2, True)
    status = cli("status", arguments[3]).stdout
    assert "with 2 workers" in status and "now reading: " in status and "dashboard: " in status
    driver.send_signal(signal.SIGCONT)
    assert driver.wait(240) == 0
    assert_same_run(distcomp.open(arguments[3]), cut_run)


def test_a_full_disk(arguments, finish, cli):
    mount, folder = program("mount", as_root=True), arguments[3]
    folder.mkdir()
    subprocess.run([mount, "-t", "tmpfs", "-o", "size=4k", "tmpfs", folder], check=True)
    try:
        for kilobytes in (round(8 * 1.5**step) for step in range(30)):  # full at many points
            done = cli(*arguments, "--cluster", "inline")
            if not done.returncode:
                break
            assert (done.returncode, "is full" in done.stderr) == (1, True), done.stderr
            subprocess.run([mount, "-o", f"remount,size={kilobytes}k", folder], check=True)
        assert kilobytes > 1_000
        finish()
    finally:
        subprocess.run([program("umount"), "--lazy", folder], check=True)


def flip(path, place=None):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 if place is None else place] ^= 4
    path.write_bytes(content)


def flip_in_footer(parquet, chance):
    """The footer is followed by its length and a mark, of four bytes each."""
    length = int.from_bytes(parquet.read_bytes()[-8:-4], "little")
    flip(parquet, -chance.randrange(9, min(400, 9 + length)))


@pytest.mark.parametrize("harm", [os.unlink, flip])
def test_a_run_rebuilds_a_damaged_input(arguments, cut_run, finish, harm):
    shutil.copytree(cut_run.path, arguments[3])
    found = artefacts(distcomp.open(arguments[3]))
    for name in ("ppmi", "counts/phrases", "rivals/svd/unbalanced"):
        shutil.rmtree(found[name])
    harm(next(found["counts"].glob("*/data/c/0")))
    harm(next(found["corpus/0"].glob("*/tokens.parquet")))
    harm(found["svd"] / "vectors.npy")
    assert "is missing or damaged" in finish().stderr


def test_verify_finds_damage_to_any_file(cut_run, tmp_path):
    shutil.copytree(cut_run.path, tmp_path / "run")
    store, chance = tmp_path / "run/artefacts", random.Random(0)
    examples = {
        (p.parts[len(store.parts)], p.name): p for p in store.glob("*/*/**/*") if p.is_file()
    }
    assert {".json", ".npy", ".parquet", ".safetensors"} <= {p.suffix for p in examples.values()}
    for (kind, name), path in examples.items():
        content, key = path.read_bytes(), path.parts[len(store.parts) + 1]
        assert not fault_of(Artefact(Location(str(store)), kind, key)), path
        harms = [lambda p: p.write_bytes(p.read_bytes()[: p.stat().st_size // 2])]
        harms += [os.unlink] * (name != "manifest.json")
        if name.endswith((".npy", ".safetensors")):
            harms += [lambda p: flip(p, chance.randrange(128, p.stat().st_size))] * 3
        if name.endswith(".parquet"):
            harms += [lambda p: flip_in_footer(p, chance)] * 10
        if name == "manifest.json":
            harms += [lambda p: p.write_text(p.read_text().replace('"version": ', '"version": 3'))]
        for harm in harms:
            harm(path)
            assert fault_of(Artefact(Location(str(store)), kind, key)), path
            path.write_bytes(content)


def test_a_rebuilt_basis_takes_its_vectors_along(arguments, cut_run, cli, finish):
    shutil.copytree(cut_run.path, folder := arguments[3])
    flip(artefacts(distcomp.open(folder))["svd/basis"] / "basis.safetensors.zst")
    done = cli("verify", folder, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, [each["name"] for each in found["damaged"]]) == (1, ["svd/basis"])
    assert {"svd", "svd/phrases"} <= set(found["also_rebuilt"]) and "ppmi" not in found[
        "also_rebuilt"
    ]
    assert "damaged" in cli(*arguments, "--dry-run").stdout
    assert "cells for words [up to date]" in finish().stderr


def test_lost_bookkeeping_needs_no_hand(arguments, cut_run, finish):
    shutil.copytree(cut_run.path, folder := arguments[3])
    shutil.rmtree(folder / "artefacts/basis")
    for name in ("distcomp-run.json", "artefacts/hashes.json"):
        (folder / name).write_text("")
    assert "whose source was lost" in finish().stderr


def test_a_corpus_file_that_changes_during_a_run(
    arguments, cut_corpus, finish, tmp_path, cli, monkeypatch
):
    whole = cut_corpus.read_bytes()
    (growing := tmp_path / "growing").write_bytes(whole[: whole.index(b"\n\n", 900_000)])
    scan = scanner.scan_piece

    def scan_and_grow(stream, layout, reading, start, stop):
        if start:
            growing.write_bytes(whole)
        return scan(stream, layout, reading, start, stop)

    with monkeypatch.context() as patch:
        patch.setattr(scanner, "scan_piece", scan_and_grow)
        done = cli(*arguments, "--corpus", growing, "--cluster", "inline")
    assert (done.returncode, "growing changed while it was being read" in done.stderr) == (2, True)
    assert cli(*arguments, "--corpus", growing, "--cluster", "inline").returncode == 0
    said = finish().stderr
    assert "[up to date]" in said
    # The same text under its first name again changes only the documents' field `file`.
    assert {line.split()[0] for line in said.splitlines() if " s]" in line} == {"documents"}


def test_a_scheduler_that_has_no_workers_or_goes_away(arguments, cli):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        there = (*arguments, "--cluster", cluster.scheduler_address)
        done = cli(*there, "--set", "cluster.patience=1s")
        assert (done.returncode, "has had no worker" in done.stderr) == (1, True)
        wait_until(lambda: not cluster.scheduler.tasks)
        threading.Thread(
            target=lambda: wait_until(lambda: cluster.scheduler.tasks) and cluster.close()
        ).start()
        done = cli(*there)
        assert (done.returncode, "the Dask scheduler has gone" in done.stderr) == (1, True)


@pytest.mark.parametrize("restart", ["works", "fails"])
def test_a_worker_is_replaced_while_dask_ml_computes(monkeypatch, restart):
    monkeypatch.setattr(connect, "RESTART_SECONDS", 5 if restart == "fails" else 600)
    with Session("local", 1, Progress()) as session, session.as_scheduler("asking"):
        first = dask.delayed(os.getpid)().compute()
        assert first != os.getpid()
        with dask.config.set(unpicklable=threading.Lock() if restart == "fails" else None):
            os.kill(first, signal.SIGKILL)
            wait_until(lambda: not session.client.nthreads())
            time.sleep(1)
        assert session.client.submit(os.getpid).result(timeout=60) != first


def test_a_task_outlives_the_only_worker_which_it_preferred(tmp_path):
    def die_once(mark):
        if not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    with Session("local", 1, Progress()) as session:
        session.start()
        preferring = {"workers": list(session.present), "allow_other_workers": True}
        task = session.submit("dying", die_once, tmp_path / "mark", **preferring)
        assert task.result(timeout=120) == "done"


def test_a_task_takes_its_cores_while_another_thread_imports():
    """As in the SVD. Listing the loaded libraries and loading one share a lock."""
    script = """
import importlib, threading
from distcomp.pipeline.session import _on_cores
importing = threading.Thread(target=importlib.import_module, args=["dask_ml.decomposition"])
importing.start()
while importing.is_alive():
    _on_cores(2, abs, 1)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
