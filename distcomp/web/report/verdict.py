"""The report's verdict: which model to use, and how sure that is. It follows the paired tests."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from distcomp.core.errors import plural
from distcomp.files.shipped import shipped_data
from distcomp.results.significance import Row, holm, is_evidence, is_main, is_tested, standing
from distcomp.results.tables import identity
from distcomp.store.record import VariantRecord

# A model that answers far fewer items may owe its score to skipping the hard ones.
_COMPARABLE_COVERAGE = 0.9
_STANDINGS = {
    "better": "Better than addition on",
    "worse": "Worse than addition on",
    "unclear": "Not shown to differ from addition on",
}
TUNED = "† The model's settings were chosen on this task, so its score there is optimistic."


class Verdict(NamedTuple):
    headline: str
    confidence: str
    points: Sequence[str] = ()


@dataclass
class Findings:
    """What the scores say of the recommended model."""

    variant: VariantRecord
    rows: Sequence[Row]  # with corrected tests against addition, and flagged if `recommended`
    against: Callable[[Row], Row]  # another model's paired test against the recommended one
    missing: Collection[str] = ()  # tasks that were asked for, and have no rows

    @cached_property
    def own(self) -> list[Row]:
        """One for each task."""
        return [row for row in self.rows if row["recommended"] and is_main(row)]

    @cached_property
    def judged(self) -> list[Row]:
        """Those that could show one model to be better than another."""
        return [row for row in self.own if is_evidence(row) and row["value"] is not None]

    @cached_property
    def leads(self) -> dict[str, Row]:
        """By task, the test of the model that scores highest, if it is above the recommended."""
        tests, family = [], 0
        for own in self.judged:
            rivals = [row for row in self.rows if _is_rival(row, own)]
            family += len(rivals)  # the leader was picked from all of them
            leader = max([own, *rivals], key=lambda row: row["value"])
            if leader is not own and is_tested(test := {**leader, **self.against(leader)}):
                tests.append(test)
        found = zip(tests, holm(tests, family), strict=True)
        return {test["task"]: {**test, "p_corrected": p} for test, p in found}

    def is_tuned(self, task: str) -> bool:
        return task in shipped_data("evaluation/tuned")["tuned"].get(self.variant.model, ())

    def name(self, task: str) -> str:
        return task + " †" * self.is_tuned(task)

    def title(self, row: Row) -> str:
        varying = identity([each for each in self.rows if not each["words_only"]])
        parts = [f"seed {row[n]}" if n == "seed" else row[n] for n in varying if n != "model"]
        return f"{row['model']} ({', '.join(parts)})" if parts else str(row["model"])


def _is_rival(row: Row, own: Row) -> bool:
    """Observed vectors cannot stand for an unseen phrase, and addition has its own test."""
    is_baseline = row["formula"] == "add" and row["space"] == own["space"]
    return bool(
        (row["task"], is_main(row), row["recommended"]) == (own["task"], True, False)
        and not (row["value"] is None or row["formula"] == "obs" or row["note"] or is_baseline)
        and row["coverage"] >= _COMPARABLE_COVERAGE * own["coverage"]
    )


def answer(found: Findings) -> Verdict:
    variant, is_addition = found.variant, found.variant.model == "add"
    tested = [row for row in found.judged if standing(row)]
    outcomes = {name: [row for row in tested if standing(row) == name] for name in _STANDINGS}
    ahead = [row for row in found.leads.values() if standing(row) == "better"]

    def listed(rows: Sequence[Row]) -> str:
        return ", ".join(found.name(row["task"]) for row in rows)

    points = [
        f"{_STANDINGS[name]} {listed(rows)}."
        for name, rows in outcomes.items()
        if rows and not is_addition
    ]
    points += [f"{found.title(row)} is ahead of it on {listed([row])}." for row in ahead]
    if close := [row for row in found.leads.values() if row not in ahead]:
        points.append(f"Another model scores higher on {listed(close)}, which may be chance.")
    if few := [row for row in found.own if is_evidence(row) and row not in tested]:
        points.append(f"It covers too few items for a test on {listed(few)}.")
    known = shipped_data("evaluation/tuned")["seen"].get(variant.model, ())
    if seen := listed([row for row in tested if row["task"] in known]):
        points.append(
            f"Its scores on {seen} are not blind: they had been seen before it was chosen."
        )
    if found.missing:
        points.append(f"There is no score on {', '.join(found.missing)}: see Problems.")

    headline = f"Use {variant.label} in the space {variant.space}"
    if outcomes["worse"] and not outcomes["better"] and not is_addition:
        headline = f"Use add in the space {variant.space}, and not {variant.label}"
    elif ahead or (outcomes["worse"] and not is_addition):
        headline += ", but not for everything"
    if not tested:
        return Verdict(headline, _why_untested(found.own), points)
    if is_addition:
        return Verdict(headline, _of_addition(found, tested, len(ahead)), points)
    return Verdict(headline, _against_addition(found, tested), points)


def _why_untested(own: Sequence[Row]) -> str:
    if not (scored := [row for row in own if row["value"] is not None]):
        return "This run has no score for it, so it offers no evidence."
    if any(map(is_evidence, own)):
        cause = "too few items are covered for a test"
    elif all(row["task"] == "rank" for row in scored):
        cause = "only rank was scored, and rank alone flatters trained models"
    else:
        cause = "people's ratings of single words cannot tell models of phrases apart"
    return f"This run cannot confirm that: {cause}. Add a task with judgements of phrases."


def _of_addition(found: Findings, tested: Sequence[Row], beaten: int) -> str:
    tasks = plural(len(tested), "task")
    if beaten:
        return f"It is the baseline, and another model beats it on {beaten} of {tasks}."
    if not any(_is_rival(row, own) for own in tested for row in found.rows):
        return "It is the baseline, and this run has no other model to set against it."
    return f"It is the baseline, and no model is shown to beat it on its {tasks}."


def _against_addition(found: Findings, tested: Sequence[Row]) -> str:
    """A loss counts wherever it falls, and a win supports the model only where it was not tuned."""
    fresh = [row for row in tested if not found.is_tuned(row["task"])]
    tuned = [row for row in tested if row not in fresh]
    outcomes = set(map(standing, tested))
    if {"better", "worse"} <= outcomes:
        opening = "The evidence is mixed"
    elif "worse" in outcomes:
        opening = f"This run speaks against {found.variant.label}"
    elif "better" in map(standing, fresh):
        opening = "This run supports that"
    else:
        opening = "This run cannot confirm that"
    kinds = [(fresh, " that it was not tuned on" * bool(tuned)), (tuned, " that it was tuned on")]
    return " ".join([f"{opening}.", *(_tally(rows, kind) for rows, kind in kinds if rows)])


def _tally(rows: Sequence[Row], kind: str) -> str:
    better, worse = ([*map(standing, rows)].count(name) or "none" for name in ("better", "worse"))
    return (
        f"Of {plural(len(rows), 'task')}{kind}, it beats addition on {better} and loses on {worse}."
    )
