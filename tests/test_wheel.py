import os
import shutil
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
    # Compiled kernels are lent to it, which saves minutes. numba knows them by their source's time.
    for cached in root.glob("distcomp/**/__pycache__/*.nb[ic]"):
        source = cached.parent.with_name(cached.name.partition(".")[0] + ".py")
        if source.exists():
            (copy := tmp_path / "site" / cached.relative_to(root)).parent.mkdir(exist_ok=True)
            shutil.copy(cached, copy)
            shutil.copystat(source, tmp_path / "site" / source.relative_to(root))
    # Without `site`, Python finds the dependencies but does not follow the editable install.
    path = os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])
    out = subprocess.check_output(
        [sys.executable, "-S", "-m", "distcomp", "demo"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path},
        text=True,
    )
    assert "This corpus is generated" in out
    assert "truck" in next(line for line in out.splitlines() if line.startswith("car "))
    assert "bureaucracy" in next(line for line in out.splitlines() if line.startswith("red tape"))
    assert "distcomp run best --corpus" in out.splitlines()[-1]
