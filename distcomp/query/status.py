"""Which stages of a run are done, running or stale."""

import time
from contextlib import suppress
from typing import Any

from distcomp.cluster.dashboard import read_saved_link
from distcomp.corpus.files import CorpusFile, changed_files, missing_files
from distcomp.store.artefact import in_parallel, read_stamped
from distcomp.store.keys import algorithm
from distcomp.store.location import DamagedError
from distcomp.store.pace import pace
from distcomp.store.record import RunRecord
from distcomp.store.run_folder import STAGES, RunFolder


def read_status(folder: RunFolder) -> dict[str, Any]:
    job = _job(folder)
    if job and not folder.exists():
        nothing: dict[str, Any] = {"progress": {}, "failures": {}, "dashboard": None}
        lists: dict[str, Any] = {
            key: [] for key in ("stages", "changed_files", "missing_files", "warnings", "outdated")
        }
        return {"running": False, "job": job, **nothing, **lists}
    content = folder.read()
    record = content.latest
    try:
        progress = folder.progress.read_json() if folder.is_running() else {}
    except DamagedError:  # the run has just ended
        progress = {}
    if "dashboard_file" in progress:
        progress["dashboard"] = read_saved_link(progress.pop("dashboard_file"))
    inputs = [CorpusFile(**vars(file)) for file in (*record.files, *record.lists)]
    changed, missing = changed_files(inputs, record.corpus), missing_files(inputs)
    differing = {*changed, *missing}
    # Lists and tasks decide which words get vectors, but not how the corpus is read.
    only_lists_differ = differing <= {file.path for file in record.lists}
    stages = []
    for stage in STAGES:
        is_stale = differing and not (stage == "ingest" and only_lists_differ)
        artefacts = folder.artefacts(record, stage)
        finished = sum(in_parallel(lambda each: each.finished, list(artefacts.values())))
        if any(step.get("stage") == stage for step in (progress, *progress.get("steps", ()))):
            state = "running"
        elif not artefacts:
            state = "not needed"
        elif finished == len(artefacts):
            state = "stale" if is_stale else "done"
        elif any(name in artefacts for name in record.failures):
            state = "failed"
        else:
            state = "stale" if stage in content.built else "pending"
        stages.append({"stage": stage, "state": state, "finished": finished, "of": len(artefacts)})
    return {
        "running": bool(progress),
        "dashboard": progress.get("dashboard"),
        "progress": {**progress, **pace(progress, time.time())} if progress else {},
        "job": job,
        "stages": stages,
        "changed_files": changed,
        "missing_files": missing,
        "outdated": _outdated(folder, record),
        "failures": record.failures,
        "warnings": record.warnings,
    }


def _outdated(folder: RunFolder, record: RunRecord) -> list[dict[str, str]]:
    """What older code built, and repeating the command would build again."""
    found: dict[str, Any] = {}
    for name, artefact in folder.artefacts(record).items():
        version, change = algorithm(artefact.kind)
        if version > 1 and artefact.kind not in found and artefact.finished:
            with suppress(DamagedError):
                is_old = artefact.manifest["version"] < version
                found[artefact.kind] = is_old and {
                    "stage": record.artefacts[name].stage,
                    "why": change,
                }
    return list(filter(None, found.values()))


def _job(folder: RunFolder) -> dict[str, Any] | None:
    """The last one that was submitted."""
    if not folder.job.exists():
        return None
    from distcomp.cluster.batch import follow

    return follow(read_stamped(folder.job))
