"""What -o may replace, and what it writes through."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import anndata
import pytest

import distcomp
from distcomp.store.location import Location

COMMANDS = {
    "export": "export run svd --format word2vec -o",
    "parquet": "export run phrases --format parquet -o",
    "search": "search run items.txt --format npy -o",
    "report": "report run -o",
    "bundle": "bundle run -o",
}


@pytest.fixture(scope="module")
def finished(small_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    shutil.copy(small_corpus, folder / "corpus.gz")
    (folder / "phrases.csv").write_text("phrase\nred car\n")
    (folder / "x.rows").write_text("car,truck,9\ncar,violin,1\n")
    (folder / "items.txt").write_text("violin\n")
    distcomp.run(
        corpus=folder / "corpus.gz",
        output=folder / "run",
        settings={"phrases.lists": folder / "phrases.csv", "svd.dimensions": 4},
        models=["add"],
        tasks=[{"kind": "word-similarity", "path": folder / "x.rows"}],
        cluster="inline",
    )
    return folder


@pytest.fixture(autouse=True)
def _beside_the_run(finished, monkeypatch):
    monkeypatch.chdir(finished)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_input_and_no_part_of_a_run_is_replaced(cli, finished, small_run, tmp_path, name):
    (tmp_path / "link").symlink_to(finished / "corpus.gz")
    before = contents(finished)
    for target in (
        "corpus.gz",
        tmp_path / "link",
        "phrases.csv",
        "run/distcomp-run.json",
        next(finished.glob("run/artefacts/svd/*/vectors.npy")),
        small_run.path / "distcomp-run.json",
    ):
        done = cli(*COMMANDS[name].split(), target)
        assert (done.returncode, f"{os.path.basename(target)} is " in done.stderr) == (2, True)
    assert contents(finished) == before


@pytest.mark.parametrize(
    "command", ["export run svd --format dissect -o x", "report run --tables ."]
)
def test_none_of_several_files_is_written_if_one_is_an_input(cli, finished, command):
    before = contents(finished)
    assert "one of the run's inputs" in cli(*command.split()).stderr
    assert contents(finished) == before


def test_a_bundle_is_not_replaced_by_what_is_taken_from_it(cli, tmp_path):
    cli("bundle", "run", "-o", bundle := tmp_path / "b.zip")
    assert "bundle itself" in cli("export", bundle, "svd", "--format", "w2v", "-o", bundle).stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_a_link_and_a_pipe_are_written_to(cli, tmp_path, name):
    (link := tmp_path / "link").symlink_to(tmp_path / "target")
    os.mkfifo(pipe := tmp_path / "pipe")
    assert cli(*COMMANDS[name].split(), link).returncode == 0
    with ThreadPoolExecutor() as threads:
        received = threads.submit(pipe.read_bytes)
        done = cli(*COMMANDS[name].split(), pipe)
    assert (done.returncode, done.stdout) == (0, "")
    assert link.is_symlink() and stat.S_ISFIFO(pipe.stat().st_mode)
    if name == "bundle":  # a zip file is laid out otherwise for a pipe
        (tmp_path / "piped").write_bytes(received.result())
        assert distcomp.open(tmp_path / "piped").space().dimensions == 4
    else:
        assert received.result() == (tmp_path / "target").read_bytes()


def test_a_private_file_stays_private(cli, tmp_path):
    (tmp_path / "v").touch(0o600)
    cli(*COMMANDS["export"].split(), tmp_path / "v")
    assert (tmp_path / "v").stat().st_mode & 0o777 == 0o600 < (tmp_path / "v").stat().st_size


def test_every_output_can_go_to_s3(cli, s3, finished, tmp_path):
    commands = {**COMMANDS, "zarr": "export run svd --format zarr -o"}
    for name, command in commands.items():
        for _ in range(2):
            assert cli(*command.split(), f"{s3.url}/{name}").stdout.startswith(f"{s3.url}/{name}\n")
    assert not (finished / "s3:").exists()
    cli(*COMMANDS["export"].split(), tmp_path / "v")
    assert Location(f"{s3.url}/export").read_bytes() == (tmp_path / "v").read_bytes()
    s3.files.get(f"{s3.url}/zarr", str(tmp_path / "z"), recursive=True)
    assert anndata.read_zarr(tmp_path / "z").shape[1] == 4


@pytest.mark.parametrize("own", ["report.html", "tasks/ml2010.txt", "progress.json"])
def test_a_run_takes_no_folder_whose_files_it_would_replace(cli, tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("mine")
    done = cli("run", "--corpus", "corpus.gz", "-o", tmp_path, "--cluster", "inline")
    assert (done.returncode, "is no run" in done.stderr) == (2, True)
    assert contents(tmp_path) == {tmp_path / own: b"mine"}


def test_nor_the_corpus_folder(cli, tmp_path):
    shutil.copy("corpus.gz", tmp_path)
    assert "is the corpus" in cli("run", "--corpus", tmp_path, "-o", tmp_path, "--dry-run").stderr


@pytest.mark.parametrize("name", ["mine.yaml", "absent/"])
def test_settings_and_folders_are_no_outputs(cli, finished, name):
    (finished / "mine.yaml").write_text("seed: 1\n")
    before = contents(finished)
    assert cli("report", "run", "-o", name).returncode == 2
    assert contents(finished) == before
