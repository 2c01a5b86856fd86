"""Which scores count as evidence, and which differences survive the number of tests."""

from collections.abc import Sequence
from math import erfc, sqrt

from distcomp.evaluation.measures import RESAMPLES
from distcomp.evaluation.measures import Row as Row

LEVEL = 0.05
IDENTITY = ("space", "training", "seed", "model")
_LOWER_IS_BETTER = ("q1", "q2", "q3")
_DESCRIPTIVE = ("mean_high", "mean_low", "p_high_low", "verb_only")
_MAIN = {("all", metric) for metric in ("spearman", "pearson", "auc", "map", "gap", "within_5")}
_MAIN |= {("constrained", "precision"), ("composed", "accuracy")}
_ERRORS_IN_AN_INTERVAL = 2 * 1.96


def is_merit(row: Row) -> bool:
    """Whether the figure says how well a model composes."""
    baseline = row["metric"] == "accuracy" and row["subset"] in ("concatenated", "majority")
    return not (baseline or row.get("words_only") or row["metric"] in _DESCRIPTIVE)


def is_main(row: Row) -> bool:
    """The one score that stands for its task. The others reuse its items."""
    return (row["subset"], row["metric"]) in _MAIN


def is_evidence(row: Row) -> bool:
    """`rank` is none: trained models gain there by learning what all rare phrases share."""
    return is_main(row) and is_merit(row) and row["task"] != "rank"


def is_tested(row: Row) -> bool:
    return row.get("p") is not None and row.get("difference") is not None


def holm(tests: Sequence[Row], family: int = 0) -> list[float]:
    """Each test's p by Holm's method. A larger `family` has more members, which were not run."""
    found, highest, size = [1.0] * len(tests), 0.0, max(family, len(tests))
    for place, (p, number) in enumerate(sorted((_p(test), n) for n, test in enumerate(tests))):
        highest = max(highest, min(1.0, p * (size - place)))
        found[number] = max(highest, tests[number]["p"])
    return found


def _p(test: Row) -> float:
    """A bootstrap's least p would fail in any large family, so there the normal curve decides."""
    p, low, high = float(test["p"]), test.get("difference_low"), test.get("difference_high")
    if p > 2 / RESAMPLES or low is None or high is None:
        return p
    if low == high:
        return 0.0
    errors = abs(test["difference"]) * _ERRORS_IN_AN_INTERVAL / (high - low)
    return min(p, erfc(errors / sqrt(2)))


def corrected(rows: Sequence[Row]) -> list[Row]:
    """Adds `p_corrected`: over a model's tasks for a main score, else over all its scores."""
    found = [{**row, "p_corrected": None} for row in rows]
    models: dict[tuple[object, ...], list[Row]] = {}
    for row in found:
        if is_tested(row) and is_merit(row):
            models.setdefault(tuple(row[name] for name in IDENTITY), []).append(row)
    for own in models.values():
        for family in (own, list(filter(is_evidence, own))):
            for row, p in zip(family, holm(family), strict=True):
                row["p_corrected"] = p
    return found


def standing(row: Row) -> str | None:
    """By its corrected test: better, worse or unclear. None if there was none."""
    if row.get("p_corrected") is None:
        return None
    if row["p_corrected"] >= LEVEL or not row["difference"]:
        return "unclear"
    return "better" if (row["difference"] < 0) == (row["metric"] in _LOWER_IS_BETTER) else "worse"
