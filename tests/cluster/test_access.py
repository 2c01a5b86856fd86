"""Other users of a machine get nothing from a command's ports, files or command lines."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import yaml
from helpers import command, wait_until
from servers import HubProxy, free_port, running
from strangers import fetch, listening, served_to_a_stranger

from distcomp.cluster import kubernetes
from distcomp.cluster.profile import load_profile
from distcomp.cluster.tls import write_certificate
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session

LINK = re.compile(r"dashboard(?: is at|:) (http\S+)")
# This runs a command as it is, but waits for a line of input once its cluster has started. It also
# has `inspect` take a small corpus for one that needs workers.
HELD = """
import sys
from distcomp.cli.main import main
from distcomp.pipeline import inspection, session

def held(self, start=session.Session.client.func):
    client = start(self)
    if client:
        print("held", flush=True)
        sys.stdin.readline()
    return client

session.Session.client.func = held
inspection.INLINE = None
main()
"""


@contextmanager
def held(*arguments, stderr=subprocess.PIPE):
    line = [sys.executable, "-c", HELD, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen(line, text=True, **pipes) as process:
        try:
            assert "held\n" in process.stdout, process.communicate()
            yield process
            said = process.communicate("\n", timeout=240)[1]
            assert process.returncode == 0, said
        finally:
            process.kill()


def secret_of(link):
    secret = urlsplit(link).path.split("/")[1]
    assert len(secret) >= 32
    return secret


@pytest.mark.parametrize("name", ["run", "inspect", "parse"])
def test_no_port_of_a_command_serves_a_stranger(name, cut_corpus, tmp_path, request):
    (tmp_path / "text.txt").write_text("The dog chased a red car.\n")
    arguments = {
        "run": ["--corpus", cut_corpus, "-o", tmp_path / "run", "--until", "ingest"],
        "inspect": [cut_corpus],
        "parse": [tmp_path / "text.txt", "-o", tmp_path / "parsed"],
    }
    if name == "parse":
        arguments[name] += ["--model", request.getfixturevalue("spacy_model")]
    with held(name, *arguments[name], "--workers", 1) as process:
        addresses = listening(process.pid)
        assert served_to_a_stranger([port for _, port in addresses]) == []
        # The scheduler, its dashboard, a nanny and a worker.
        assert [host for host, _ in addresses] == ["127.0.0.1"] * 4
        link = next(filter(None, map(LINK.search, process.stderr)))[1]
        assert "Bokeh" in fetch(link)


def test_the_explorer_serves_no_stranger(cut_run):
    line = command("explore", cut_run.path, "--port", 0)
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert listening(process.pid) == [("127.0.0.1", urlsplit(url).port)]
            assert served_to_a_stranger([urlsplit(url).port]) == []
            assert "Neighbours" in fetch(url)
        finally:
            process.terminate()


def test_only_the_owner_learns_the_link(cut_corpus, tmp_path, cli):
    folder, keys, log = tmp_path / "run", tmp_path / "keys", tmp_path / "job.log"
    log.touch()
    log.chmod(0o644)
    arguments = ["--corpus", cut_corpus, "-o", folder, "--until", "ingest", "--workers", 1]
    arguments += ["--performance-report", "--set", f"cluster.keys={keys}"]
    with log.open("a") as file, held("run", *arguments, stderr=file) as process:
        link = LINK.search(cli("status", folder).stdout)[1]
        assert json.loads(cli("status", folder, "--json").stdout)["dashboard"] == link
        assert "Bokeh" in fetch(link)
        secret = secret_of(link)
        assert secret not in (folder / "progress.json").read_text()
        for options in ([], ["--json"]):
            with log.open("a") as shared_file, redirect_stdout(shared_file):
                assert "left out" in cli("status", folder, *options).stderr
        assert "running for" in log.read_text() and '"dashboard": null' in log.read_text()
        for child in psutil.Process(process.pid).children(recursive=True):
            assert secret not in " ".join(child.cmdline())
        (saved,) = keys.iterdir()
        assert saved.stat().st_mode & 0o077 == 0
        saved.rename(tmp_path / "unseen")  # as it is to another user
        assert "shown only to the user" in cli("status", folder).stdout
        (tmp_path / "unseen").rename(saved)
    assert "`distcomp status` gives the dashboard's address" in log.read_text()
    assert (folder / "performance.html").exists() and not any(keys.iterdir())
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []


def test_the_dashboard_works_in_a_browser_and_behind_a_hub(browser, capsys, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/me/")
    with Session("local", 1, Progress()) as session, browser.new_page() as page:
        session.map("adding", abs, range(5))
        said = capsys.readouterr().err
        link, on_hub = LINK.search(said)[1], re.search(r"JupyterHub, it is at (\S+)", said)[1]
        refused, referrers = [], set()
        page.on("response", lambda reply: reply.status < 400 or refused.append(reply.url))
        page.on("request", lambda request: referrers.add(request.headers.get("referer", "")))
        with HubProxy(urlsplit(link).port) as hub:
            for address in (link, link.removesuffix("/status"), hub.url + on_hub):
                page.goto(address)
                page.wait_for_selector("canvas")  # the plots come through a websocket
                page.click(".navbar a:text-is('Workers')")
                page.wait_for_selector("text=tls://127.0.0.1")
        assert (refused, referrers) == ([], {""})


def test_the_link_of_a_batch_cluster_leads_to_where_it_listens(tmp_path, capsys):
    """The scheduler listens for workers at one address, and serves the dashboard at another."""
    profile = {"extends": "pbs", "host": "127.0.0.2", "keys": str(tmp_path)}
    with Session(profile, None, Progress(), tmp_path) as session:
        session.start()
        link = LINK.search(capsys.readouterr().err)[1]
        assert urlsplit(link).hostname == "127.0.0.1" and "Bokeh" in fetch(link)
        assert served_to_a_stranger([urlsplit(link).port]) == []


def commands_of(deployment, keys, cli):
    """Return the words that start a scheduler and a worker there, with the keys in `keys`."""
    if deployment == "manual":
        arguments = shlex.split(cli("certificate", keys).stdout.splitlines()[1])
        return ["dask", "scheduler", *arguments], ["dask", "worker", "tls://HEAD:8786", *arguments]
    write_certificate(keys)
    if deployment == "compose":
        compose = yaml.safe_load((Path(__file__).parents[2] / "deploy/compose.yaml").read_text())
        lines = [compose["services"][role]["command"].split() for role in ("scheduler", "worker")]
    else:
        job = kubernetes.manifests(load_profile("kubernetes")[0], "job", [], {}, {})[0]
        pods = job["spec"]["cluster"]["spec"]
        lines = [pods[role]["spec"]["containers"][0]["command"] for role in ("scheduler", "worker")]
    folder = re.compile(r"^/.*(?=/\w+\.pem$)")
    return [[folder.sub(str(keys), word) for word in line] for line in lines]


@pytest.mark.parametrize("deployment", ["manual", "compose", "kubernetes"])
def test_a_deployed_scheduler_and_worker_serve_no_stranger(deployment, tmp_path, cli, capsys):
    scheduler, worker = commands_of(deployment, tmp_path / "keys", cli)
    port, log = free_port(), tmp_path / "log"
    worker[2] = address = f"tls://127.0.0.1:{port}"
    scheduler += ["--port", port, "--dashboard-address", "127.0.0.1:0"]
    profile = {"kind": "scheduler", "address": address, "certificates": str(tmp_path / "keys")}
    with ExitStack() as stack:
        processes = [
            stack.enter_context(running([sys.executable, "-m", *line, "--host", "127.0.0.1"], log))
            for line in (scheduler, worker)
        ]
        wait_until(lambda: "Registered to" in log.read_text())
        ports = [port for process in processes for _, port in listening(process.pid)]
        assert served_to_a_stranger(ports) == []
        assert len(ports) == 4
        with Session(profile, None, Progress()) as session:
            assert session.map("adding", abs, [-1]) == [1]
        link = LINK.search(capsys.readouterr().err)[1]
        assert "Bokeh" in fetch(link)
    assert secret_of(link) not in log.read_text()
