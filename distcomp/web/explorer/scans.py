"""Start, stop and keep scans of the whole vocabulary.

A scan has a process of its own, with its cluster. So it cannot slow the server's threads by holding
Python's lock, and it can be stopped at any moment.
"""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Hashable

from distcomp.index.documents import Selection
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.replies import Json

_KEPT = 12  # results; the oldest is dropped first
_SECONDS_TO_STOP = 10
_PROGRAM = "distcomp.web.explorer.scan_process"
_FAILED = "The scan ended without an answer. The explorer's terminal may show why."


class _Scan:
    """One process, which ends when it has answered or when its input is closed."""

    def __init__(self, key: Hashable, url: str, asked: Question) -> None:
        self.key, self.started = key, time.monotonic()
        self.result: Json | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is the explorer's to handle
        )
        order = json.dumps([url, asked.model_dump(include={"first", "second", "pos"})])
        self._reader = threading.Thread(target=self._talk, args=[order], daemon=True)
        self._reader.start()

    def _talk(self, order: str) -> None:
        with self._process as process:
            assert process.stdin and process.stdout
            try:
                process.stdin.write(f"{order}\n".encode())
                process.stdin.flush()
                self.result = json.loads(process.stdout.readline())
            except (OSError, ValueError):
                self.result = {"state": "failed", "error": _FAILED}

    def stop(self) -> None:
        """Wait until the process has closed its cluster. Workers do not outlive it in any case."""
        self._process.terminate()
        self._reader.join(_SECONDS_TO_STOP)
        self._process.kill()
        self._reader.join(_SECONDS_TO_STOP)


class Scans:
    """One scan runs at a time, since it takes every core."""

    def __init__(self, url: str) -> None:
        self._url, self._lock = url, threading.Lock()
        self._latest: _Scan | None = None
        self._results: dict[Hashable, Json] = {}
        self._is_closed = False

    def act(self, asked: Question, sides: list[Selection]) -> Json:
        """Do the action that is asked for, and say whether that scan is idle, running or done."""
        # The same documents have the same result, however they were chosen.
        key = asked.pos, *(hashlib.sha256(side.flags.tobytes()).digest() for side in sides)
        with self._lock:
            self._keep_result()
            if key in self._results:
                return self._results[key]
            own = self._latest if self._latest and self._latest.key == key else None
            if asked.action == "stop" and own:
                self._stop()
            elif asked.action == "start" and not (self._is_closed or (own and not own.result)):
                self._stop()
                self._latest = _Scan(key, self._url, asked)
            return self._state(key)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop()

    def _keep_result(self) -> None:
        scan = self._latest
        if scan and scan.result and scan.result["state"] == "done":
            self._results[scan.key] = scan.result
            self._results = dict(list(self._results.items())[-_KEPT:])

    def _state(self, key: Hashable) -> Json:
        scan = self._latest
        if scan is None or scan.key != key:
            return {"state": "idle", "is_busy": bool(scan and not scan.result)}
        return scan.result or {"state": "running", "seconds": time.monotonic() - scan.started}

    def _stop(self) -> None:
        if self._latest:
            self._latest.stop()
        self._latest = None
