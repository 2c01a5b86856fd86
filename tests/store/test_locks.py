"""One driver at a time works on a run, whatever the disk does with locks."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from distcomp.core.errors import InputError
from distcomp.store.lease import Lease
from distcomp.store.location import Location
from distcomp.store.locks import lock_at
from distcomp.store.run_folder import RunFolder

# With Lustre's `localflock`, a node's locks succeed and bind no other node.
ANOTHER_NODE = """
import fcntl, socket
fcntl.flock = lambda *arguments: None
socket.gethostname = lambda: "node-2"
"""
DRIVER = """
import sys
from distcomp.store.run_folder import RunFolder
with RunFolder(sys.argv[1]).locked():
    print("holding", flush=True)
    sys.stdin.read()
"""


@contextmanager
def driver(folder, prologue=""):
    arguments = [sys.executable, "-c", prologue + DRIVER, folder]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"holding\n"
            yield process
        finally:
            process.kill()


def is_refused(folder):
    try:
        with RunFolder(folder).locked():
            return False
    except InputError as error:
        assert "another distcomp is working" in str(error)
        return True


def test_a_driver_on_another_node_is_seen_though_locks_are_local(small_corpus, tmp_path, cli):
    with driver(tmp_path, ANOTHER_NODE):
        arguments = ("--corpus", small_corpus, "--cluster", "inline", "--until", "ingest")
        done = cli("run", "-o", tmp_path, *arguments)
    assert done.returncode == 2 and "another distcomp is working" in done.stderr


def test_a_paused_driver_keeps_its_lock_and_a_killed_one_frees_it(tmp_path, monkeypatch):
    with driver(tmp_path) as process:
        process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(Lease, "seconds", -1.0)  # so every lease is overdue
        assert is_refused(tmp_path)
        monkeypatch.undo()
    assert not is_refused(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_copy_of_a_locked_run_is_free(tmp_path):
    with driver(tmp_path / "run"):
        assert not is_refused(shutil.copytree(tmp_path / "run", tmp_path / "copy"))
        (tmp_path / "link").symlink_to(tmp_path / "run")
        assert is_refused(tmp_path / "link")


@pytest.mark.parametrize("rivals", [2, 8])
def test_of_many_rivals_exactly_one_gets_the_lock(tmp_path, rivals):
    with ThreadPoolExecutor(rivals) as threads:
        for _ in range(20):
            locks = [lock_at(Location(str(tmp_path / "lock"))) for _ in range(rivals)]
            taken = list(threads.map(Lease.acquire, locks))
            assert sum(taken) == 1
            locks[taken.index(True)].release()
