"""What the verb models make of a transitive clause."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Token, write_conllu

from distcomp import InputError

CLAUSES = [("dog", "chase", "cat")] * 3 + [("cat", "chase", "mouse"), ("dog", "bite", "man")] * 2


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def test_verb_matrices(build, tmp_path):
    parts = [("NOUN", "_", 2, "nsubj"), ("VERB", "_", 0, "root"), ("NOUN", "_", 2, "obj")]
    sentences = [[Token(w, w, *p) for w, p in zip(c, parts, strict=True)] for c in CLAUSES]
    (tmp_path / "c").write_text(write_conllu(sentences))
    run = build(tmp_path / "c", "train", models=["relational", "kronecker"], svd__dimensions=3)
    x = run.space()
    matrices = {
        "relational": lambda verb: sum(np.outer(x[s], x[o]) for s, v, o in CLAUSES if v == verb),
        "kronecker": lambda verb: np.outer(x[verb], x[verb]),
    }
    for model, matrix in matrices.items():
        first, second = (matrix(v) * np.outer(x["dog"], x["mouse"]) for v in ("chase", "bite"))
        assert_allclose(run.compose("dog chase mouse", model=model), first.ravel(), atol=1e-5)
        found = run.similarity("dog chase mouse", "dog bite mouse", model=model)
        assert found == pytest.approx(cosine(first, second), abs=1e-5)
        with pytest.raises(InputError, match="another size"):
            run.neighbours("dog chase mouse", model=model)
    objects = sum(x[o] for _, v, o in CLAUSES if v == "chase")
    assert_allclose(run.compose("chase man", model="relational"), objects * x["man"], atol=1e-5)


def test_each_argument_adds_its_own_part(best_run):
    def vector(text, relation):
        return best_run.compose(text, model="plf", relation=relation)

    assert best_run.read("dog chases cat").tree == ("SV", "dog", ("VO", "cat", "chase"))
    parts = vector("dog chases", "SV") + vector("chase cat", "VO") - best_run.compose("chase")
    assert_allclose(vector("dog chases cat", "SV"), parts, atol=1e-5)
    assert cosine(parts, vector("cat chases dog", "SV")) < 0.9999


def test_cexpect_adapts_a_verb_to_its_argument(best_run):
    added, adapted, expected, both = (
        best_run.compose("chase cat", model=model)
        for model in ("add", "adapt", "expect", "cexpect")
    )
    assert_allclose(both, expected + (adapted - added) / 0.5, atol=1e-5)
