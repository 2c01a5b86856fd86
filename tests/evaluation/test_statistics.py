import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from distcomp.evaluation import measures, metrics
from distcomp.evaluation.measures import Measure, rated

RNG = np.random.default_rng(0)


def test_correlations_match_dissect(oracle):
    gold, predicted, once = oracle["score_gold"], oracle["score_pred"], np.ones((1, 30))
    assert metrics.spearman(gold, predicted, once)[0] == pytest.approx(
        oracle["scoring"]["spearman"]
    )
    assert metrics.pearson(gold, predicted, once)[0] == pytest.approx(oracle["scoring"]["pearson"])


def test_weights_are_repetitions():
    x, y = RNG.integers(7, size=(2, 40)).astype(float)
    weights = RNG.integers(4, size=(20, 40)).astype(float)
    for number, counts in enumerate(weights.astype(int)):
        a, b = np.repeat(x, counts), np.repeat(y, counts)
        assert metrics.spearman(x, y, weights)[number] == pytest.approx(
            stats.spearmanr(a, b).statistic
        )
        assert metrics.pearson(x, y, weights)[number] == pytest.approx(
            stats.pearsonr(a, b).statistic
        )
        assert metrics.mean(x, weights)[number] == pytest.approx(a.mean())
        ordered, half = np.sort(a), len(a) // 2
        found = [metrics.quartile(which, x, weights)[number] for which in (1, 2, 3)]
        assert found == [np.median(ordered[:half]), np.median(a), np.median(ordered[-half:])]


@pytest.mark.parametrize(
    ("values", "expected"),
    [([9, 1, 2, 4, 30, 7, 1000], [2, 7, 30]), ([1, 2, 3, 10], [1.5, 2.5, 6.5])],
)
def test_quartiles_are_medians_of_the_halves(values, expected):
    assert [
        metrics.quartile(q, np.array(values), np.ones((1, len(values))))[0] for q in (1, 2, 3)
    ] == expected


def test_the_interval_is_over_items_not_ratings():
    truth = RNG.normal(size=60)
    guesses, ratings = (
        truth + RNG.normal(size=60),
        np.round(truth[:, None] + RNG.normal(size=(60, 5))),
    )

    def score(items):
        return stats.spearmanr(ratings[items].ravel(), np.repeat(guesses[items], 5)).statistic

    options = {"method": "percentile", "n_resamples": 1_500, "rng": 0, "vectorized": False}
    expected = stats.bootstrap([np.arange(60)], score, **options).confidence_interval
    row = rated("all", "spearman", guesses, ratings).row()
    assert row["value"] == pytest.approx(score(np.arange(60)))
    assert_allclose([row["low"], row["high"]], expected, atol=0.025)
    repeated = rated("all", "spearman", guesses, np.tile(ratings, 20)).row()
    assert_allclose([repeated["low"], repeated["high"]], [row["low"], row["high"]])


def test_the_paired_test_uses_the_pairing():
    base = RNG.normal(size=200)
    better = base + RNG.normal(0.03, 0.2, size=200)
    found = Measure("all", "cosine", better).against(Measure("all", "cosine", base))
    expected = stats.ttest_rel(better, base)
    assert found["difference"] == pytest.approx(np.mean(better - base))
    assert found["p"] == pytest.approx(expected.pvalue, abs=0.03)
    assert_allclose(
        [found["difference_low"], found["difference_high"]],
        expected.confidence_interval(),
        atol=0.005,
    )
    assert Measure("all", "cosine", base).against(Measure("all", "cosine", base))["p"] == 1


def test_coverage_and_common_items():
    values = [[1, 0, 1, np.nan], [np.nan, 1, 1, 1], [np.nan] * 4]
    first, second, silent = ([Measure("all", "precision", np.array(v))] for v in values)
    assert [first[0].row()[key] for key in ("value", "coverage", "n")] == [
        pytest.approx(2 / 3),
        0.75,
        3,
    ]
    assert silent[0].row()["value"] is None
    row = measures.compare(first, second, measures.common_items([first, second, silent]))[0]
    assert (row["common"], row["common_n"]) == (0.5, 2)
