"""A score with what it was made from, so that it can be resampled and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from distcomp.core.arrays import Array, Matrix
from distcomp.evaluation import metrics
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays, write_arrays

Row = dict[str, Any]
RESAMPLES = 1_000
MIN_ITEMS = 15  # a bootstrap of fewer is far too sure of itself
_CELLS_AT_ONCE = 1 << 16  # so that they stay in the processor's cache
_AGREEMENTS = {"spearman": metrics.spearman, "pearson": metrics.pearson, "auc": metrics.auc}


@dataclass
class Measure:
    subset: str
    metric: str
    values: Array  # one for each item that was asked; NaN where the model gave no answer
    statistic: str = "mean"  # or spearman, pearson, auc, q1, q2, q3, rank-sum
    # A row of item, rating and number of people for each distinct rating; for rank-sum, the groups.
    gold: Array = field(default_factory=lambda: np.zeros((0, 3)))

    @property
    def covered(self) -> Array:
        return ~np.isnan(self.values)

    def value(self, among: Array) -> float | None:
        if self.statistic == "rank-sum":
            found = metrics.rank_sum_p(*(self.values[among & (self.gold == g)] for g in (0, 1)))
        else:
            found = self._on(np.ones((1, len(among))), among)[0]
        return None if np.isnan(found) else float(found)

    def taken(self, items: Array) -> "Measure":
        """Of those items alone, in that order."""
        places = np.full(len(self.values), -1)
        places[items] = np.arange(len(items))
        gold = np.column_stack([places[self.gold[:, 0].astype(int)], self.gold[:, 1:]])
        return replace(
            self, values=self.values[items], gold=np.unique(gold[gold[:, 0] >= 0], axis=0)
        )

    def resampled(self, among: Array) -> Array:
        """The score on bootstrap samples of items. All models get the same samples."""
        samples = _samples(len(among))
        step = max(1, _CELLS_AT_ONCE // max(1, len(among), len(self.gold)))
        return np.concatenate(
            [self._on(samples[s : s + step], among) for s in range(0, RESAMPLES, step)]
        )

    def _on(self, weights: Matrix, among: Array) -> Array:
        if self.statistic == "rank-sum" or among.sum() < 1 + (self.statistic in _AGREEMENTS):
            return np.full(len(weights), np.nan)
        if self.statistic in _AGREEMENTS:
            items, ratings, people = self.gold[among[self.gold[:, 0].astype(int)]].T
            # Cosines that differ only by rounding are ties, not an order to be credited.
            guesses = np.round(self.values[items.astype(int)], 6)
            return _AGREEMENTS[self.statistic](
                ratings, guesses, weights[:, items.astype(int)] * people
            )
        values = self.values[among]
        if self.statistic == "mean":
            return metrics.mean(values, weights[:, among].astype(float))
        return metrics.quartile(int(self.statistic[1]), values, weights.compress(among, axis=1))

    def row(self) -> Row:
        covered = self.covered
        low, high = (
            _interval(self.resampled(covered)) if covered.sum() >= MIN_ITEMS else (None, None)
        )
        return {
            "subset": self.subset,
            "metric": self.metric,
            "value": self.value(covered),
            "coverage": float(covered.mean()) if len(covered) else 0.0,
            "n": int(covered.sum()),
            "low": low,
            "high": high,
        }

    def against(self, baseline: "Measure") -> Row:
        """A paired bootstrap of the difference, on the items that both cover."""
        both = self.covered & baseline.covered
        ours, theirs = self.value(both), baseline.value(both)
        if ours is None or theirs is None or self.statistic == "rank-sum" or both.sum() < MIN_ITEMS:
            return dict.fromkeys(("difference", "difference_low", "difference_high", "p"))
        if np.array_equal(self.values[both], baseline.values[both]):
            differences = np.zeros(RESAMPLES)
        else:
            differences = self.resampled(both) - baseline.resampled(both)
        differences = differences[~np.isnan(differences)]
        low, high = _interval(differences)
        tail = min(np.sum(differences <= 0), np.sum(differences >= 0))
        p = min(1.0, 2 * (int(tail) + 1) / (len(differences) + 1))
        return {"difference": ours - theirs, "difference_low": low, "difference_high": high, "p": p}


def rated(
    subset: str, statistic: str, values: Array, ratings: Sequence[Sequence[float]]
) -> Measure:
    """The agreement with each person's rating of each item."""
    pairs = np.array([(item, r) for item, own in enumerate(ratings) for r in own], float)
    distinct, people = np.unique(pairs.reshape(-1, 2), axis=0, return_counts=True)
    return Measure(subset, statistic, values, statistic, np.column_stack([distinct, people]))


@lru_cache(maxsize=16)
def _samples(items: int) -> Matrix:
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(max(items, 1), size=items), minlength=items)
        for _ in range(RESAMPLES)
    )
    return np.array([draw.astype(np.uint8) for draw in draws])


def _interval(scores: Array) -> tuple[float | None, float | None]:
    if np.isnan(scores).all():
        return None, None
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)


def common_items(results: Sequence[Sequence[Measure]]) -> dict[tuple[str, str], Array]:
    """For each subset and metric, the items covered by every model that covers any."""
    common: dict[tuple[str, str], Array] = {}
    for measure in (measure for measures in results for measure in measures):
        if (covered := measure.covered).any():
            key = measure.subset, measure.metric
            common[key] = common.get(key, covered) & covered
    return common


def compare(
    measures: Sequence[Measure], baseline: Sequence[Measure], common: dict[tuple[str, str], Array]
) -> list[Row]:
    """Score each measure on the common items, and test it against the baseline's on that task."""
    rows, added = [], {(each.subset, each.metric): each for each in baseline}
    for measure in measures:
        addition = added[measure.subset, measure.metric]
        shared = common.get((measure.subset, measure.metric), measure.covered) & measure.covered
        on_common = {"common": measure.value(shared), "common_n": int(shared.sum())}
        rows.append(on_common | measure.against(addition))
    return rows


def write_measures(into: Artefact, measures: Sequence[Measure]) -> dict[str, Any]:
    """Returns what the manifest needs in order to read them back."""
    arrays = {
        f"{n}/{part}": getattr(m, part)
        for n, m in enumerate(measures)
        for part in ("values", "gold")
    }
    write_arrays(into / "items.safetensors.zst", arrays)
    return {"measures": [[m.subset, m.metric, m.statistic] for m in measures]}


def read_measures(scores: Artefact) -> list[Measure]:
    arrays = read_arrays(scores / "items.safetensors.zst")
    return [
        Measure(subset, metric, arrays[f"{n}/values"], statistic, arrays[f"{n}/gold"])
        for n, (subset, metric, statistic) in enumerate(scores.info["measures"])
    ]
