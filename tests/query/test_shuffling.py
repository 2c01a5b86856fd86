"""The test of a difference between two sets of vectors, against doing it the long way."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from distcomp.core.evidence_settings import ContrastSettings
from distcomp.query.contrast.sampling import draw
from distcomp.query.contrast.shuffling import difference, false_discovery_rates

SETTINGS = ContrastSettings()


def distance(first, second):
    def within(rows):
        return np.mean([a @ b for a, b in combinations(rows, 2)])

    return within(first) + within(second) - 2 * np.mean(first @ second.T)


@pytest.mark.parametrize(("first", "count"), [(2, 4), (2, 9), (5, 10), (7, 11)])
def test_the_score_and_p_are_those_of_every_shuffle(first, count):
    vectors = np.random.default_rng(count).normal(1, size=(count, 6)).astype(np.float32)
    every = np.array(
        [
            distance(vectors[list(chosen)], np.delete(vectors, chosen, axis=0))
            for chosen in combinations(range(count), first)
        ]
    )
    result = difference(vectors, first, SETTINGS)
    assert result.distance == pytest.approx(every[0], abs=1e-4)
    assert result.score == pytest.approx(every[0] / every.std(), abs=1e-3)
    assert result.p == pytest.approx(np.mean(every >= every[0] - 1e-5), abs=0.12)


@pytest.mark.parametrize("sizes", [(10, 10), (10, 150), (60, 60)])
@pytest.mark.slow
def test_p_is_even_where_nothing_differs(sizes):
    generator, scales = np.random.default_rng(0), 1 / np.arange(1, 21, dtype=np.float32)
    draws = (generator.standard_t(5, (sum(sizes), 20)).astype(np.float32) for _ in range(1_500))
    p = np.array([difference(vectors * scales, sizes[0], SETTINGS).p for vectors in draws])
    assert 0.03 < np.mean(p < 0.05) < 0.07
    assert np.mean(p < 0.002) < 0.006


def test_p_goes_far_below_one_in_the_shuffles_but_not_below_one_in_the_splits():
    vectors = np.random.default_rng(0).normal(size=(100, 20)).astype(np.float32)
    vectors[:50] += 1
    assert difference(vectors, 50, SETTINGS).p < 1e-12
    assert difference(vectors[45:55], 5, SETTINGS).p >= 1 / 252
    assert difference(np.ones((30, 4), np.float32), 10, SETTINGS) == (0, 0, 1)


def test_q_is_scipys():
    p = np.random.default_rng(0).random(200) ** 4
    assert false_discovery_rates(p) == pytest.approx(false_discovery_control(p))


def test_a_list_is_drawn_alike_alone_and_among_others():
    generator, settings = np.random.default_rng(0), ContrastSettings(documents=20, uses=3)
    lists, documents = generator.integers(0, 4, 900), np.sort(generator.integers(0, 60, 900))
    together = draw(lists, documents, 5, settings)
    assert together.counts.tolist() == np.bincount(lists, minlength=5).tolist()
    for number in range(4):
        (places,) = np.nonzero(lists == number)
        alone = places[draw(0 * places, documents[places], 1, settings).uses]
        assert alone.tolist() == together.uses[lists[together.uses] == number].tolist()
        assert len(set(alone)) == len(alone)
        assert together.documents[number] == len(set(documents[places]))
        taken = np.bincount(documents[alone], minlength=60)
        available = np.bincount(documents[places], minlength=60)
        assert np.count_nonzero(taken) == 20
        assert (taken[taken > 0] == available[taken > 0].clip(max=3)).all()
