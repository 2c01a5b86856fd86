"""Pin a release: `python tests/release/make_fixtures.py COMMIT NAME` writes tests/release/NAME/.

The commit's own code builds runs and bundles, and answers release_questions.py. A folder is never
made again to suit later code: when its tests fail, that code has broken a promise.
"""

import contextlib
import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIMIT = 400_000  # bytes in a file
MOMENT = 1_700_000_000  # whole seconds survive an archive, so the corpus does not look changed


def pin(commit, name):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=HERE.parents[1])

    commit = git("rev-parse", f"{commit}^{{commit}}").decode().strip()
    target, home = HERE / name, Path(f"/tmp/release-{name}")  # a run records its inputs' paths
    target.mkdir()
    home.mkdir()
    try:
        with tempfile.TemporaryDirectory() as source:
            subprocess.run(["tar", "-x", "-C", source], input=git("archive", commit), check=True)
            own = {"PYTHONPATH": source, "DISTCOMP_DATA": str(home / "data")}
            own |= {"DISTCOMP_OFFLINE": "1", "DISTCOMP_PLUGINS": "", "OMP_NUM_THREADS": "1"}
            command = [sys.executable, __file__, "--record", commit, target]
            subprocess.run(command, cwd=home, env=os.environ | own, check=True)
    except BaseException:
        shutil.rmtree(target)
        raise
    finally:
        shutil.rmtree(home)


def record(commit, target):
    from release_inputs import write_inputs
    from release_questions import STORED_CONFIGS, answer, questions

    import distcomp

    assert Path(distcomp.__file__).is_relative_to(os.environ["PYTHONPATH"]), distcomp.__file__
    home, target = Path.cwd(), Path(target)
    write_inputs(home)
    for path in home.rglob("*"):
        os.utime(path, (MOMENT, MOMENT))
    for config, name in STORED_CONFIGS.items():
        run = distcomp.run(config, output=name, cluster="inline")
        assert not run.warnings, run.warnings
        write_archive(target / f"{name}.tar.xz", [name])
    save_models()
    others = sorted(set(os.listdir()) - set(STORED_CONFIGS.values()))
    write_archive(target / "inputs.tar.xz", others)
    chosen = {"spaces": ["svd", "nnse"], "models": ["default", "add"], "examples": True}
    distcomp.open("run").bundle("bundle.zip", **chosen)
    distcomp.open("best").bundle("best.zip")
    for bundle in Path().glob("*.zip"):
        shutil.copy(bundle, target)
    Path("out").mkdir()
    about = {"commit": commit, "home": str(home)}
    lines = [
        f"{json.dumps(question)}: {json.dumps(packed(answer(question, cli)), separators=',:')}"
        for question in questions()
    ]
    text = f'{json.dumps(about)[:-1]}, "answers": {{\n' + ",\n".join(lines) + "\n}}\n"
    (target / "answers.json").write_text(text)
    (target / "corrected.yaml").write_text("{}\n")
    for path in target.iterdir():
        assert path.stat().st_size < LIMIT, (path.name, path.stat().st_size)


def write_archive(path, names):
    with tarfile.open(path, "w:xz", format=tarfile.GNU_FORMAT) as archive:
        for name in names:
            archive.add(name, filter=anonymous)


def save_models():
    from release_questions import model_table, phrases_to_compose

    import distcomp

    space, u, v, p, words = phrases_to_compose()
    small = {"epochs": 2, "hidden": 5, "transforms": 2, "min_examples": 1}
    need_arcs = {"expect", "cexpect", "relational", "plf"}  # the stored runs have their like
    for name in model_table(cli).keys() - need_arcs:
        model = distcomp.make_model(name)
        model.set_params(**{key: small[key] for key in small.keys() & model.get_params()})
        model.fit(u, v, p, words=words, space=space, relation="AN").save(f"models/{name}")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=MOMENT, deep=False)


def packed(value):
    """Smaller: rows share their keys, and numbers lose the digits that machines disagree on."""
    if isinstance(value, dict):
        return {key: packed(each) for key, each in value.items()}
    if not isinstance(value, list):
        return float(f"{value:.6g}") if isinstance(value, float) else value
    rows = [packed(each) for each in value]
    if len(rows) > 2 and all(isinstance(row, dict) and list(row) == list(rows[0]) for row in rows):
        return {"_keys": list(rows[0]), "_rows": [list(row.values()) for row in rows]}
    return rows


def cli(*arguments):
    """As the tests' fixture of that name."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    sys.argv, status = ["distcomp", *arguments], 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            runpy.run_module("distcomp", run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
    return subprocess.CompletedProcess(
        arguments, status, *(s.buffer.getvalue().decode() for s in (out, err))
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--record", commit, target]:
            record(commit, target)
        case [commit, name]:
            pin(commit, name)
        case _:
            sys.exit(__doc__)
