"""Keyed artefacts: what is kept, what is rebuilt, and what survives a failure."""

import gzip
import json
import shutil

import pytest
from helpers import artefacts, cells_of, manifest_times, nothing_to_build

import distcomp
from distcomp import InputError
from distcomp.store.run_folder import RunFolder


def rebuilt_kinds(folder, before):
    now = manifest_times(folder)
    assert all(now[path] == time for path, time in before.items())
    return {path.parent.name for path in now.keys() - before.keys()}


def states(cli, run):
    stages = json.loads(cli("status", run.path, "--json").stdout)["stages"]
    return {stage["stage"]: stage["state"] for stage in stages if stage["stage"] != "report"}


def test_a_repeated_command_does_no_work_and_starts_no_cluster(build, small_corpus, capsys):
    before = manifest_times(build(small_corpus, "report").path)
    capsys.readouterr()
    run = build(small_corpus, "report", cluster="local", blocks__cells=1000)
    assert manifest_times(run.path) == before
    assert "dashboard" not in capsys.readouterr().err


def test_a_changed_setting_rebuilds_only_what_depends_on_it(build, small_corpus):
    scored = {"rivals", "scores", "comparison"}
    projected = {"svd", "phrase-svd", *scored}
    weighted = {"weighted", "phrase-weighted", "basis", *projected}
    folder = build(small_corpus).path
    for change, expected in [
        ({"models": ["add", "wadd"]}, {"fit", "scores", "comparison"}),
        ({"training__size": 500}, {"training-set", *scored}),
        ({"phrases__examples": 1}, {"examples"}),
        ({"svd__exponent": 1}, projected),
        ({"svd__dimensions": 9}, {"basis", *projected}),
        ({"weighting__scheme": "plog"}, weighted),
        ({"count__window": 2}, {"contexts", "counts", "phrase-counts", *weighted}),
        (
            {"relations": ["AN"]},
            {"phrases", "phrase-counts", "phrase-weighted", "phrase-svd", "training-set", *scored}
            | {"forms", "examples", "reader", "index"},
        ),
    ]:
        before = manifest_times(folder)
        build(small_corpus, **change)
        assert rebuilt_kinds(folder, before) == expected, change


def test_a_file_enters_by_content(build, small_corpus, tmp_path, cli):
    moved = shutil.copy(small_corpus, tmp_path / "moved")
    before = manifest_times(build(small_corpus).path)
    run = build(moved)
    assert rebuilt_kinds(run.path, before) == {"documents"}  # whose field `file` has its name
    moved.write_bytes(small_corpus.read_bytes() * 2)
    assert set(states(cli, run).values()) == {"stale"}
    once = run.space("counts")["car"].sum()
    assert build(moved, vocabulary__min_count=4).space("counts")["car"].sum() == 2 * once


def test_until_stops_and_a_bare_command_goes_on(build, small_corpus, cli):
    run = build(small_corpus, "count")
    assert [states(cli, run)[stage] for stage in ("count", "weight")] == ["done", "pending"]
    assert "has not finished the stage evaluate" in cli("results", run.path).stderr
    assert "would build 2 of 2" in cli("run", "-o", run.path, "--dry-run").stdout
    assert cli("run", "-o", run.path, "--cluster", "inline").returncode == 0
    assert set(states(cli, run).values()) == {"done"}


def test_a_failed_command_leaves_the_finished_run_usable(build, small_corpus, cli):
    run = build(small_corpus)
    results = run.results()
    with pytest.raises(InputError, match=r"svd.dimensions is 5,000, but .* only \d+ words"):
        build(small_corpus, svd__dimensions=5000)
    assert distcomp.open(run.path).results().equals(results)
    assert set(states(cli, run).values()) == {"done"}
    assert nothing_to_build(cli("run", "-o", run.path, "--dry-run", "--until", "evaluate"))


def test_status_shows_changed_settings_and_new_files(build, small_corpus, cli, tmp_path, capsys):
    (folder := tmp_path / "corpus").mkdir()
    shutil.copy(small_corpus, folder / "a")
    build(folder)
    run = build(folder, "weight", svd__dimensions=5)
    assert "svd.dimensions from auto to 5" in capsys.readouterr().err
    assert [states(cli, run)[stage] for stage in ("weight", "reduce")] == ["done", "stale"]
    shutil.copy(small_corpus, folder / "b")
    assert states(cli, run)["ingest"] == "stale"


def test_a_truncated_archive_keeps_the_other_files(build, small_corpus, tmp_path):
    text = gzip.decompress(small_corpus.read_bytes())
    second, whole = tmp_path / "second.gz", gzip.compress(text[: text.index(b"\n\n", 500_000)])
    second.write_bytes(whole[:-2000])
    with pytest.raises(InputError, match=r"second.gz ends in the middle of its gzip stream"):
        build([small_corpus, second])
    before = manifest_times(tmp_path / "run")
    assert len(before) == 1
    second.write_bytes(whole)
    mended = build([small_corpus, second], "count")
    assert "tokens" in rebuilt_kinds(mended.path, before)
    assert cells_of(mended) == cells_of(build([second, small_corpus], "count", "fresh"))


@pytest.mark.parametrize("harm", ["remove", "flip"])
def test_a_damaged_chunk_is_never_read_as_numbers(build, small_corpus, harm):
    run = build(small_corpus, "count")
    chunk = next(artefacts(run)["counts"].glob("*/data/c/0"))
    content = bytearray(chunk.read_bytes())
    content[len(content) // 2] ^= 1
    chunk.unlink() if harm == "remove" else chunk.write_bytes(content)
    with pytest.raises(InputError, match=r"is missing or damaged .*\nRepeat `distcomp run`"):
        run.space("counts")
    assert cells_of(build(small_corpus, "count")) == cells_of(build(small_corpus, "count", "fresh"))


@pytest.mark.slow
def test_a_failed_fit_leaves_the_others_scored(small_corpus, tmp_path, cli):
    models = "models=[wadd, {name: rect.bld, hidden: 5, learning_rate: 1e30}]"
    folder = tmp_path / "run"
    done = cli(
        "run", "--corpus", small_corpus, "-o", folder, "--set", models, "--cluster", "inline"
    )
    assert done.returncode == 1
    assert "rect.bld diverged" in done.stderr
    assert set(distcomp.open(folder).results().model) == {"wadd", "default"}


def test_two_commands_cannot_share_a_run(build, small_corpus, tmp_path):
    with RunFolder(tmp_path / "run").locked(), pytest.raises(InputError, match="another distcomp"):
        build(small_corpus)


def test_every_manifest_is_stamped_and_a_newer_format_is_refused(small_run, tmp_path):
    assert {json.loads(p.read_text())["format"] for p in small_run.path.rglob("manifest.json")} == {
        1
    }
    (tmp_path / "distcomp-run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="Upgrade distcomp"):
        distcomp.open(tmp_path)
