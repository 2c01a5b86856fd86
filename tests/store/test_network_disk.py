"""A disk that refuses locks, and on which one process does not at once see another's files."""

import os
import subprocess
import sys
from pathlib import Path

from helpers import assert_same_run, command

import distcomp


def on(disk, arguments):
    wrapper = {
        "PYTHONPATH": str(Path(__file__).with_name("network_disk")),
        "NETWORK_DISK": str(disk),
    }
    return subprocess.run(arguments, env=os.environ | wrapper, capture_output=True, text=True)


def test_the_disk_hides_a_new_file_and_distcomp_finds_it(tmp_path):
    script = f"""
import os
from distcomp.store.location import Location
os.chdir({str(tmp_path)!r})
os.path.exists("a/b"), os.system("mkdir a; echo new > a/b")
print(os.path.exists("a/b"), Location.given("a/b").read_bytes())
"""
    assert on(tmp_path, [sys.executable, "-c", script]).stdout == "False b'new\\n'\n"


def test_the_whole_pipeline_gives_the_same_answer(cut_best_settings, cut_best_run, tmp_path):
    places = ("-o", tmp_path / "run", "--cache", tmp_path / "cache")
    done = on(tmp_path, command("run", cut_best_settings, *places, "--workers", 2))
    assert done.returncode == 0 and "damage" not in done.stderr, done.stderr
    assert_same_run(distcomp.open(tmp_path / "run"), cut_best_run)
