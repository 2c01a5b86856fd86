"""Show progress: bars on a terminal, plain lines in a log, a file for `status`."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol

from distcomp.core.credentials import redacted
from distcomp.core.errors import StorageError
from distcomp.store.location import Location
from distcomp.store.pace import describe_pace

_LOG_EVERY, _SAVE_EVERY = 30.0, 1.0


class Sizes(NamedTuple):
    """How much each task of a step takes on."""

    amounts: Sequence[float]
    unit: str


class Advance(Protocol):
    def __call__(self, number: int = 0, tasks: int = 1) -> None:
        """The task of this number has ended."""


class Progress:
    def __init__(
        self,
        file: Location | None = None,
        quiet: bool = False,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called as tasks end, and raises if the work should stop."""
        self._file, self._quiet, self._check = file, quiet, check
        self._state: dict[str, Any] = {"begun": time.time()}
        self._saving = threading.Lock()
        self._saved, self._unsaved = 0.0, False
        self._in_step = False
        self.stage = ""

    @property
    def is_saved(self) -> bool:
        """Whether `status` can read this progress."""
        return self._file is not None

    def say(self, text: str) -> None:
        if not self._quiet:
            for line in redacted(text).splitlines():
                sys.stderr.write(f"{self.stage:<11}{line}\n" if self.stage else f"{line}\n")
            sys.stderr.flush()

    def note(self, **state: Any) -> None:
        with self._saving:
            self._state.update(state, stage=self.stage)
            self._saved, self._unsaved = time.time(), False
            if self._file:
                with suppress(StorageError):  # the work itself will say so, if it lasts
                    self._file.write_json(self._state)

    def _note_soon(self, **state: Any) -> None:
        with self._saving:
            self._state.update(state)
            self._unsaved = True
        if time.time() - self._saved > _SAVE_EVERY:
            self.note()

    def tick(self, workers: int) -> None:
        """For the thread that watches the cluster."""
        if self._unsaved or workers != self._state.get("workers"):
            self.note(workers=workers)
        self._check()

    @contextmanager
    def step(self, label: str, total: int, sizes: Sizes | None = None) -> Iterator[Advance]:
        """Yields a function to call as each of `total` tasks ends."""
        if self._in_step:  # a part of a longer step, which has the bar
            yield lambda number=0, tasks=1: None
            return
        started = logged = time.time()
        amounts, unit = sizes or Sizes([1] * total, "tasks")
        done, amount = 0, 0.0
        scale = {"unit": unit, "amount": 0, "total_amount": sum(amounts)}
        self.note(step=label, done=0, total=total, started=started, **scale)
        with self._bar(label, total) as move_bar:

            def advance(number: int = 0, tasks: int = 1) -> None:
                nonlocal done, amount, logged
                self._check()
                done, amount, now = done + tasks, amount + tasks * amounts[number], time.time()
                self._note_soon(done=done, amount=amount, advanced=now)
                if move_bar:
                    move_bar(tasks)
                elif now - logged > _LOG_EVERY:
                    logged = now
                    self.say(describe_pace(self._state, now))

            self._in_step = True
            try:
                yield advance
            finally:
                self._in_step = False

    @contextmanager
    def _bar(self, label: str, total: int) -> Iterator[Callable[[int], None] | None]:
        if self._quiet or not sys.stderr.isatty():
            yield None
            return
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        ) as bars:
            task = bars.add_task(f"{self.stage:<11}{label}", total=total)
            yield lambda tasks: bars.advance(task, tasks)
