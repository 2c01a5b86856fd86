import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    root = Path(__file__).parent.parent
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=root,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    # Without `site`, Python finds the dependencies but does not follow the editable install.
    path = os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])
    out = subprocess.check_output(
        [sys.executable, "-S", "-m", "distcomp", "demo"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path, "NUMBA_OPT": "1"},
        text=True,
    )
    assert "This corpus is generated" in out
    assert "truck" in next(line for line in out.splitlines() if line.startswith("car "))
    assert "bureaucracy" in next(line for line in out.splitlines() if line.startswith("red tape"))
    assert "distcomp run best --corpus" in out.splitlines()[-1]
