"""Corpora, runs and locks on a real S3 server."""

import json
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import assert_same_run, command, nothing_to_build, wait_until
from servers import S3_SECRET

import distcomp
from distcomp.core.errors import StorageError
from distcomp.store import lease, locks
from distcomp.store.location import Location

FEW_BLOCKS = ("--set", "blocks={bytes: 900000, tokens: 15000, cells: 200000}")


def test_best_in_s3_equals_the_local_run(s3, cut_corpus, cut_best_settings, cut_best_run, cli):
    s3.files.put_file(str(cut_corpus), f"{s3.url}/corpus/a b.conllu")
    run = f"{s3.url}/corpus/run"
    arguments = ("run", cut_best_settings, "--corpus", f"{s3.url}/corpus", "-o", run)
    done = subprocess.run(
        command(*arguments, "--workers", 2, "--performance-report"), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert_same_run(distcomp.open(run), cut_best_run)
    assert distcomp.open(run).sketch("car") == cut_best_run.sketch("car")
    assert nothing_to_build(cli(*arguments, "--dry-run"))
    assert cli("neighbours", run, "red car").returncode == 0
    stored = Location(run).files()
    assert {"report.html", "performance.html"} <= stored.keys() and ".lock" not in stored
    pages = [(Location(run) / n).read_bytes() for n in stored if n.endswith((".json", ".html"))]
    assert not any(S3_SECRET.encode() in page for page in [*pages, done.stderr.encode()])

    chunk = next(
        name for name in stored if name.startswith("artefacts/counts") and "/data/c" in name
    )
    (Location(run) / chunk).unlink()
    assert "damaged: counts (stage count)" in cli("verify", run).stdout
    only_add = ("--set", "models=add", "--set", "recommend=add")
    assert cli(*arguments, "--cluster", "inline", *only_add).returncode == 0
    assert cli("verify", run).returncode == 0
    assert json.loads(cli("gc", run, "--json").stdout)["artefacts"] > 0
    assert not any("/fit/" in name for name in Location(run).files())


def test_an_outage_is_an_error_and_never_damage(s3, cut_settings, cut_run, cli):
    arguments = ("run", cut_settings, "-o", f"{s3.url}/run", "--cluster", "inline", *FEW_BLOCKS)
    for requests in (0, 150):
        s3.link.requests_left = requests
        done = subprocess.run(command(*arguments), capture_output=True, text=True)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert "failed or cannot be reached" in done.stderr
    s3.link.requests_left = float("inf")
    done = cli(*arguments, "--until", "evaluate")
    assert done.returncode == 0 and "damage" not in done.stderr, done.stderr
    assert_same_run(distcomp.open(f"{s3.url}/run"), cut_run)


@pytest.mark.parametrize("medium", ["s3", "folder"])
def test_a_lease_is_kept_while_renewed_and_lapses_after(s3, tmp_path, monkeypatch, medium):
    monkeypatch.setattr(lease.Lease, "seconds", 3.0)
    place = Location(f"{s3.url if medium == 's3' else tmp_path}/lock")
    with monkeypatch.context() as patch:
        patch.setattr(lease, "this_machine", lambda: "0" * 32)
        first = locks.lock_at(place)
    assert first.acquire() and first.is_held()
    assert not locks.lock_at(place).acquire()
    with monkeypatch.context() as patch:
        patch.setattr(first, "_renew", lambda: True)  # out of touch
        second = locks.lock_at(place)
        assert second.acquire()
    wait_until(lambda: first._is_lost)
    with pytest.raises(StorageError, match="another distcomp took"):
        first.check()
    first.release()
    assert second.is_held()
    second.release()
    assert not second.is_held()


@pytest.mark.parametrize(("races", "is_taken"), [(2, True), (100, False)])
def test_a_write_that_races_is_tried_again(s3, monkeypatch, races, is_taken):
    from botocore.exceptions import ClientError

    lock, left = locks.lock_at(Location(f"{s3.url}/lock")), [None] * races
    call = lock._call

    def racing(method, **arguments):
        if method == "put_object" and left:
            reply = {"Error": {"Code": "ConditionalRequestConflict"}}
            raise StorageError(str(left.pop())) from ClientError(reply, "PutObject")
        return call(method, **arguments)

    monkeypatch.setattr(lock, "_call", racing)
    assert lock.acquire() == is_taken
    if is_taken:
        lock.release()


def test_mistakes_in_an_address(s3, cli, small_corpus):
    for output, message in [
        (f"{s3.url}-absent/run", "does not exist. Create it first"),
        ("s3://KEY:hunter2@bucket/run", "holds credentials"),
        ("ftp://host/run", "or be s3://BUCKET/NAME"),
    ]:
        done = cli("run", "--corpus", small_corpus, "-o", output, "--cluster", "inline")
        assert (done.returncode, message in done.stderr, "hunter2" in done.stderr) == (
            2,
            True,
            False,
        )


def test_no_credential_of_a_corpus_is_stored_or_shown(small_corpus, tmp_path, cli):
    handler = partial(SimpleHTTPRequestHandler, directory=small_corpus.parent)
    handler.func.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:hunter2@127.0.0.1:{server.server_port}/{small_corpus.name}?token=hunter2"
        arguments = ("-o", tmp_path, "--set", "models=add", "--cluster", "inline")
        done = [
            cli("run", "--corpus", url, *arguments),
            cli("run", "--corpus", url.replace("small", "absent"), *arguments),
            cli("run", *arguments),
            cli("status", tmp_path, "--json"),
            cli("submit", "--corpus", url, "-o", tmp_path, "--cluster", "slurm", "--dry-run"),
        ]
        server.shutdown()
    assert [each.returncode for each in done] == [0, 2, 2, 0, 2]
    assert "were not stored" in done[2].stderr
    assert not any("hunter2" in each.stdout + each.stderr for each in done)
    assert not any(b"hunter2" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
