"""Which stages of a run are done, running or stale."""

import time
from typing import Any

from distcomp.core.errors import InputError
from distcomp.corpus.files import CorpusFile, find_files
from distcomp.store.artefact import in_parallel, read_stamped
from distcomp.store.location import DamagedError
from distcomp.store.pace import pace
from distcomp.store.run_folder import STAGES, RunFolder


def read_status(folder: RunFolder) -> dict[str, Any]:
    job = _job(folder)
    if job and not folder.exists():
        nothing: dict[str, Any] = {"progress": {}, "failures": {}, "dashboard": None}
        lists: dict[str, Any] = {key: [] for key in ("stages", "changed_files", "warnings")}
        return {"running": False, "job": job, **nothing, **lists}
    content = folder.read()
    record = content["latest"]
    try:
        progress = folder.progress.read_json() if folder.is_running() else {}
    except DamagedError:  # the run has just ended
        progress = {}
    changed = [file["path"] for file in record["files"] if _has_changed(CorpusFile(**file))]
    known = {file["path"] for file in record["files"]}
    changed += [
        path for pattern in record["corpus"] for path in _paths(pattern) if path not in known
    ]
    stages = []
    for stage in STAGES:
        artefacts = folder.artefacts(record, stage)
        finished = sum(in_parallel(lambda each: each.finished, list(artefacts.values())))
        if progress.get("stage") == stage:
            state = "running"
        elif not artefacts:
            state = "not needed"
        elif finished == len(artefacts):
            state = "stale" if changed else "done"
        elif any(name in artefacts for name in record["failures"]):
            state = "failed"
        else:
            state = "stale" if stage in content["built"] else "pending"
        stages.append({"stage": stage, "state": state, "finished": finished, "of": len(artefacts)})
    return {
        "running": bool(progress),
        "dashboard": progress.get("dashboard"),
        "progress": {**progress, **pace(progress, time.time())} if progress else {},
        "job": job,
        "stages": stages,
        "changed_files": changed,
        "failures": record["failures"],
        "warnings": record["warnings"],
    }


def _job(folder: RunFolder) -> dict[str, Any] | None:
    """The last one that was submitted. `active` is None where its system cannot be asked."""
    if not folder.job.exists():
        return None
    from distcomp.cluster.batch import is_queued

    job = read_stamped(folder.job)
    return {**job, "active": is_queued(job["kind"], job["id"])}


def _paths(pattern: str) -> list[str]:
    try:
        return [] if "://" in pattern else [file.path for file in find_files(pattern)[0]]
    except InputError:
        return []


def _has_changed(file: CorpusFile) -> bool:
    """A corpus that was moved away leaves its run as good as it was."""
    try:
        return "://" not in file.path and CorpusFile.at(file.path) != file
    except InputError:
        return False
