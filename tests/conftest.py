import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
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
def encoder(data):
    """Its name, once it is downloaded. Like the real data, it is left out of a plain test run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DISTCOMP_OFFLINE")
        Encoder("all-MiniLM-L6-v2").folder()
    return "all-MiniLM-L6-v2"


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
def small_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "small.conllu.gz"
    write_demo_corpus(path, sentences=6_000)
    return path


@pytest.fixture(scope="session")
def small_run(small_corpus, client, tmp_path_factory):
    """Finished with the default models. Tests must not change it."""
    folder = tmp_path_factory.mktemp("small") / "run"
    quick = {"svd.dimensions": 20, "model_settings.rect.bld.hidden": 50}
    return distcomp.run(corpus=small_corpus, output=folder, settings=quick, cluster=client)


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """With NNSE, and enough text for the planted idioms to show. Tests must not change it."""
    folder = tmp_path_factory.mktemp("demo")
    write_demo_corpus(folder / "demo.conllu.gz", sentences=20_000)
    return distcomp.run(
        "demo",
        corpus=folder / "demo.conllu.gz",
        output=folder / "run",
        models=["obs", "add", "mul", "fadd", "cadd", "cadapt", "lexfunc", "tensor"],
        settings={"svd.dimensions": 40},
        cluster="inline",
        until="evaluate",
    )


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    off = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--no-first-run", *(f"--disable-{name}" for name in off)]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def real_settings(data, tmp_path_factory):
    """A file of settings for a real treebank, cut into many small tasks."""
    path = tmp_path_factory.mktemp("real") / "settings.yaml"
    settings = {
        "corpus": str(data / "corpora/en_ewt-ud-dev.conllu"),
        "svd": {"dimensions": 20},
        "models": ["add", "fadd", "cadapt"],
        "tasks": ["rank"],
        "blocks": {"bytes": 200_000, "tokens": 4_000, "cells": 40_000},
    }
    path.write_text(json.dumps(settings))
    return path


@pytest.fixture(scope="session")
def real_run(real_settings):
    """What every cluster, store and fault should end with. Tests must not change it."""
    folder = real_settings.parent / "run"
    return distcomp.run(real_settings, output=folder, cluster="inline", until="evaluate")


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
