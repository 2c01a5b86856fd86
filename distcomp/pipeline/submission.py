"""Send the driver to the cluster too, so that a run outlives the terminal."""

import json
import os
import shlex
import time
import uuid
from pathlib import Path
from typing import Any

import yaml

from distcomp.cluster import kubernetes, tls
from distcomp.cluster.batch import SYSTEMS, Batch, follow
from distcomp.cluster.profile import BATCH_SYSTEMS, KUBERNETES, Profile, load_profile
from distcomp.core.credentials import redacted
from distcomp.core.errors import InputError
from distcomp.pipeline.config_files import INPUT_KEYS, load_config
from distcomp.pipeline.model_list import list_models
from distcomp.pipeline.runner import Request
from distcomp.store.artefact import read_stamped, sealed
from distcomp.store.location import Location
from distcomp.store.locks import waiting_for


def submit(request: Request, dry_run: bool) -> dict[str, Any]:
    """The job's `id`, `log` and so on; in a dry run, its `scripts` by name."""
    profile, given = load_profile(request.cluster, request.cluster_settings, request.workers)
    if profile.kind == KUBERNETES:
        return _to_kubernetes(request, profile, given, dry_run)
    if profile.kind not in BATCH_SYSTEMS:
        raise InputError(
            f"the cluster {request.cluster} takes no jobs. Use `distcomp run` with it, or submit "
            f"to one of: {', '.join([*BATCH_SYSTEMS, KUBERNETES])}."
        )
    return _to_batch(request, profile, given, dry_run)


def _files(settings: dict[str, Any], profile: dict[str, Any]) -> dict[str, str]:
    """The job gets copies, so that a later edit does not change what is waiting in the queue."""
    if redacted([settings, profile]) != [settings, profile]:
        raise InputError(
            "an address in the settings holds credentials, which would be written into the job.\n"
            "Give them in the environment instead, or copy the files to a disk."
        )
    contents = {"settings.yaml": settings, "cluster.yaml": profile}
    return {name: json.dumps(each, indent=1, ensure_ascii=False) for name, each in contents.items()}


def _arguments(request: Request, prefix: str) -> list[str]:
    return [
        *("run", f"{prefix}settings.yaml", "--output", request.folder.root.url),
        *("--cluster", f"{prefix}cluster.yaml", "--until", request.stages[-1]),
        *["--performance-report"] * request.performance_report,
    ]


def _to_batch(
    request: Request, profile: Profile, given: dict[str, Any], dry_run: bool
) -> dict[str, Any]:
    folder, plan = request.folder, request.plan()  # so that a mistake shows now, not on Monday
    logs = request.logs(profile.logs)
    name = f"driver-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
    batch, files = Batch(profile, logs), _files(plan.given, {**given, "logs": str(logs)})
    script = batch.script(profile.driver, "distcomp", f"{name}.log", _driver(request, batch, name))
    keys = (
        Path(profile.certificates or f"{profile.keys}/KEYS").expanduser() if profile.tls else None
    )
    address = f"{'tls' if keys else 'tcp'}://DRIVER:PORT"
    workers = {
        pool: batch.worker_script(pool, f"{pool}-ID", address, keys) for pool in profile.pools
    }
    notes = plan.notes + plan.warnings
    if dry_run:
        scripts = {"driver": script, **workers, **{f"{name}.{n}": t for n, t in files.items()}}
        return {"scripts": scripts, "notes": notes}
    for each in (script, *workers.values()):
        batch.try_out(each)
    with waiting_for(folder.root / ".submit.lock"):
        if folder.is_running():
            raise InputError(f"another distcomp is working on {folder.shown}. Wait for it.")
        if folder.job.exists() and (last := follow(read_stamped(folder.job)))["active"]:
            raise InputError(
                f"job {last['id']} is already queued for {folder.shown}. Wait for it, or end it "
                f"with `{last['cancel']}`."
            )
        folder.begin(plan.task_files)  # a compute node may have no way out
        for suffix, text in {**files, "sh": script}.items():
            Location(str(logs / f"{name}.{suffix}")).write_bytes(os.fsencode(text))
        number = batch.submit(script)
        job = {
            "kind": profile.kind,
            "id": number,
            "log": str(logs / f"{name}.log"),
            "renewals": str(logs / f"{name}.renewals"),
            "cancel": f"{SYSTEMS[profile.kind].cancel} {number}",
        }
        folder.job.write_json(sealed(job))
    return {**job, "dashboard": profile.dashboard, "notes": notes}


def _driver(request: Request, batch: Batch, name: str) -> list[str]:
    """Shortly before its walltime the driver stops and queues itself again, to go on from there."""
    driver, prefix = batch.profile.driver, f"{batch.logs / name}."
    margin = min(300, driver.walltime // 5)
    limit = driver.walltime - margin
    command = [batch.python, "-P", "-m", "distcomp", *_arguments(request, prefix)]
    renewals, again = f"{name}.renewals", shlex.join(batch.system.submit)
    return [
        f"cd {shlex.quote(os.getcwd())} || exit",
        f"timeout --kill-after={margin // 2 + 1} $((SECONDS < {limit} ? {limit} - SECONDS : 1)) \\",
        f"    {shlex.join(command)}",
        "status=$?",
        f"if [ $status -ge 124 ] && [ $SECONDS -ge {limit} ]; then",
        f"    cd {shlex.quote(str(batch.logs))} && touch {renewals} || exit",
        f'    if [ "$(wc -l <{renewals})" -lt {driver.renewals} ]; then',
        '        echo "The walltime is nearly over. The run goes on in this job:"',
        f"        {again} <{name}.sh | tee -a {renewals}",
        '        exit "${PIPESTATUS[0]}"',
        "    fi",
        '    echo "The walltime and driver.renewals are used up. Submit the run again."',
        "fi",
        "exit $status",
    ]


def _to_kubernetes(
    request: Request, profile: Profile, given: dict[str, Any], dry_run: bool
) -> dict[str, Any]:
    """The files are the pods' to find, so only the settings can be checked here."""
    config, settings = load_config(request.source, request.settings)
    list_models(config)
    if not settings.keys() & set(INPUT_KEYS):
        raise InputError(
            "there is no corpus. Name one with --corpus PATH, or in the configuration."
        )
    places = [request.folder.root.url, *filter(None, [config.cache]), *config.counts]
    lists = (*config.triples, *config.compounds, *config.phrases.lists, *config.training.sets)
    entries: tuple[Any, ...] = (*config.corpus, *config.vectors, *lists, *config.tasks)
    places += [entry.path for entry in entries if entry.path]
    for place in places:
        if "://" not in place and not (
            profile.volume and Path(place).is_relative_to(profile.volume.path)
        ):
            raise InputError(
                f"the pods could not see {place}. Use s3://, or a path on the volume that "
                "cluster.volume.claim and cluster.volume.path describe."
            )
    name = kubernetes.job_name(request.folder.root.name)
    inside = {**given, "job": name, "address": kubernetes.scheduler_address(profile, name)}
    files = _files(settings, {**inside, "certificates": kubernetes.KEYS if profile.tls else None})
    certificate = dict.fromkeys((tls.CERTIFICATE, tls.KEY), "(made when the job is submitted)")
    if not dry_run:
        certificate = tls.new_certificate()
    arguments = _arguments(request, f"{kubernetes.FILES}/")
    resources = kubernetes.manifests(profile, name, arguments, files, certificate)
    if dry_run:
        text = yaml.safe_dump_all(json.loads(json.dumps(resources)), sort_keys=False)
        return {"scripts": {"manifests": text}, "notes": []}
    kubernetes.create(resources)
    kubectl = f"kubectl --namespace {profile.namespace}"
    return {
        "kind": KUBERNETES,
        "id": name,
        "log": f"{kubectl} logs --follow {name}-runner",
        "cancel": f"{kubectl} delete daskjob {name}",
        "dashboard": f"{kubectl} port-forward service/{name}-scheduler 8787",
        "notes": [],
    }
