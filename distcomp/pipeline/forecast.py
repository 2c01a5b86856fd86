"""What a command would rebuild, why, and roughly what that takes."""

from collections import Counter
from contextlib import suppress
from typing import Any

from distcomp.core.errors import plural
from distcomp.pipeline.estimates import Estimates
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.record import changes
from distcomp.pipeline.runner import Request, look_ahead
from distcomp.pipeline.sources import shown
from distcomp.store.artefact import Artefact, in_parallel
from distcomp.store.integrity import made_from, suspects
from distcomp.store.keys import algorithm
from distcomp.store.location import DamagedError

_REASONS_SHOWN = 3


def forecast(request: Request) -> dict[str, Any]:
    stages, where, plan = request.stages, request.where(), look_ahead(request)
    in_parallel(lambda each: each.finished, list(plan.values()))
    doubtful = suspects(plan.store)
    doubtful += made_from([*doubtful, *(a for a in plan.values() if not a.finished)], plan.store)
    before: dict[str, Artefact] = {}
    for record in request.folder.records():  # the completed one last, so that it wins
        before |= {n: a for n, a in request.folder.artefacts(record).items() if a.finished}
    paths = {file.path for record in request.folder.records() for file in record.files}
    missing = {name: a for name, a in plan.items() if not a.finished or a in doubtful}
    estimates = Estimates(plan)
    rows: list[dict[str, Any]] = []
    sizes = Counter(plan.maker(name).stage for name in plan)
    for stage in filter(sizes.get, stages):
        own = {name: a for name, a in missing.items() if plan.maker(name).stage == stage}
        reasons = Counter(
            "damaged, or made from what is lost"
            if artefact in doubtful
            else _why(plan, name, before, paths, missing)
            for name, artefact in own.items()
        )
        distinct = {artefact: name for name, artefact in own.items()}.values()
        costs = [estimates.of(name) for name in distinct]
        rows.append(
            {
                "stage": stage,
                "build": len(own),
                "of": sizes[stage],
                "why": _summary(list(reasons)),
                "disk": round(sum(cost.disk for cost in costs)),
                "scratch": round(sum(cost.scratch for cost in costs)),
                "memory": round(max((cost.memory for cost in costs), default=0)),
            }
        )
    kept = sum(row["disk"] for row in rows)
    # A later stage's steps may be finished while an earlier one's still hold their scratch.
    peak = kept + max((row["scratch"] for row in rows), default=0)
    return {
        "stages": rows,
        "disk": kept,
        "peak_disk": peak,
        "free_disk": _free_disk(plan),
        "memory": max((row["memory"] for row in rows), default=0),
        "worker_memory": _worker_memory(where, request.workers),
        "shape": estimates.shape,
        "notes": plan.notes + plan.warnings,
    }


def _why(
    plan: Plan,
    name: str,
    before: dict[str, Artefact],
    paths: set[str],
    missing: dict[str, Artefact],
) -> str:
    artefact = plan[name]
    if artefact.kind != "tokens" and artefact.scratch.files():
        return "interrupted"
    if not before:
        return "never built"
    if name in before and before[name].key == artefact.key:
        return "built, but with another cache"
    with suppress(DamagedError):
        if name in before and before[name].manifest["version"] != artefact.recipe["version"]:
            return algorithm(artefact.kind)[1]
    if artefact.kind == "tokens":
        first, *others = (plan.sources[number].file.path for number in plan.readings[name])
        if others:
            return (
                f"one of {len(others) + 1:,} small files from {shown(first)} on is new or changed"
            )
        return f"{shown(first)} {'or how to read it has changed' if first in paths else 'is new'}"
    if name not in before:
        return "never built"
    with suppress(DamagedError):
        old, new = before[name].manifest["settings"], artefact.recipe["settings"]
        if old is not None and (changed := list(changes(old, new))):
            return "; ".join(_in_words(change) for change in changed)
    stage_of = {each.name: plan.maker(other).stage for other, each in plan.items()}
    rebuilt = {each.name for each in missing.values()}
    sources = [stage_of[each] for each in artefact.recipe["inputs"] if each in rebuilt]
    if artefact.kind == "words":
        return "the corpus has changed"
    return f"follows {sources[-1]}" if sources else "its inputs have changed"


def _in_words(change: str) -> str:
    """Some settings enter a key only as a hash."""
    return {
        "wanted": "the tasks or lists have changed",
        "barred": "the tasks have changed",
        "listed": "the list has changed",
        "task": "the task has changed",
        "grammar": "the corpus or its description has changed",
        "names": "the files' names have changed",
        "metadata": "a table of metadata has changed",
        "run": "the results have changed",
    }.get(change.partition(" ")[0], change)


def _summary(reasons: list[str]) -> str:
    causes = [reason for reason in reasons if not reason.startswith("follows")] or reasons[:1]
    more = len(causes) - _REASONS_SHOWN
    return "; ".join(causes[:_REASONS_SHOWN] + [f"and {plural(more, 'other')}"] * (more > 0))


def _free_disk(plan: Plan) -> int | None:
    import shutil

    if plan.store.is_remote:
        return None
    return shutil.disk_usage(next(path for path in plan.store.path.parents if path.exists())).free


def _worker_memory(where: Any, workers: int | None) -> int | None:
    from distcomp.cluster.connect import local_workers

    if pool := getattr(where, "pools", {}).get("workers"):
        return int(pool.memory // pool.cores)
    kind = getattr(where, "kind", None)
    return (
        local_workers(1 if kind == "inline" else workers)[1]
        if kind in ("local", "inline")
        else None
    )
