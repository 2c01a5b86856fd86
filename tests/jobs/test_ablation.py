"""The job that removes each term of the model `context` in turn."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from distcomp import InputError

JOB = runpy.run_path(str(Path(__file__).parents[2] / "jobs/ablate_context.py"))
NOUNS = ["dog", "cat", "car", "truck", "van", "violin", "guitar", "clerk"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Three made-up tasks stand for the development tasks."""
    random = np.random.default_rng(0)
    files = {"texts": ["text1,text2,label"], "uses": ["word,text1,text2,score"]}
    files["words"] = ["phrase1,phrase2,score"]
    for _ in range(40):
        a, b, c, d = random.permutation(NOUNS)[:4]
        pair = f"the {a} chased the old {b} in a {d},the big {c} did not steal a {b}"
        files["texts"].append(f"{pair},{random.integers(2)}")
        files["uses"].append(f"{b},{pair},{random.integers(7)}")
        files["words"].append(f"old {a},{b},{random.integers(7)}")
    for name, lines in files.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    for name in list(JOB["DEVELOPMENT"]):
        monkeypatch.delitem(JOB["DEVELOPMENT"], name)
    for name, metric in zip(files, ("auc", "spearman", "spearman"), strict=True):
        monkeypatch.setitem(JOB["DEVELOPMENT"], name, (f"{name}.csv", "all", metric))
    return tmp_path


def test_it_agrees_with_rescoring_every_task_for_every_term(small_run, folder):
    run = small_run.contents
    _, scores, *lines = (line.split("\t") for line in JOB["ablate"](run, [folder], JOB["TERMS"]))
    unused = [line[0] for line in lines if len(line) == 2]
    assert "use_pull" in unused
    printed = {line[0]: list(map(float, line[1:])) for line in lines if line[0] not in unused}
    printed |= dict.fromkeys(unused, [0.0] * 6)
    tasks, composer = JOB["read_tasks"](run, [folder]), run.find_composer("context", None)
    for term in JOB["TERMS"]:
        candidate = run.candidate(JOB["without"](composer, term))
        after = [task.measure(candidate)[-1].row()["value"] for task in tasks.values()]
        expected = np.array(after) - np.array(scores[4:], float)
        mean, low, high, *each = printed[term]
        assert [mean, *each] == pytest.approx([expected.mean(), *expected], abs=2e-4), term
        assert low <= mean <= high, term
    for term, task in (("negation", 0), ("use_topic", 1), ("share", 2)):
        assert np.flatnonzero(printed[term][3:]).tolist() == [task], term


def test_a_missing_task_is_named(small_run, tmp_path):
    with pytest.raises(InputError, match=r"\.(txt|tsv) is in none of"):
        JOB["read_tasks"](small_run.contents, [tmp_path])
