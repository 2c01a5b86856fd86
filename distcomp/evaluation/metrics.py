"""Statistics of items that each count some number of times.

`weights` has a row for each sample and a column for each item, so one call gives a score or a whole
bootstrap. A sample that has too few items scores NaN.
"""

import numpy as np

from distcomp.core.arrays import Array, Matrix


def mean(values: Array, weights: Matrix) -> Array:
    with np.errstate(invalid="ignore"):
        means: Array = weights @ values / weights.sum(axis=1)
    return means


def pearson(first: Array, second: Array, weights: Matrix) -> Array:
    """A constant scores 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
        x, y = (values - (shares * values).sum(axis=1, keepdims=True) for values in (first, second))
        spreads = [(shares * values**2).sum(axis=1) for values in (x, y)]
        correlations = (shares * x * y).sum(axis=1) / np.sqrt(spreads[0] * spreads[1])
    return np.where(np.minimum(*spreads) < 1e-18, 0.0, correlations.clip(-1, 1))


def spearman(first: Array, second: Array, weights: Matrix) -> Array:
    return pearson(_average_ranks(first, weights), _average_ranks(second, weights), weights)


def auc(labels: Array, values: Array, weights: Matrix) -> Array:
    """Give the chance that an item labelled 1 has a higher value than one labelled 0.

    A tie counts half. A sample with only one of the labels scores NaN.
    """
    positive = weights * labels
    positives, negatives = positive.sum(axis=1), (weights - positive).sum(axis=1)
    wins = (positive * _average_ranks(values, weights)).sum(axis=1) - positives**2 / 2
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(positives * negatives > 0, wins / (positives * negatives), np.nan)


def _average_ranks(values: Array, weights: Matrix) -> Matrix:
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    sizes = np.add.reduceat(weights[:, order], starts, axis=1)
    ranks: Matrix = (sizes.cumsum(axis=1) - sizes / 2)[:, np.searchsorted(distinct, values)]
    return ranks


def quartile(which: int, values: Array, weights: Matrix) -> Array:
    """Q1 and Q3 are the medians of the halves, which leave out the middle of an odd number."""
    order = np.argsort(values, kind="stable")
    ends = weights.take(order, axis=1).cumsum(axis=1, dtype=np.int32)
    total = ends[:, -1]
    size = total if which == 2 else np.maximum(1, total // 2)
    before = total - size if which == 3 else 0
    middles = [
        (ends <= (before + place)[:, None]).sum(axis=1) for place in ((size - 1) // 2, size // 2)
    ]
    found = values[order][np.minimum(middles, len(values) - 1)].mean(axis=0)
    return np.where(total > 0, found, np.nan)


def rank_sum_p(first: Array, second: Array) -> float:
    """The two-sided p-value of Wilcoxon's rank-sum test."""
    from scipy.stats import mannwhitneyu

    if not len(first) or not len(second):
        return np.nan
    return float(mannwhitneyu(first, second).pvalue) if np.ptp([*first, *second]) else 1.0
