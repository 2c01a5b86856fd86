"""A run as a DaskJob for the Dask operator, and the scaling of its workers from inside."""

import json
import re
import subprocess
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from distcomp.cluster.dashboard import GUARD_ARGUMENTS
from distcomp.cluster.pools import Member, Pool
from distcomp.cluster.profile import Job, Profile
from distcomp.cluster.tls import tls_arguments
from distcomp.cluster.tuning import (
    SCHEDULER_SETTINGS,
    WORKER_SETTINGS,
    as_environment,
    worker_arguments,
)
from distcomp.core.errors import ClusterError, InputError

Manifest = dict[str, Any]
FILES, KEYS = "/etc/distcomp", "/etc/distcomp-keys"
_API = "kubernetes.dask.org/v1"
_PORT, _DASHBOARD = 8786, 8787
_RETRY_SECONDS = 5.0
_OPERATOR = {"app.kubernetes.io/name": "dask-kubernetes-operator"}


def job_name(run: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", run.lower())[:16].strip("-")
    return f"distcomp-{stem}-{uuid.uuid4().hex[:5]}".replace("--", "-")


def scheduler_address(profile: Profile, name: str) -> str:
    protocol = "tls" if profile.tls else "tcp"
    return f"{protocol}://{name}-scheduler.{profile.namespace}.svc:{_PORT}"


def _pod(
    profile: Profile, name: str, role: str, job: Job, command: Sequence[str], dask: dict[str, Any]
) -> Manifest:
    sources: dict[str, tuple[str, Manifest]] = {}
    if profile.tls:
        sources["keys"] = KEYS, {"secret": {"secretName": name}}
    if role == "driver":
        sources["files"] = FILES, {"configMap": {"name": name}}
    if profile.volume and role != "scheduler":
        claim = {"persistentVolumeClaim": {"claimName": profile.volume.claim}}
        sources["data"] = profile.volume.path, claim
    variables = {**as_environment(dask), **profile.environment}
    memory = f"{job.memory >> 20}Mi"
    container: Manifest = {
        "name": role,
        "image": profile.image,
        "command": list(command),
        "env": [{"name": key, "value": _literal(value)} for key, value in variables.items()],
        "resources": {
            "requests": {"cpu": str(job.cores), "memory": memory},
            "limits": {"memory": memory, **({"nvidia.com/gpu": "1"} if role == "gpu" else {})},
        },
        "volumeMounts": [{"name": key, "mountPath": path} for key, (path, _) in sources.items()],
    }
    if profile.secret and role != "scheduler":
        container["envFrom"] = [{"secretRef": {"name": profile.secret}}]
    # A new volume belongs to root.
    group = profile.volume.group if profile.volume and "data" in sources else None
    access = {} if group is None else {"fsGroup": group, "fsGroupChangePolicy": "OnRootMismatch"}
    return {
        "securityContext": access,
        "containers": [container],
        "volumes": [{"name": key, **source} for key, (_, source) in sources.items()],
        "automountServiceAccountToken": role == "driver",
    }


def _literal(text: str) -> str:
    """Kubernetes would expand $(NAME)."""
    return text.replace("$", "$$")


def _worker(profile: Profile, name: str, pool: str, replicas: int) -> Manifest:
    job = profile.pools[pool]
    command = [
        *("dask", "worker", scheduler_address(profile, name), "--name", "$(DASK_WORKER_NAME)"),
        *worker_arguments(pool, job.cores, job.memory),
        *(tls_arguments(KEYS) if profile.tls else []),
    ]
    return {"replicas": replicas, "spec": _pod(profile, name, pool, job, command, WORKER_SETTINGS)}


def _scheduler(profile: Profile, name: str) -> Manifest:
    command = ["dask", "scheduler", "--port", str(_PORT), "--dashboard-address", f":{_DASHBOARD}"]
    command += tls_arguments(KEYS) if profile.tls else []
    # The operator would use the scheduler's web server only to shrink a group of workers, to scale
    # adaptively or to end an idle cluster. None of these is asked of it, so no route stays open.
    command += GUARD_ARGUMENTS
    size = Job.model_validate({"memory": "2GB"})
    pod = _pod(profile, name, "scheduler", size, command, SCHEDULER_SETTINGS)
    ports = {"tcp-comm": _PORT, "http-dashboard": _DASHBOARD}  # the operator looks for these names
    pod["containers"][0] |= {
        "ports": [{"name": n, "containerPort": p, "protocol": "TCP"} for n, p in ports.items()],
        "readinessProbe": {"tcpSocket": {"port": "http-dashboard"}},
    }
    service = {
        "type": "ClusterIP",
        "selector": {"dask.org/cluster-name": name, "dask.org/component": "scheduler"},
        "ports": [
            {"name": n, "port": p, "targetPort": n, "protocol": "TCP"} for n, p in ports.items()
        ],
    }
    return {"spec": pod, "service": service}


def _fence(name: str) -> Manifest:
    """Only the job's own pods and the operator may connect to its pods."""
    own = {"matchLabels": {"dask.org/cluster-name": name}}
    operator = {"namespaceSelector": {}, "podSelector": {"matchLabels": _OPERATOR}}
    return {
        "podSelector": own,
        "policyTypes": ["Ingress"],
        "ingress": [{"from": [{"podSelector": own}, operator]}],
    }


def manifests(
    profile: Profile,
    name: str,
    arguments: Sequence[str],
    files: Mapping[str, str],
    certificate: Mapping[str, str],
) -> list[Manifest]:
    """The DaskJob comes first."""

    def named(api: str, kind: str, **content: Any) -> Manifest:
        metadata = {"name": name, "namespace": profile.namespace}
        return {"apiVersion": api, "kind": kind, "metadata": metadata, **content}

    command = ["distcomp", *map(_literal, arguments)]
    forwarded = {"distributed.dashboard.link": f"http://127.0.0.1:{_DASHBOARD}/status"}
    driver = _pod(profile, name, "driver", profile.driver, command, forwarded)
    cluster = {
        "scheduler": _scheduler(profile, name),
        "worker": _worker(profile, name, "workers", 0),  # the driver adds its own groups
    }
    job = {"spec": {**driver, "restartPolicy": "Never", "serviceAccountName": name}}
    rbac = "rbac.authorization.k8s.io"
    groups = {"apiGroups": ["kubernetes.dask.org"], "resources": ["daskworkergroups"]}
    rules = [{**groups, "verbs": ["create", "delete"]}]
    return [
        named(_API, "DaskJob", spec={"job": job, "cluster": {"spec": cluster}}),
        named("v1", "ServiceAccount"),
        named(f"{rbac}/v1", "Role", rules=rules),
        named(
            f"{rbac}/v1",
            "RoleBinding",
            roleRef={"apiGroup": rbac, "kind": "Role", "name": name},
            subjects=[{"kind": "ServiceAccount", "name": name, "namespace": profile.namespace}],
        ),
        named("networking.k8s.io/v1", "NetworkPolicy", spec=_fence(name)),
        named("v1", "ConfigMap", data=dict(files)),
        *[named("v1", "Secret", stringData=dict(certificate))] * profile.tls,
    ]


def create(resources: list[Manifest]) -> None:
    """The DaskJob owns the rest, so that deleting it deletes them."""
    job, *parts = resources
    _kubectl(["create", "--dry-run=server"], resources)  # so that a refusal leaves nothing behind
    _kubectl(["create"], parts)
    made = json.loads(_kubectl(["create", "--output=json"], [job]))
    owner = {"apiVersion": _API, "kind": "DaskJob", "name": job["metadata"]["name"]}
    patch = {"metadata": {"ownerReferences": [{**owner, "uid": made["metadata"]["uid"]}]}}
    _kubectl(["patch", "--type=merge", "--patch", json.dumps(patch)], parts)


def _kubectl(arguments: list[str], resources: list[Manifest]) -> str:
    try:
        done = subprocess.run(
            ["kubectl", *arguments, "--request-timeout=60s", "--filename=-"],
            input="\n".join(map(json.dumps, resources)),
            capture_output=True,
            text=True,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("kubectl was not found. Install it, and point it at a cluster.") from None
    if done.returncode:
        advice = "\nInstall the Dask operator first." * ("no matches for kind" in done.stderr)
        raise ClusterError(f"kubectl failed: {done.stderr.strip()}{advice}")
    return done.stdout


class KubernetesPool(Pool):
    """Each pod is a worker group of its own, and Kubernetes replaces a lost one by itself.

    Asked to shrink a group, the operator would retire workers of any group, and then delete the
    deployments that have their names, which the several workers of one pod do not.
    """

    def __init__(self, name: str, profile: Profile) -> None:
        super().__init__(name, profile.pools[name], profile.idle)
        try:
            from kr8s.objects import new_class
        except ImportError:
            raise InputError("the image lacks distcomp's extra `kubernetes`.") from None
        self._profile, self._kind = profile, new_class("DaskWorkerGroup", _API)

    def _group(self, name: str) -> Any:
        job = str(self._profile.job)
        spec = {"cluster": job, "worker": _worker(self._profile, job, self.name, 1)}
        metadata = {"name": name, "namespace": self._profile.namespace}
        return self._kind({"metadata": metadata, "spec": spec})

    @contextmanager
    def _patiently(self) -> Iterator[None]:
        import httpx
        import kr8s

        try:
            yield
        except (kr8s.ServerError, kr8s.APITimeoutError, httpx.HTTPError) as error:
            now = time.monotonic()
            self._refused_since, self._next_try = self._refused_since or now, now + _RETRY_SECONDS
            if now - self._refused_since > self._profile.patience:
                raise ClusterError(f"Kubernetes will not scale the workers: {error}") from None
        else:
            self._refused_since = 0

    def _start(self) -> None:
        name = f"{self._profile.job}-{self.name[0]}{uuid.uuid4().hex[:5]}"
        with self._patiently():
            self._group(name).create()
            self._jobs[name] = Member(name)

    def _cancel(self, numbers: list[str]) -> None:
        import kr8s

        for name in numbers:
            with self._patiently():
                with suppress(kr8s.NotFoundError):
                    self._group(name).delete()
                del self._jobs[name]
