import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import formats

MEMORY_CAP = 900 << 20  # less than the long line


def test_properties_with_bounds_checks(tmp_path):
    # A cache of its own, as numba would otherwise load the kernels compiled without checks.
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qq",
        Path(__file__).with_name("scanner_properties.py"),
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def inspect_under_a_cap(path):
    script = (
        f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP},) * 2)\n"
        "from distcomp.cli.main import main; main()"
    )
    # Arrow's own allocator, and each BLAS thread, reserve far more than they use.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    command = [sys.executable, "-c", script, "inspect", path, "--json"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_a_gigabyte_line_is_refused(tmp_path):
    text = formats.PARSED["conllu"].encode()
    (tmp_path / "long.gz").write_bytes(gzip.compress(text) + gzip.compress(b"x" * (1 << 20)) * 1024)
    done = inspect_under_a_cap(tmp_path / "long.gz")
    lines = text.count(b"\n")
    assert done.returncode == 2, done.stderr
    assert f"long.gz, line {lines + 1}: the line is longer than 1.0 MB" in done.stderr


def test_a_million_token_sentence_is_skipped_or_refused(tmp_path):
    endless = "".join(f"{n}\tw{n}\t_\tNOUN\t_\t_\t0\tdep\t_\t_\n" for n in range(1, 1_000_001))
    (tmp_path / "among").write_text(formats.PARSED["conllu"] * 50 + endless)
    found = json.loads(inspect_under_a_cap(tmp_path / "among").stdout)
    assert (found["sentences"], found["skipped"], found["skipped_tokens"]) == (250, 1, 1_000_000)
    (tmp_path / "alone").write_text(endless)
    done = inspect_under_a_cap(tmp_path / "alone")
    assert done.returncode == 2
    assert "line 1: the sentence is longer than ingest.max_sentence" in done.stderr
