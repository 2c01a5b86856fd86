"""The tables behind the verdict: against addition, other models and published work."""

from distcomp.query.contents import RunContents
from distcomp.query.scores.items import main_measure
from distcomp.results.published import best_published, with_published
from distcomp.results.significance import LEVEL, Row, corrected, is_main, standing
from distcomp.results.tables import Cell, Figure, Table, difference, heading, p_figure, score
from distcomp.web.report.verdict import TUNED, Findings

_OUTCOMES = {"better": "better", "worse": "worse", "unclear": "no clear difference"}
_SOURCES = {
    "thesis": (
        "The thesis is a study of neural composition models on 2.9 billion tokens of English. Its "
        "figure is the best of 48 configurations, and its Turney questions were other ones."
    ),
    "dima": "Dima (2019) ranked English compounds among skip-gram vectors, with other rivals.",
}


def compared_rows(run: RunContents) -> list[Row]:
    """Each variant's rows once, flagged if it is the recommended one, with published figures."""
    rows = run.rows()
    chosen = {_variant(row) for row in rows if row["model"] == "default"}
    own = [{**r, "recommended": _variant(r) in chosen} for r in rows if r["model"] != "default"]
    return with_published(corrected(own))


def _variant(row: Row) -> tuple[object, ...]:
    return row["space"], row["training"], row["seed"], row["formula"]


def findings(run: RunContents, number: int, rows: list[Row]) -> Findings:
    variants = run.record.variants
    numbers = {_variant({**vars(v), "formula": v.label}): n for n, v in enumerate(variants)}

    def against(row: Row) -> Row:
        theirs, ours = (main_measure(run, n, row["task"]) for n in (numbers[_variant(row)], number))
        return theirs.against(ours) if theirs and ours else {"p": None}

    said = [*run.record.warnings, *run.record.failures]
    unscored = [e["name"] for e in run.record.settings["tasks"]]
    unscored = [name for name in unscored if all(row["task"] != name for row in rows)]
    missing = [name for name in unscored if any(name in problem for problem in said)]
    return Findings(variants[number], rows, against, missing)


def _plain(row: Row | None) -> Figure:
    return score(row)._replace(standing=None, published=None)


def _tuning(found: Findings, lines: list[list[Cell]]) -> list[str]:
    return [TUNED] * any(str(line[0]).endswith("†") for line in lines)


def addition_table(found: Findings) -> Table:
    def outcome(row: Row) -> str:
        if row["words_only"] or row["task"] == "rank":
            return "single words: no model is used" if row["words_only"] else "not counted"
        return _OUTCOMES.get(standing(row) or "", "too few items")

    lines: list[list[Cell]] = []
    for row in found.own:
        lines.append([found.name(row["task"]), _plain(row), Figure(row["coverage"], ".0%")])
        if found.variant.model != "add":
            test = row if row["task"] != "rank" else {**row, "p_corrected": None}
            gap = Figure(None) if row["words_only"] else difference(test)
            lines[-1] += [gap, p_figure(test["p_corrected"]), outcome(row)]
    header, notes = ["task", "score", "coverage"], _tuning(found, lines)
    if found.variant.model != "add":
        header += ["minus addition", "corrected p", "outcome"]
        notes.append(
            "Each task counts once, by its main score. Tests are paired bootstraps on the items "
            f"that both models cover, at p < {LEVEL} after Holm's correction for the tasks. "
            "Intervals are not corrected, so one may exclude 0 where the test does not."
        )
    return Table(f"{found.variant.label} in the space {found.variant.space}", header, lines, notes)


def rivals_table(found: Findings) -> Table:
    lines: list[list[Cell]] = [
        [
            found.name(task),
            found.title(row),
            _plain(row),
            difference(row),
            p_figure(row["p_corrected"]),
        ]
        for task, row in found.leads.items()
    ]
    label = found.variant.label
    header = ["task", "model", "score", f"minus {label}", "corrected p"]
    notes = [
        "The correction is for every model that could have led. Left out are obs, which composes "
        "nothing, and any model that has a note under its scores or covers far fewer items.",
        *_tuning(found, lines),
    ]
    return Table("Where another model leads", header, lines, notes, rival=label)


def published_table(found: Findings) -> Table:
    lines: list[list[Cell]] = []
    sources = set()
    for row in found.rows:
        is_shown = row["task"] != "rank" or is_main(row)
        is_shown &= row["metric"] not in ("mean_high", "mean_low") and row["low"] is not None
        if row["recommended"] and is_shown and (best := best_published(row)):
            source, model, value = best
            sources.add(source)
            ours, where = _plain(row), "the thesis" if source == "thesis" else "Dima"
            name = found.name(row["task"])
            lines.append(
                [name, heading(row), ours, Figure(value, ours.style), f"{model}, in {where}"]
            )
    notes = [
        "The corpora differ, so these are landmarks and no test. Only models that compose count.",
        *(_SOURCES[source] for source in sorted(sources, reverse=True)),
        *_tuning(found, lines),
    ]
    header = ["task", "score", found.variant.label, "best published", "its model"]
    return Table("Beside published work", header, lines, notes)
