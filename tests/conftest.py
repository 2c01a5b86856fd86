import gzip
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from groups import deal, sentences_of, write_corpus
from hypothesis import settings

import distcomp
from distcomp.cli.main import main
from distcomp.cluster.connect import Connection
from distcomp.cluster.profile import Profile
from distcomp.corpus.generated import write_demo_corpus
from distcomp.spaces.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Only the encoder's download uses the network, and no test the tasks of whoever runs it.
os.environ["DISTCOMP_OFFLINE"] = "1"
os.environ.pop("DISTCOMP_DATA", None)
# Nor for their cloud account.
for _name in [name for name in os.environ if name.startswith(("AWS_", "KUBE"))]:
    del os.environ[_name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
os.environ["KUBECONFIG"] = os.devnull

pytest_plugins = ["servers"]
# The models here are tiny, and on a busy machine torch's threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


# The last release comes first. Long files follow, so that no process is left with one at the end.
FIRST = [
    "release/",
    "test_manual.py",
    "cluster/test_slurm.py",
    "store/test_damage.py",
    "store/test_network_disk.py",
    "pipeline/test_faults.py",
    "store/test_s3.py",
    "spaces/test_encoder.py",
    "composition/",
    "cluster/",
    "corpus/test_scanner.py",
    "web/",
    "test_wheel.py",
    "store/",
    "pipeline/",
]


# `make test` leaves out what is marked slow: these files, the tests that use these fixtures, even
# through others, and any other that takes over about three seconds.
SLOW_FILES = (
    "release/",
    "cluster/test_access.py",
    "cluster/test_kubernetes.py",
    "cluster/test_slurm.py",
    "corpus/test_scanner.py",
    "pipeline/test_faults.py",
    "store/test_damage.py",
    "store/test_s3.py",
    "test_wheel.py",
)
SLOW_FIXTURES = {"_run_once", "browser", "build", "client", "data", "encoder", "spacy_model"}


def pytest_itemcollected(item):
    is_in_slow_file = item.nodeid.removeprefix("tests/").startswith(SLOW_FILES)
    if is_in_slow_file or SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker("slow")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def place(item):
        places = (n for n, start in enumerate(FIRST) if item.nodeid.startswith(f"tests/{start}"))
        return next(places, len(FIRST))

    items.sort(key=place)


def pytest_make_parametrize_id(val, argname):
    """An archive holds the time, and parallel test processes must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    os.environ.setdefault("HF_HOME", str(usual / "huggingface"))  # the encoder is fetched once
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("DISTCOMP_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("DISTCOMP_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def encoder(_once):
    """Its name, once it is downloaded. A test run without the real data downloads nothing."""
    name = "all-MiniLM-L6-v2"
    online = any(map(os.environ.get, ("CI", "DISTCOMP_TEST_DATA")))

    def fetch(_):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DISTCOMP_OFFLINE", "0" if online else "1")
            Encoder(name).folder()

    try:
        _once("encoder", fetch)
    except distcomp.InputError:
        if online:
            raise
        pytest.skip(f"{name} has not been downloaded")
    return name


@pytest.fixture(scope="session")
def spacy_model():
    """The folder of spaCy's English model."""
    from servers import INSTALLED

    package = find_spec("en_core_web_sm")
    folder = Path(package.origin).parent if package else INSTALLED / "spacy-model"
    configs = sorted(folder.rglob("config.cfg"))
    if not configs or not find_spec("spacy"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("en_core_web_sm is not installed")
    return configs[0].parent


@pytest.fixture(scope="session")
def oracle(data):
    def arrays(node):
        if isinstance(node, dict):
            return {key: arrays(value) for key, value in node.items()}
        return np.array(node)

    content = arrays(json.loads((data / "oracle/dissect.json").read_text()))
    return {**content["inputs"], **content["outputs"]}


@pytest.fixture(scope="session")
def client():
    with Connection(Profile(kind="local"), 2) as connection:
        yield connection.client


@pytest.fixture(scope="session")
def _once(tmp_path_factory):
    """The path that `make` has filled, in whichever test process asked first."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "once"

    def once(name, make):
        (folder := shared / name.partition(".")[0]).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not (folder / "made").exists():
                make(folder / name)
                (folder / "made").touch()
        return folder / name

    return once


@pytest.fixture(scope="session")
def _run_once(_once, tmp_path_factory):
    """Each process has a copy of its own, so that none meets another's lock."""

    def run_once(name, make):
        copy = tmp_path_factory.mktemp(name) / "run"
        return distcomp.open(shutil.copytree(_once(name, make), copy))

    return run_once


@pytest.fixture(scope="session")
def small_corpus(_once):
    return _once("small.conllu.gz", lambda path: write_demo_corpus(path, sentences=6_000))


@pytest.fixture(scope="session")
def small_run(small_corpus, _run_once, request):
    """Finished with the default models. Tests must not change it."""

    def make(folder):
        quick = {"svd.dimensions": 20, "model_settings.rect.bld.hidden": 50}
        client = request.getfixturevalue("client")
        distcomp.run(corpus=small_corpus, output=folder, settings=quick, cluster=client)

    return _run_once("small_run", make)


@pytest.fixture(scope="session")
def demo_run(_run_once):
    """With NNSE, and enough text for the planted idioms to show. Tests must not change it."""

    def make(folder):
        write_demo_corpus(corpus := folder.with_name("demo.conllu.gz"), sentences=20_000)
        distcomp.run(
            "demo",
            corpus=corpus,
            output=folder,
            models=["obs", "add", "mul", "fadd", "cadd", "cadapt", "lexfunc", "tensor", "context"],
            settings={"svd.dimensions": 40},
            cluster="inline",
            until="evaluate",
        )

    return _run_once("demo_run", make)


@pytest.fixture(scope="session")
def best_run(small_corpus, _run_once):
    """With the verb models too. Tests must not change it."""
    models = ["add", "fadd", "expect", "cexpect", "plf", "relational", "kronecker", "context"]
    settings = {"models": models, "tasks": ["rank"], "svd.dimensions": 20, "slots.epochs": 15}
    make = partial(distcomp.run, "best", corpus=small_corpus, settings=settings, cluster="inline")
    return _run_once("best_run", lambda folder: make(output=folder))


@pytest.fixture(scope="session")
def dealt(data):
    """The sentences of a treebank, as documents with fields."""
    return deal(sentences_of(data / "corpora/en_ewt-ud-dev.conllu"))


@pytest.fixture(scope="session")
def dealt_run(dealt, _run_once):
    """Its index has several segments, which cut documents in two. Tests must not change it."""

    def make(folder):
        corpus = write_corpus(folder.parent / "dealt.conllu", dealt)
        settings = {"blocks.bytes": 200_000, "blocks.tokens": 8_000, "svd.dimensions": 30}
        options = {"models": ["context"], "tasks": [], "cluster": "inline", "quiet": True}
        distcomp.run(corpus=corpus, output=folder, settings=settings, until="train", **options)

    return _run_once("dealt_run", make)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    off = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--no-first-run", *(f"--disable-{name}" for name in off)]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if the page asks for more, complains or shows a dialog."""
    page, trouble, opened = browser.new_page(offline=True), [], set()
    page.on("request", lambda request: request.url in opened or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        opened.add(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert trouble == []


def _write_cut_settings(corpus, path):
    settings = {
        "corpus": str(corpus),
        "svd": {"dimensions": 20},
        "models": ["add", "fadd", "context"],
        "tasks": ["rank"],
        "blocks": {"bytes": 200_000, "tokens": 4_000, "cells": 40_000},
    }
    path.write_text(json.dumps(settings))


def _evaluate(settings, folder):
    distcomp.run(settings, output=folder, cluster="inline", until="evaluate")


@pytest.fixture(scope="session")
def cut_corpus(_once):
    """Generated, and not compressed."""

    def make(path):
        write_demo_corpus(path, sentences=2_500)
        path.write_bytes(gzip.decompress(path.read_bytes()))

    return _once("cut.conllu", make)


@pytest.fixture(scope="session")
def cut_settings(cut_corpus, _once):
    """A file of settings that cuts a small corpus into many tasks."""
    return _once("cut_settings.yaml", partial(_write_cut_settings, cut_corpus))


@pytest.fixture(scope="session")
def cut_run(cut_settings, _run_once):
    """What every cluster, store and fault should end with. Tests must not change it."""
    return _run_once("cut_run", partial(_evaluate, cut_settings))


@pytest.fixture(scope="session")
def cut_best_settings(cut_corpus, _once):
    """As `cut_settings`, for the preset `best`."""
    settings = {"extends": "best", "corpus": str(cut_corpus), "tasks": ["rank"]}
    settings |= {"svd.dimensions": 10, "slots.epochs": 1, "reader.tokens": 5_000}
    settings["blocks"] = {"bytes": 900_000, "tokens": 15_000, "cells": 200_000}
    return _once("cut_best_settings.yaml", lambda path: path.write_text(json.dumps(settings)))


@pytest.fixture(scope="session")
def cut_best_run(cut_best_settings, _run_once):
    """Tests must not change it."""
    return _run_once(
        "cut_best_run", lambda into: distcomp.run(cut_best_settings, output=into, cluster="inline")
    )


@pytest.fixture(scope="session")
def real_settings(data, _once):
    """As `cut_settings`, for a real treebank."""
    treebank = data / "corpora/en_ewt-ud-dev.conllu"
    return _once("real_settings.yaml", partial(_write_cut_settings, treebank))


@pytest.fixture(scope="session")
def real_run(real_settings, _run_once):
    """For tests of real English. They must not change it."""
    return _run_once("real_run", partial(_evaluate, real_settings))


@pytest.fixture
def build(tmp_path):
    """Run in this process, into the test's own folder."""

    def run(corpus=None, until="evaluate", name="run", cluster="inline", **given):
        sections = {"corpus": corpus} if corpus else {}
        chosen = {"models": ["add"], **{k.replace("__", "."): v for k, v in given.items()}}
        output = tmp_path / name
        return distcomp.run(
            output=output, settings=chosen, until=until, cluster=cluster, **sections
        )

    return run


@pytest.fixture
def cli(capsys, monkeypatch):
    """The command, in this process."""

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["distcomp", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, out, err)

    return call
