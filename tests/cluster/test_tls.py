"""Workers on other hosts, which here are network namespaces."""

import subprocess
import sys
from contextlib import ExitStack

from helpers import assert_same_run, command, wait_until
from servers import running

import distcomp
from distcomp.cluster.tls import tls_arguments

STRANGER = """
import socket, ssl, sys
context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
with context.wrap_socket(socket.create_connection((sys.argv[1], 8786))) as connection:
    try:
        print(connection.recv(8))
    except OSError:
        print(b"")
"""


def test_a_run_over_tls_and_no_other(hosts, cut_settings, cut_run, tmp_path, cli):
    for name in ("ours", "theirs"):
        assert cli("certificate", tmp_path / name).returncode == 0
    assert (tmp_path / "ours/key.pem").stat().st_mode & 0o077 == 0
    (head, on_head), *workers = hosts
    dask, address = [sys.executable, "-m", "dask"], f"tls://{head}:8786"
    shared = [*tls_arguments(tmp_path / "ours"), "--dashboard-address", "127.0.0.1:0"]
    log = tmp_path / "scheduler.log"

    def run(cluster, certificates="", name="run"):
        settings = ("--set", f"cluster.certificates={certificates}", "--until", "evaluate")
        arguments = ("run", cut_settings, "-o", tmp_path / name, "--cluster", cluster, *settings)
        return [*on_head, *command(*arguments)]

    with ExitStack() as stack:
        stack.enter_context(running([*on_head, *dask, "scheduler", "--host", head, *shared], log))
        for host, there in workers:
            worker = [*there, *dask, "worker", address, "--host", host, "--nthreads", 1, *shared]
            stack.enter_context(running(worker, tmp_path / "workers.log"))
        wait_until(lambda: all(f"stream, tls://{host}:" in log.read_text() for host, _ in workers))
        strangers = {
            "needs a certificate": run(address, name="a"),
            "do not share a certificate": run(address, tmp_path / "theirs", "b"),
            "no Dask scheduler answers": run(f"tcp://{head}:8786", name="c"),
        }
        started = [
            subprocess.Popen(c, stderr=subprocess.PIPE, text=True) for c in strangers.values()
        ]
        for message, process in zip(strangers, started, strict=True):
            assert message in process.communicate()[1]
            assert process.returncode == 2
        # This one checks nothing itself, so it is the scheduler that refuses.
        greeting = subprocess.check_output([*on_head, sys.executable, "-c", STRANGER, head])
        assert greeting == b"b''\n"
        assert "Receive client connection" not in log.read_text()
        done = subprocess.run(
            run(f"{head}:8786", tmp_path / "ours"), capture_output=True, text=True
        )
    assert done.returncode == 0 and "2 workers" in done.stderr, done.stderr
    assert_same_run(distcomp.open(tmp_path / "run"), cut_run)
