"""Each kind of file of a `best` run is deleted, cut short and changed by a bit.

The kinds are found in the run, so a new one needs nothing here. The files of a stage are harmed
together, and all are mended by one run. With DISTCOMP_THOROUGH set, each file is on its own.

Harming all together never leaves an artefact standing whose source is lost, which is the harder
case to mend. So each kind of artefact is also damaged alone.
"""

import json
import os
import random
import re
import shutil
from collections import defaultdict

import numpy as np
import pytest
from helpers import artefacts

import distcomp
from distcomp.store.location import DamagedError


def delete(path, _):
    path.unlink()


def cut(path, chance):
    path.write_bytes(path.read_bytes()[: chance.randrange(path.stat().st_size)])


def flip(path, chance):
    content = bytearray(path.read_bytes())
    content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    path.write_bytes(content)


QUESTIONS = {
    "neighbours": lambda run: run.neighbours("Old cars"),
    "a sentence": lambda run: (
        np.asarray(run.compose("the thief stole the old car")).round(4).tolist()
    ),
    "counts": lambda run: run.neighbours("car", space="ppmi"),
    "substitutes": lambda run: run.substitutes("old car", word="old"),
    "concordance": lambda run: run.concordance("old car"),
    "sketch": lambda run: run.sketch("car"),
    "idioms": lambda run: run.idioms(k=3),
    "results": lambda run: run.result_rows(),
}


def answers(folder):
    found = {}
    for name, ask in QUESTIONS.items():
        try:
            found[name] = repr(list(ask(distcomp.open(folder))))
        except DamagedError as error:
            found[name] = error
    return found


@pytest.fixture(scope="module")
def sound(cut_best_run):
    folder = cut_best_run.path
    assert not any(isinstance(each, Exception) for each in answers(folder).values())
    return folder, answers(folder)


def files_by_stage(folder, chance):
    record, kinds = distcomp.open(folder).contents.record.artefacts, defaultdict(list)
    for name, place in artefacts(distcomp.open(folder)).items():
        for path in sorted(
            path for path in place.rglob("*") if path.is_file() and path.stat().st_size
        ):
            own = re.sub(r"\d+", "", str(path.relative_to(place)))
            kinds[record[name].stage, record[name].kind, own].append(path.relative_to(folder))
    stages = defaultdict(list)
    for (stage, *_), paths in kinds.items():
        stages[stage].append(chance.choice(paths))
    return list(stages.values())


def check(found, expected, paths):
    for name, answer in found.items():
        named = isinstance(answer, Exception) and any(p.parts[2] in str(answer) for p in paths)
        assert named or answer == expected[name], (name, paths)


@pytest.mark.parametrize("harm", [delete, cut, flip])
def test_a_query_is_right_or_names_the_damage_and_a_run_mends_it(sound, tmp_path, harm):
    (original, expected), chance = sound, random.Random(0)
    lots = files_by_stage(original, chance)
    alone = [[[path]] for lot in lots for path in lot]
    for stages in alone if os.environ.get("DISTCOMP_THOROUGH") else [lots]:
        folder, paths = shutil.copytree(original, tmp_path / "run"), []
        for lot in reversed(stages):  # a question reads the later stages' files last
            for path in lot:
                harm(folder / path, chance)
            check(answers(folder), expected, paths := paths + lot)
        distcomp.run(output=folder, cluster="inline")
        assert answers(folder) == expected, paths
        shutil.rmtree(folder)


@pytest.mark.parametrize("built", ["cut_best_run", "real_run"])
def test_an_artefact_that_is_damaged_alone_is_mended(built, request, tmp_path, cli):
    folder = shutil.copytree(request.getfixturevalue(built).path, tmp_path / "run")
    distcomp.run(output=folder, cluster="inline")
    expected = distcomp.open(folder).neighbours("good time" if built == "real_run" else "old car")
    one_of_each_kind = {place.parent: place for place in artefacts(distcomp.open(folder)).values()}
    for place in one_of_each_kind.values():
        files = [path for path in place.rglob("*") if path.is_file()]
        largest = max(files, key=lambda path: (path.name != "manifest.json", path.stat().st_size))
        cut(largest, random.Random(0))
        damaged = json.loads(cli("verify", folder, "--json").stdout)["damaged"]
        assert [each["folder"] for each in damaged] == [str(place)]
        for arguments in (["--dry-run"], ["--cluster", "inline"]):
            done = cli("run", "-o", folder, *arguments)
            assert done.returncode == 0, (place, done.stderr)
        assert cli("verify", folder).returncode == 0
    mended = distcomp.open(folder).neighbours("good time" if built == "real_run" else "old car")
    assert mended == expected
