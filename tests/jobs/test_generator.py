"""The recipe that generates corpora for benchmarks."""

import subprocess
import sys
from pathlib import Path

from distcomp.pipeline.inspection import inspect

RECIPE = Path(__file__).parents[2] / "jobs/generate_corpus.py"


def test_it_is_well_formed_and_its_vocabulary_keeps_growing(tmp_path, build):
    command = [sys.executable, RECIPE, tmp_path / "text", "--tokens", "2e5", "--files", "4"]
    subprocess.run(command, check=True)
    other = subprocess.run([*command, "--seed", "1"], capture_output=True, text=True)
    assert other.returncode and "holds something else" in other.stderr
    found = inspect(None, {"corpus": tmp_path / "text"})
    assert 200_000 <= found["tokens"] < 200_600
    assert found["skipped"] == 0 and min(found["relations"].values()) > 1_000
    quarter, whole = (
        len(
            build(corpus, "count", vocabulary__min_count=1, vocabulary__contexts=50).space("counts")
        )
        for corpus in (tmp_path / "text/part-00000.conllu.gz", tmp_path / "text")
    )
    assert 4**0.5 < whole / quarter < 4**0.85  # Heaps's law
