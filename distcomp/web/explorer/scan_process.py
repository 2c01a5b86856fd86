"""The process of one scan. It reads a line of JSON, and answers with one."""

import json
import os
import signal
import sys
import threading

from distcomp.core.errors import DistcompError
from distcomp.query.run import Run
from distcomp.web.explorer.choices import two_sides
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.replies import Json, remarks_on, row_of


def _scanned(url: str, asked: Question) -> Json:
    run = Run(url)
    side_a, side_b = two_sides(run.contents, asked.first, asked.second)
    found = run.ask(run.change, where=side_a, against=side_b, k=0, pos=asked.pos, quiet=True)
    return {"state": "done", "rows": list(map(row_of, found.value)), **remarks_on(found)}


def _end_with_the_explorer() -> None:
    """The input closes however the explorer ends, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which closes the cluster on its way
    url, asked = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_explorer, daemon=True).start()
    try:
        reply = _scanned(url, Question.model_validate(asked))
    except DistcompError as error:
        reply = {"state": "failed", "error": str(error)}
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is about to end by itself
    print(json.dumps(reply, allow_nan=False), flush=True)


if __name__ == "__main__":
    main()
