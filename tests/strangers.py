"""What a client with no secret gets from the ports that a test's own processes listen on."""

import asyncio
import http.client
import ssl
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
from distributed.core import rpc

PATHS = [
    *("/", "/status", "/health", "/metrics", "/sitemap.json", "/json/identity.json", "/api/v1"),
    *("/info/main/workers.html", "/statics/css/base.css", "/static/js/bokeh.min.js", "//status"),
    *("/explorer.js", f"/{'0' * 32}/status", f"/{'0' * 32}/", "/%C3%A9/"),
]
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
REQUESTS = [
    *(("GET", path, None, {}) for path in PATHS),
    *(("GET", path, None, WEBSOCKET) for path in ("/status/ws", "/eventstream")),
    ("POST", "/api/run", "{}", {"Content-Type": "application/json"}),
]


def fetch(url):
    with urllib.request.urlopen(url, timeout=60) as reply:
        return reply.read().decode()


def listening(pid):
    """Return the address and port of each socket on which a process or a descendant listens."""
    parent, addresses = psutil.Process(pid), set()
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sockets = process.net_connections("inet")
            addresses |= {tuple(each.laddr) for each in sockets if each.status == "LISTEN"}
    return sorted(addresses)


def _ask_web_server(port):
    answers = []
    for method, path, body, headers in REQUESTS:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            is_refusal = reply.status == 403 and b"whole address" in reply.read()
            if not is_refusal or reply.getheader("Location"):
                answers.append(f"port {port}, {method} {path}: {reply.status}")
    return answers


async def _ask_dask(port):
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    for address in (f"tcp://127.0.0.1:{port}", f"tls://127.0.0.1:{port}"):
        with suppress(OSError):
            async with rpc(address, connection_args={"ssl_context": trusting}, timeout=2) as server:
                identity = await server.identity()
                return [f"a {identity['type']} at {address}"]
    return []


def served_to_a_stranger(ports):
    """List every answer, in HTTP or in Dask's own protocol, that is not a refusal."""
    answers = []
    for port in ports:
        try:
            answers += _ask_web_server(port)
        except (ConnectionError, http.client.HTTPException):  # this is no web server
            with ThreadPoolExecutor(1) as thread:  # Playwright may have this thread's event loop
                answers += thread.submit(asyncio.run, _ask_dask(port)).result()
    return answers
