"""The items of each task on which the recommended model is furthest from people."""

from collections.abc import Sequence

import numpy as np

from distcomp.core.arrays import Array
from distcomp.evaluation.task import Term
from distcomp.query.scores.items import Scored, mean_ratings
from distcomp.results.tables import Cell, Figure, Table

_SHOWN, _ANSWERS = 6, 3


def mistakes(found: Scored) -> Table:
    covered = np.flatnonzero(found.measure.covered)
    header, rows = (_misrated if len(found.measure.gold) else _missed)(found, covered)
    notes = []
    if len(lacking := np.flatnonzero(~found.measure.covered)):
        some = "; ".join(found.text(found.items[n]) for n in lacking[:_ANSWERS])
        notes.append(f"No answer for {len(lacking):,} of {len(found.items):,}, such as: {some}.")
    return Table(f"Mistakes on {found.task.name}", header, rows, notes)


def _places(values: Array) -> Array:
    """The share of the values that are lower, with half of those that are the same."""
    ordered = np.sort(values)
    ends = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return np.asarray(sum(ends) / (2 * max(1, len(values))))


def _misrated(found: Scored, covered: Array) -> tuple[list[str], list[list[Cell]]]:
    ratings, guesses = mean_ratings(found.measure)[covered], found.measure.values[covered]
    theirs, ours = _places(ratings), _places(guesses)
    order = np.argsort(theirs - ours, kind="stable")
    ends = {
        "too high": [n for n in order[: _SHOWN // 2] if ours[n] > theirs[n]],
        "too low": [n for n in order[::-1][: _SHOWN // 2] if ours[n] < theirs[n]],
    }
    rows: list[list[Cell]] = [
        [
            found.text(found.items[covered[n]]),
            end,
            Figure(float(ratings[n]), ".2f"),
            Figure(float(theirs[n]), ".0%"),
            Figure(float(ours[n]), ".0%"),
        ]
        for end, numbers in ends.items()
        for n in numbers
    ]
    return ["item", "rated", "people's rating", "people's percentile", "model's percentile"], rows


def _missed(found: Scored, covered: Array) -> tuple[list[str], list[list[Cell]]]:
    def text(terms: Sequence[Term]) -> str:
        return "; ".join(map(found.candidate.text_of, terms[:_ANSWERS]))

    values = found.measure.values
    # Many are simply wrong, and the first of those would all be from the start of the alphabet.
    wrong = np.random.default_rng(0).permutation(covered[values[covered] < 1])
    worst = wrong[np.argsort(values[wrong], kind="stable")][:_SHOWN]
    items = [found.items[n] for n in worst]
    rows: list[list[Cell]] = [[found.text(item), text(item.right)] for item in items]
    guesses = [guess for item in items if (guess := found.task.guess(found.candidate, item))]
    if guesses:
        return ["item", "right", "chosen"], [
            [*row, text([guess])] for row, guess in zip(rows, guesses, strict=True)
        ]
    return ["item", "right", found.measure.metric], [
        [*row, Figure(float(values[n]), ".2f")] for row, n in zip(rows, worst, strict=True)
    ]
