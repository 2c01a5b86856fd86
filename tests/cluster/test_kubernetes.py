"""A real API server checks the manifests. No pod runs."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from servers import program

from distcomp.cluster.kubernetes import KubernetesPool
from distcomp.cluster.profile import load_profile

DEPLOY = Path(__file__).parents[2] / "deploy"
SUBMIT = ("submit", "--corpus", "s3://corpora/wiki", "-o", "s3://runs/My $(run)", "--cluster")


@pytest.mark.parametrize("profile", ["kubernetes", DEPLOY / "kubernetes/profile.yaml"])
def test_the_job_passes_a_dry_run_on_the_server(kubectl, cli, profile):
    manifests = cli(*SUBMIT, profile, "--dry-run").stdout
    assert "PRIVATE KEY" not in manifests and "My $$(run)" in manifests
    assert ("fsGroup: 1000" in manifests) == (profile != "kubernetes")
    check = ("create", "--dry-run=server", "-f", "-")
    done = kubectl(*check, input=manifests)
    assert done.returncode == 0 and "daskjob.kubernetes.dask.org/" in done.stdout, done.stderr
    assert (
        "unknown field" in kubectl(*check, input=manifests.replace("replicas:", "replics:")).stderr
    )


def test_the_other_files_are_valid(kubectl):
    done = kubectl("create", "--dry-run=server", "-f", DEPLOY / "kubernetes/storage.yaml")
    assert done.returncode == 0, done.stderr


def test_compose_builds_one_image_and_a_run_leaves_the_workers_alone():
    config = [program("docker-compose"), "--profile", "driver", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(config, cwd=DEPLOY))["services"]

    def needed_by(name):
        direct = services[name].get("depends_on", {})
        return set(direct).union(*map(needed_by, direct))

    assert [name for name, service in services.items() if "build" in service] == ["keys"]
    assert {service["image"] for service in services.values()} == {"distcomp"}
    assert needed_by("driver") == needed_by("worker") == {"scheduler", "keys"}


def test_a_submitted_driver_may_scale_its_own_workers(kubectl, cli, tmp_path, monkeypatch):
    from dask_kubernetes.operator.controller import controller

    name = json.loads(cli(*SUBMIT, "kubernetes", "--set", "cluster.gpu.max=2", "--json").stdout)[
        "id"
    ]

    def read(kind, suffix=""):
        return json.loads(kubectl("get", kind, name + suffix, "-o", "json", check=True).stdout)

    def groups():
        found = json.loads(kubectl("get", "daskworkergroups", "-o", "json", check=True).stdout)
        return {each["metadata"]["name"] for each in found["items"]} - {f"{name}-default"}

    assert (
        read("secret")["metadata"]["ownerReferences"][0]["uid"]
        == read("daskjob")["metadata"]["uid"]
    )
    # What the operator would make of the job, by its own code.
    cluster = read("daskjob")["spec"]["cluster"]["spec"]
    group = controller.build_default_worker_group_spec(name, cluster["worker"], {}, {})
    made = [
        controller.build_scheduler_deployment_spec(name, cluster["scheduler"]["spec"], {}, {}),
        controller.build_scheduler_service_spec(name, cluster["scheduler"]["service"], {}, {}),
        controller.build_worker_deployment_spec(
            f"{name}-default", "default", name, "0123456789", cluster["worker"]["spec"], {}, {}
        ),
        controller.build_job_pod_spec(
            name, name, "default", read("daskjob")["spec"]["job"]["spec"], {}, {}
        ),
        group,
    ]
    done = kubectl("create", "-f", "-", input=yaml.safe_dump_all(json.loads(json.dumps(made))))
    assert done.returncode == 0, done.stderr

    config = json.loads(kubectl("config", "view", "--raw", "-o", "json").stdout)
    config["users"][0]["user"]["token"] = kubectl("create", "token", name).stdout.strip()
    (tmp_path / "config").write_text(json.dumps(config))
    profile, _ = load_profile(json.loads(read("configmap")["data"]["cluster.yaml"]))
    with monkeypatch.context() as patch:
        patch.setenv("KUBECONFIG", str(tmp_path / "config"))
        pools = [KubernetesPool(kind, profile) for kind in ("workers", "gpu")]
        for pool in pools:
            pool.demand = 3
            pool.adjust(None, {})
        assert "forbidden" in kubectl("get", "secrets").stderr
    before = groups()
    assert sorted(own[len(name) + 1] for own in before) == [*"ggwww"]
    # Each pod has two workers. One pod is busy, and the other two have nothing left to do.
    present = {f"{own}/{n}": {"name": f"{own}-worker-0123-{n}"} for own in before for n in "01"}
    busy, retired = max(before), []
    client = SimpleNamespace(processing=lambda: {f"{busy}/1": ["a"]}, retire_workers=retired.extend)
    with monkeypatch.context() as patch:
        patch.setenv("KUBECONFIG", str(tmp_path / "config"))
        pools[0].demand, pools[0]._idle = 1, 0
        pools[0].adjust(client, present)
    assert groups() == {busy, *(own for own in before if own.startswith(f"{name}-g"))}
    assert {address.partition("/")[0] for address in retired} == before - groups()


def test_a_path_that_pods_cannot_see_is_refused(cli, tmp_path):
    done = cli("submit", "--corpus", tmp_path, "-o", "s3://runs/a", "--cluster", "kubernetes")
    assert (done.returncode, "the pods could not see" in done.stderr) == (2, True)
