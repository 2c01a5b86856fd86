"""The report's verdict: which model to use, and how sure that is."""

from collections.abc import Sequence
from typing import NamedTuple

from distcomp.core.errors import plural
from distcomp.query.contents import RunContents
from distcomp.results.published import with_published
from distcomp.results.tables import (
    LEVEL,
    Cell,
    Figure,
    Row,
    Table,
    by_task,
    difference,
    heading,
    identity,
    is_merit,
    score,
    standing,
)

# A model that answers far fewer items may owe its score to skipping the hard ones.
_COMPARABLE_COVERAGE = 0.9
_FIRST = ("turney2012", "bird", "men-dev")
_LATER = (*_FIRST, "simlex999", "simverb-dev", "ks2013", "sp10k-vo", "sp10k-sv", "sp10k-an")
# The tasks on which each model's settings were chosen.
_TUNED = {"cadd": _FIRST, "cadapt": _FIRST, "expect": _LATER, "cexpect": _LATER}
_STANDINGS = {
    "better": "Better than addition on",
    "worse": "Worse than addition on",
    "unclear": "Cannot be told apart from addition on",
    None: "Not tested against addition on",
}


class Verdict(NamedTuple):
    headline: str
    confidence: str
    points: list[str]
    evidence: Table | None = None


def compared_rows(run: RunContents) -> list[Row]:
    """Each variant's rows once, flagged if it is the recommended one, with published figures."""
    rows = run.rows()
    chosen = {_variant(row) for row in rows if row["model"] == "default"}
    return with_published(
        [{**r, "recommended": _variant(r) in chosen} for r in rows if r["model"] != "default"]
    )


def _variant(row: Row) -> tuple[object, ...]:
    return row["space"], row["training"], row["seed"], row["formula"]


def is_headline(row: Row) -> bool:
    """Of `rank`, only one figure: its others would count the same evidence again."""
    ranked = row["task"] != "rank" or (row["subset"], row["metric"]) == ("all", "within_5")
    return ranked and is_merit(row) and row["value"] is not None


def _name(row: Row) -> str:
    is_main = heading(row) == row["metric"] != "substitution"
    return row["task"] if is_main else f"{row['task']} ({heading(row)})"


def _listed(rows: Sequence[Row]) -> str:
    """Each task once: ml2010 (AN, NN), bird (all)."""
    return ", ".join(
        task if [*map(_name, own)] == [task] else f"{task} ({', '.join(map(heading, own))})"
        for task, own in by_task(rows).items()
    )


def answer(run: RunContents, rows: Sequence[Row]) -> Verdict:
    if (variant := run.record.recommended) is None:
        why = "None of its models composes a vector in the space of the words."
        return Verdict("This run recommends no model", why, [])
    headline = f"Use {variant.label} in the space {variant.space}"
    if any(name in run.record.failures for name in variant.fits.values()):
        failed = f"The recommended model, {variant.label}, failed to train"
        return Verdict(failed, "The cause is given below. Mend it and repeat the run.", [])
    scores = list(filter(is_headline, rows))
    own = [row for row in scores if row["recommended"]]
    if not own:
        return Verdict(headline, "This run has no score for it, so it offers no evidence.", [])

    is_addition = variant.model == "add"
    points = [
        f"{words} {_listed(found)}."
        for verdict, words in _STANDINGS.items()
        if not is_addition
        and (found := [row for row in own if standing(row) == verdict and row["task"] != "rank"])
    ]
    leaders = [_leader(row, scores) for row in own]
    points += _rivals(own, leaders, scores)
    asked = by_task([row for row in rows if row["recommended"] and is_merit(row)])
    if unscored := [task for task in asked if task not in by_task(own)]:
        points.append(f"It covers too few items to have a score on {', '.join(unscored)}.")
    confidence = _confidence(own, scores, is_addition)
    return Verdict(headline, confidence, points, _evidence(own, leaders, scores, is_addition))


def _confidence(own: Sequence[Row], scores: Sequence[Row], is_addition: bool) -> str:
    judged = [row for row in own if row["task"] != "rank"]
    if judged and own[0]["formula"] in _TUNED:
        judged = [row for row in judged if row["task"] not in _TUNED[row["formula"]]]
        if not judged:
            return "This run cannot confirm that: it was chosen on these very tasks. Add another."
    if not judged:
        return (
            "This run cannot confirm that: only rank was scored, and rank alone flatters trained "
            "models. Add a task with people's judgements."
        )
    total = plural(len(judged), "task score")
    total += " that played no part in choosing it" * (own[0]["formula"] in _TUNED)
    if is_addition:
        beaten = {
            _name(row)
            for row in scores
            if row["task"] != "rank" and _can_lead(row) and standing(row) == "better"
        }
        if beaten:
            return f"It is the baseline, and another model beats it on {len(beaten)} of {total}."
        return f"It is the baseline, and no model is shown to beat it on its {total}."
    verdicts = [standing(row) for row in judged]
    better, worse = verdicts.count("better"), verdicts.count("worse")
    if better and worse:
        return (
            f"The evidence is mixed: it beats addition on {better} of {total}, and loses {worse}."
        )
    if better:
        return f"This run supports that: it beats addition on {better} of {total}, and loses none."
    if worse:
        return f"This run speaks against that: it loses to addition on {worse} of {total}."
    return f"This run cannot confirm that: it is not shown to differ from addition on its {total}."


def _can_lead(row: Row) -> bool:
    """Observed vectors are a point of comparison; they cannot stand for an unseen phrase."""
    return bool(row["formula"] != "obs" and not row.get("note"))


def _leader(own: Row, scores: Sequence[Row]) -> Row:
    rivals = [
        row
        for row in scores
        if _name(row) == _name(own)
        and _can_lead(row)
        and row["coverage"] >= _COMPARABLE_COVERAGE * own["coverage"]
    ]
    return max([own, *rivals], key=lambda row: row["value"])


def _title(row: Row, scores: Sequence[Row]) -> str:
    parts = [
        f"seed {row[name]}" if name == "seed" else row[name]
        for name in identity(scores)
        if name != "model"
    ]
    return f"{row['model']} ({', '.join(parts)})" if parts else str(row["model"])


def _rivals(own: Sequence[Row], leaders: Sequence[Row], scores: Sequence[Row]) -> list[str]:
    points, close = [], []
    for ours, leader in zip(own, leaders, strict=True):
        if leader is ours:
            continue
        name = _title(leader, scores)
        if ours["task"] == "rank":
            points.append(
                f"{name} leads on rank. That alone is no reason to choose it: trained models "
                "gain there by learning what all rare phrases share."
            )
        elif None not in (leader["low"], ours["high"]) and leader["low"] > ours["high"]:
            points.append(f"{name} is clearly ahead on {_name(ours)}: the intervals do not meet.")
        else:
            close.append(ours)
    if close:
        points.insert(
            0, f"Other models score higher, with intervals that overlap, on {_listed(close)}."
        )
    return points


def _evidence(
    own: Sequence[Row], leaders: Sequence[Row], scores: Sequence[Row], is_addition: bool
) -> Table:
    tested = [] if is_addition else ["minus addition", "p"]
    lines: list[list[Cell]] = [
        [
            _name(ours),
            score(ours)._replace(standing=None),
            Figure(ours["n"]),
            Figure(ours["coverage"], ".0%"),
            *([difference(ours), Figure(ours["p"], ".3f")] if tested else []),
            _title(leader, scores),
            score(leader)._replace(standing=None, published=None),
        ]
        for ours, leader in zip(own, leaders, strict=True)
    ]
    notes = [
        f"Tests are paired bootstraps at p < {LEVEL}, not corrected for their number. The highest "
        "of many scores is partly luck. The leader is sought among composing models with at least "
        f"{_COMPARABLE_COVERAGE:.0%} of the recommended model's coverage.",
        *sorted({f"{row['caveat']}." for row in own if row["caveat"]}),
    ]
    header = ["task", "score", "n", "coverage", *tested, "leader", "leader's score"]
    return Table("The recommended model", header, lines, notes)
