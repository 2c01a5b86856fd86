"""Real servers on loopback, each started for the tests and ended with them."""

import json
import os
import re
import secrets
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import uuid
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pytest
from helpers import wait_until

S3_SECRET = "not-a-real-secret-0123456789"
# Where .ci/run puts what is not on PyPI, whichever environment the tests run in.
INSTALLED = Path(__file__).parent.parent / ".venv"
_PATH = os.pathsep.join([f"{INSTALLED}/kubernetes/bin", os.environ["PATH"], "/usr/sbin"])


def program(name, as_root=False):
    if not (found := shutil.which(name, path=_PATH)) or (as_root and os.geteuid()):
        needs = f"{name}{', and root' * as_root}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {needs}")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(arguments, log, **options):
    with open(log, "ab") as file:
        process = subprocess.Popen(list(map(str, arguments)), stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        process.kill()
        process.wait()


class Link(socketserver.ThreadingTCPServer):
    """A way to a port that can be cut, at once or after some more requests."""

    daemon_threads = True

    def __init__(self, port):
        self.port, self.requests_left = port, float("inf")
        super().__init__(("127.0.0.1", 0), None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, near, _):
        self.requests_left -= 1
        if self.requests_left >= 0:
            with socket.create_connection(("127.0.0.1", self.port)) as far:
                threading.Thread(target=self._pass_on, args=(near, far), daemon=True).start()
                self._pass_on(far, near)

    def _pass_on(self, source, target):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while self.requests_left >= 0 and (block := source.recv(1 << 16)):
                target.sendall(block)
            target.shutdown(socket.SHUT_RDWR)


class HubProxy(Link):
    """As JupyterHub's proxy does, this strips /user/me/proxy/PORT and names the hub as the host."""

    def __init__(self, port):
        super().__init__(port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def finish_request(self, near, _):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (byte := near.recv(1)):
                return
            head += byte
        prefix = f" /user/me/proxy/{self.port}/".encode()
        if prefix not in head.partition(b"\r\n")[0]:
            near.sendall(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
            return
        head = head.replace(prefix, b" /", 1)
        head = re.sub(rb"(?m)^Host: [^\r]*", b"Host: hub.invalid", head)
        head = head.replace(b"Connection: keep-alive", b"Connection: close")  # one request each
        with socket.create_connection(("127.0.0.1", self.port)) as far:
            far.sendall(head)
            threading.Thread(target=self._pass_on, args=(near, far), daemon=True).start()
            self._pass_on(far, near)


@pytest.fixture(scope="session")
def _s3_server(tmp_path_factory):
    port, log = free_port(), tmp_path_factory.mktemp("s3") / "log"
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], log):
        wait_until(lambda: answers(port))
        with Link(port) as link:
            yield link
            link.shutdown()


@pytest.fixture
def s3(_s3_server, monkeypatch):
    """An empty bucket."""
    from distcomp.files.remote import file_system

    _s3_server.requests_left = float("inf")
    # Nothing is tried twice here, and a busy machine can stall for longer than s3fs's 5 s.
    patient = {"config_kwargs": {"connect_timeout": 60}}
    monkeypatch.setitem(fsspec.config.conf, "s3", patient)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{_s3_server.server_address[1]}",
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_MAX_ATTEMPTS": "1",
        "FSSPEC_S3": json.dumps(patient),
    }.items():
        monkeypatch.setenv(name, value)
    system, bucket = file_system(f"s3://{uuid.uuid4().hex}")
    system.call_s3("create_bucket", Bucket=bucket)
    return SimpleNamespace(url=f"s3://{bucket}", files=system, link=_s3_server)


_SLURM = """
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=20000 State=UNKNOWN
PartitionName=debug Nodes=localhost Default=YES MaxTime=INFINITE State=UP
"""


def slurm_jobs(*filters):
    return subprocess.check_output(["squeue", "-h", "-o", "%i", *filters], text=True).split()


@pytest.fixture(scope="module")
def slurm():
    """One node, and a profile for it."""
    munged, controller, node = (program(n, as_root=True) for n in ("munged", "slurmctld", "slurmd"))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short, for a socket
        (key := folder / "munge.key").write_bytes(secrets.token_bytes(128))
        key.chmod(0o400)
        (folder / "slurm.conf").write_text(
            _SLURM.format(folder=folder, ports=(free_port(), free_port()))
        )
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = [f"--{n}-file={folder}/munge.{n}" for n in ("key", "pid", "seed")]
        munge = [munged, "-F", "--force", f"--socket={folder}/munge.sock", *files]
        stack.enter_context(running(munge, folder / "log"))
        wait_until((folder / "munge.sock").exists)
        stack.enter_context(running([controller, "-D"], folder / "log"))
        stack.enter_context(running([node, "-D", "-N", "localhost"], folder / "log"))
        wait_until(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout)
        profile = {"extends": "slurm", "host": "127.0.0.1", "keys": "keys", "workers.max": 2}
        (folder / "profile.yaml").write_text(json.dumps(profile))
        yield folder / "profile.yaml"
        if left := slurm_jobs():
            subprocess.run(["scancel", *left], check=True)
            wait_until(lambda: not slurm_jobs())


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """An API server with the Dask operator's resources. It has no node, so no pod runs."""
    from distcomp.cluster.tls import write_certificate

    folder, ports = tmp_path_factory.mktemp("kubernetes"), [free_port() for _ in range(3)]
    store, peer, api = (f"127.0.0.1:{port}" for port in ports)
    write_certificate(folder / "accounts")
    (folder / "tokens").write_text(f"{(token := secrets.token_hex())},admin,1,system:masters\n")
    etcd = [program("etcd"), f"--data-dir={folder}/etcd", "--unsafe-no-fsync"]
    etcd += [f"--{name}-client-urls=http://{store}" for name in ("listen", "advertise")]
    etcd += [f"--{name}-peer-urls=http://{peer}" for name in ("listen", "initial-advertise")]
    etcd += [f"--initial-cluster=default=http://{peer}"]
    server = [
        program("kube-apiserver"),
        f"--etcd-servers=http://{store}",
        *("--bind-address=127.0.0.1", f"--secure-port={ports[2]}", f"--cert-dir={folder}"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *(f"--token-auth-file={folder}/tokens", "--authorization-mode=RBAC"),
        f"--service-account-issuer=https://{api}",
        f"--service-account-key-file={folder}/accounts/key.pem",
        f"--service-account-signing-key-file={folder}/accounts/key.pem",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    cluster = {"server": f"https://{api}", "certificate-authority": f"{folder}/apiserver.crt"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))

    def call(*arguments, **options):
        command = [program("kubectl"), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("KUBECONFIG", str(folder / "config"))
        patch.setenv("KUBECACHEDIR", str(folder / "cache"))
        patch.setenv("PATH", _PATH)
        stack.enter_context(running(etcd, folder / "log"))
        stack.enter_context(running(server, folder / "log"))
        wait_until(lambda: answers(ports[2]) and not call("get", "namespace", "default").returncode)
        operator = Path(find_spec("dask_kubernetes").origin).parent
        call("create", "-f", next(operator.rglob("crds")), check=True)
        # It fails outright while a definition has no status yet.
        wait_until(
            lambda: not call("wait", "--for=condition=Established", "crd", "--all").returncode
        )
        yield call


@pytest.fixture
def hosts():
    """Three network namespaces on one bridge: for each, its address and a prefix for commands."""
    ip, names = program("ip", as_root=True), [f"dc{uuid.uuid4().hex[:8]}" for _ in range(3)]

    def call(line):
        subprocess.run([ip, *line.split()], check=True)

    with ExitStack() as stack:
        for name in names:
            call(f"netns add {name}")
            stack.callback(call, f"netns delete {name}")
            call(f"-n {name} link set lo up")
        head = names[0]
        call(f"-n {head} link add eth0 type bridge")
        for number, name in enumerate(names, 1):
            if name != head:
                call(f"-n {head} link add to{number} type veth peer name eth0 netns {name}")
                call(f"-n {head} link set to{number} master eth0 up")
            call(f"-n {name} address add 10.77.0.{number}/24 dev eth0")
            call(f"-n {name} link set eth0 up")
        yield [(f"10.77.0.{n}", [ip, "netns", "exec", name]) for n, name in enumerate(names, 1)]
