"""Downloads, from servers and a proxy that each test starts on the loopback interface."""

import hashlib
import random
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography.hazmat.primitives import serialization

from distcomp.core.errors import DistcompError
from distcomp.corpus.files import CorpusFile
from distcomp.evaluation import published
from distcomp.files.streams import open_raw

OLD, NEW = (random.Random(seed).randbytes(2_000_000) for seed in (1, 2))
SIGNED = "/signed/a%2Fb%7Ec?Policy=x%3D%7E~&name=a%2Bb+c%20d%3b&Signature=hunter2"


class Handler(BaseHTTPRequestHandler):
    """Takes a step of `server.script` for each request: a status, or how to send the content."""

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers.get("Range")))
        step = server.script.pop(0) if server.script else server.usually
        if step == "redirect":
            return self.answer(302, {"Location": SIGNED, "Content-Length": 0})
        if isinstance(step, int):
            return self.answer(step, {"Content-Length": 0})
        content = server.content
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        headers, start = ({"ETag": tag} if server.has_tags else {}), 0
        is_current = self.headers.get("If-Range") == tag or server.ignores_if_range
        if self.headers.get("Range") and server.has_ranges and is_current:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        self.answer(206 if start else 200, {**headers, "Content-Length": len(content) - start})
        with suppress(ConnectionError):  # the client may have a copy already
            self.wfile.write(content[start:] if step == "whole" else content[start:][:200_000])
        if step == "stall":
            self.rfile.read()
        return None

    def do_CONNECT(self):
        self.server.requests.append((self.path, None))
        self.answer(407, {"Content-Length": 0})

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("distcomp.files.web_requests._FIRST_WAIT", 0)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with ExitStack() as stack:

        def start(*script, usually="whole", tls=None, **traits):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            vars(server).update(script=list(script), usually=usually, requests=[], content=OLD)
            vars(server).update(has_tags=True, has_ranges=True, ignores_if_range=False)
            vars(server).update(traits)
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.host = f"127.0.0.1:{server.server_port}"
            server.url = f"http://{server.host}/file"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


def read(url):
    with open_raw(url) as file:
        return file.read()


def failure(url):
    with pytest.raises(DistcompError) as caught:
        read(url)
    return str(caught.value)


def test_a_download_goes_on_however_often_it_is_cut_off(serve, capsys):
    server = serve(usually="drop")
    assert read(server.url) == OLD
    assert [wanted for _, wanted in server.requests[1:]] == [
        f"bytes={start}-" for start in range(200_000, len(OLD), 200_000)
    ]
    assert "200.0 kB of 2.0 MB" in capsys.readouterr().err


def test_a_stalled_download_goes_on(serve, monkeypatch):
    monkeypatch.setattr("distcomp.files.web_requests._LONGEST_STALL", 0.5)
    assert read(serve("stall").url) == OLD


@pytest.mark.slow
def test_the_next_command_goes_on_and_a_third_keeps_its_copy(serve):
    server = serve("drop", usually=503)
    assert "503" in failure(server.url)
    server.usually = "whole"
    assert read(server.url) == OLD
    assert server.requests[-1] == ("/file", "bytes=200000-")
    server.usually, server.requests = "drop", []
    assert (read(server.url), len(server.requests)) == (OLD, 1)
    server.content = NEW
    assert read(server.url) == NEW


@pytest.mark.parametrize(
    "traits", [{}, {"has_tags": False}, {"has_ranges": False}, {"ignores_if_range": True}]
)
@pytest.mark.slow
def test_two_versions_are_never_spliced(serve, traits):
    server = serve("drop", usually=503, **traits)
    assert "503" in failure(server.url)
    server.usually, server.content = "whole", NEW
    assert read(server.url) == NEW


def test_a_server_that_never_gets_further_is_given_up(serve):
    assert "broke off" in failure(serve(usually="drop", has_ranges=False).url)


def test_a_busy_server_is_asked_again(serve):
    assert read(serve(429, 503, 500).url) == OLD
    assert CorpusFile.at(serve(429, 503).url).size == len(OLD)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (403, 1), (404, 1), (429, 6), (503, 6)])
def test_the_cause_is_named_and_no_password(serve, tmp_path, status, requests):
    server = serve("redirect", usually=status)
    message = failure(f"http://me:hunter2@{server.host}/file?token=hunter2")
    assert f"answered {status}" in message
    assert "hunter2" not in message + str(list(tmp_path.rglob("*")))
    assert len(server.requests) == 1 + requests


def test_a_signed_address_is_passed_on_unchanged(serve):
    server = serve("redirect")
    assert read(server.url) == OLD
    assert read(f"http://{server.host}{SIGNED}") == OLD
    assert [path for path, _ in server.requests] == ["/file", SIGNED, SIGNED]


def test_proxies(serve, monkeypatch):
    server, proxy = serve(), serve(content=NEW)
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://me:hunter2@{proxy.host}")
    assert read(server.url) == NEW
    message = failure(f"https://{server.host}/file")
    assert ("407" in message, proxy.host in message, "hunter2" in message) == (True, True, False)
    assert [path for path, _ in proxy.requests] == [server.url, server.host]
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert read(server.url) == OLD


def test_a_certificate_is_checked(serve, tmp_path, monkeypatch):
    from datetime import datetime
    from ipaddress import ip_address

    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.hashes import SHA256

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    draft = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1)
    )
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = draft.add_extension(loopback, critical=False).sign(key, SHA256())
    pem, file = serialization.Encoding.PEM, tmp_path / "server.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    url = f"https://{serve(tls=tls).host}/file"
    assert "TLS failed (self" in failure(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    assert read(url) == OLD


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ("offline", "DISTCOMP_OFFLINE is set", 0),
        ("closed", "no connection could be made", 0),
        (503, "answered 503", 3),
        (404, "answered 404", 4),
    ],
)
def test_lacking_tasks_share_one_warning(
    serve, build, cli, small_corpus, monkeypatch, answer, cause, requests
):
    names, server = ["ml2010", "gs2011", "bird", "men-dev"], serve(usually=answer)
    monkeypatch.setenv("DISTCOMP_OFFLINE", "1" if answer == "offline" else "0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1] if answer == "closed" else server.server_port
        monkeypatch.setenv("DISTCOMP_MIRROR", f"http://127.0.0.1:{port}")
        run = build(small_corpus, "ingest", tasks=names)
    (warning,) = run.warnings
    assert (cause in warning, len(server.requests)) == (True, requests)
    assert all(f"{published.PUBLISHED[name].address} as {name}.txt" in warning for name in names)
    status = cli("status", run.path)
    assert (status.stdout + status.stderr).count("set DISTCOMP_DATA") == 1
