"""Check all that a run has stored."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from distcomp.store.artefact import MANIFEST, Artefact
from distcomp.store.integrity import fault_of, made_from
from distcomp.store.run_folder import RunFolder


def verify(folder: RunFolder) -> dict[str, Any]:
    """Each damaged artefact gets a note, on which the next run rebuilds it."""
    completed = folder.read().completed
    named: dict[Artefact, dict[str, str]] = {}
    for record in folder.records():
        for name, artefact in folder.artefacts(record).items():
            named.setdefault(artefact, {"name": name, "stage": record.artefacts[name].stage})
    finished = [artefact for artefact in named if artefact.finished]
    with ThreadPoolExecutor(4) as threads:
        faults = dict(zip(finished, threads.map(fault_of, finished), strict=True))
    damaged = {artefact: fault for artefact, fault in faults.items() if fault}
    if completed:
        unbuilt = set(completed.unbuilt)
        for name, artefact in folder.artefacts(completed).items():
            if name not in unbuilt and artefact not in faults:
                damaged[artefact] = f"{artefact / MANIFEST} is missing."
    lost = [artefact for artefact in named if artefact in damaged or artefact not in faults]
    following = {
        each
        for store in {artefact.store for artefact in lost}
        for each in made_from([a for a in lost if a.store == store], store)
    }
    return {
        "checked": len(finished),
        "damaged": [{**named[a], "folder": a.folder.url, "fault": f} for a, f in damaged.items()],
        "also_rebuilt": [named[a]["name"] for a in named if a in following and a not in damaged],
        "missing": [named[artefact] for artefact in lost if artefact not in damaged],
    }
