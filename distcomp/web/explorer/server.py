"""The explorer's server: its page, and questions and answers in JSON."""

import errno
import json
import socket
import threading
import traceback
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from pydantic import ValidationError

from distcomp.core.errors import (
    AbstentionError,
    DistcompError,
    InputError,
    UnknownWordError,
    size_text,
)
from distcomp.core.secret_paths import (
    NO_REFERRER,
    REFUSAL,
    address_on_hub,
    below_secret,
    new_secret,
)
from distcomp.files.remote import is_loopback
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.routes import Routes

USUAL_PORT = 8750
MAX_REQUEST = 8 << 20
_PAGE = Path(__file__).with_name("page")
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_FILES = {f"/{path.name}": path for path in _PAGE.iterdir()} | {"/": _PAGE / "explorer.html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    **NO_REFERRER,
}


class Explorer(ThreadingTCPServer):
    """Serves from a thread of its own, until it is closed, and only under the secret in `url`."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = 1_024

    def __init__(self, answers: Routes, host: str, port: int | None) -> None:
        self.answers = answers
        self.secret = new_secret()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        if not host.strip():  # which would mean every address
            raise InputError("--host is empty. Leave it out to serve this machine alone.")
        for choice in [USUAL_PORT, 0] if port is None else [port]:
            try:
                super().__init__((host, choice), _Handler)
                break
            except OSError as error:
                if port is not None or error.errno != errno.EADDRINUSE:
                    raise InputError(
                        f"cannot listen on {host}, port {choice}: {error.strerror}. "
                        "Choose another --host or --port."
                    ) from None
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def __repr__(self) -> str:
        return f"<Explorer at {self.hub_url or self.url}>"

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        self.answers.close()

    @property
    def url(self) -> str:
        host, port = str(self.server_address[0]), self.server_address[1]
        if ":" in host:
            host = f"[{host}]"
        return f"http://{host}:{port}/{self.secret}/"

    @property
    def hub_url(self) -> str | None:
        """Where to open it through JupyterHub's proxy, if this process runs under a hub."""
        return address_on_hub(self.server_address[1], f"/{self.secret}/")

    @property
    def is_private(self) -> bool:
        return is_loopback(str(self.server_address[0]))


class _RefusedError(Exception):
    """With a status and a message."""


class _Handler(BaseHTTPRequestHandler):
    server: Explorer
    timeout = 30

    def do_GET(self) -> None:
        self._respond()

    def do_POST(self) -> None:
        self._respond()

    def _respond(self) -> None:
        try:
            path = below_secret(self.path.partition("?")[0], self.server.secret)
            if path is None:
                raise _RefusedError(HTTPStatus.FORBIDDEN, REFUSAL)
            if not path:  # the page's relative addresses need the last slash
                self._send(HTTPStatus.FOUND, "text/plain", b"", Location=f"{self.server.secret}/")
            elif self.command == "GET" and path in _FILES:
                self._send(HTTPStatus.OK, _KINDS[_FILES[path].suffix], _FILES[path].read_bytes())
            else:
                self._send_json(HTTPStatus.OK, self._answer(path))
        except _RefusedError as error:
            self._send_json(error.args[0], {"error": error.args[1]})
        except UnknownWordError as error:
            unknown = {"error": str(error).splitlines()[0], "word": error.word, "near": error.near}
            self._send_json(HTTPStatus.UNPROCESSABLE_ENTITY, unknown)
        except DistcompError as error:
            refusal = {"error": str(error), "abstains": isinstance(error, AbstentionError)}
            self._send_json(HTTPStatus.UNPROCESSABLE_ENTITY, refusal)
        except (ConnectionError, TimeoutError):
            pass
        except Exception:
            traceback.print_exc()
            message = "distcomp failed on this question. Its terminal shows where."
            self._send_json(HTTPStatus.INTERNAL_SERVER_ERROR, {"error": message})

    def _answer(self, path: str) -> Any:
        answer = self.server.answers.routes.get(path.removeprefix("/api/"))
        if answer is None or self.command != "POST":
            raise _RefusedError(HTTPStatus.NOT_FOUND, "There is no such page.")
        # Browsers let no other site send this type without asking first.
        if self.headers.get_content_type() != "application/json":
            raise _RefusedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 20 and int(length) <= MAX_REQUEST):
            message = f"A request needs a length, of at most {size_text(MAX_REQUEST)}."
            raise _RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
        try:
            question = Question.model_validate_json(self.rfile.read(int(length)))
        except ValidationError as error:
            first = error.errors()[0]
            message = f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}."
            raise _RefusedError(HTTPStatus.BAD_REQUEST, message) from None
        return answer(question)

    def _send_json(self, status: HTTPStatus, content: Any) -> None:
        self._send(status, "application/json", json.dumps(content, allow_nan=False).encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes, **headers: str) -> None:
        headers |= {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        with suppress(ConnectionError):  # the page has moved on to another question
            self.send_response(status)
            for name, value in (_HEADERS | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """What people look up stays out of the terminal."""
