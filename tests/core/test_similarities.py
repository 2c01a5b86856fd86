import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial import distance

from distcomp import InputError, Space

FORMULAS = {
    "cosine": lambda a, b: 1 - distance.cosine(a, b),
    "dot": lambda a, b: sum(a * b),
    "euclidean": lambda a, b: 1 / (1 + distance.euclidean(a, b)),
    "lin": lambda a, b: sum(x + y for x, y in zip(a, b, strict=True) if x and y) / sum(a + b),
}


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("measure", FORMULAS)
def test_each_measure_ranks_by_its_formula(measure, form):
    rows = np.random.default_rng(0).normal(size=(30, 12)).clip(0)
    space = Space(list(map(str, range(30))), form(rows))
    expected = sorted((FORMULAS[measure](rows[0], rows[n]), str(n)) for n in range(1, 30))[::-1]
    found = space.neighbours("0", 5, measure=measure)
    assert found == [(key, pytest.approx(value)) for value, key in expected[:5]]
    assert space.similarity("0", found[0].key, measure) == pytest.approx(expected[0][0])


@pytest.mark.parametrize("measure", FORMULAS)
def test_commands_take_a_measure(cli, demo_run, measure):
    space, options = demo_run.space("nnse"), ("--space", "nnse", "--model", "add", "--json")
    options += ("--measure", measure)
    best = json.loads(
        cli("neighbours", demo_run.path, "red car", "--among", "words", *options).stdout
    )[0]
    expected = FORMULAS[measure](space["red"] + space["car"], space[best["key"]])
    found = json.loads(cli("similarity", demo_run.path, "red car", best["key"], *options).stdout)
    assert [best["similarity"], found["similarity"]] == pytest.approx([expected] * 2, abs=1e-5)


def test_measures_that_do_not_apply(demo_run):
    with pytest.raises(InputError, match="without negative values"):
        demo_run.similarity("car", "van", measure="lin")
    with pytest.raises(InputError, match="Did you mean 'euclidean'"):
        demo_run.neighbours("car", measure="euclid")


def test_a_zero_vector_is_near_nothing():
    space = Space(["a", "zero", "b"], [[0.1, 0], [0, 0], [5, 5]])
    assert [each.key for each in space.neighbours("a", measure="euclidean")] == ["b"]
