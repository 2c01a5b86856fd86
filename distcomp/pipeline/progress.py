"""Show progress: bars on a terminal, plain lines in a log, a file for `status`."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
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


class _StatusFile:
    """What `status` reads. All the steps of a command write to the same one."""

    def __init__(self, place: Location | None) -> None:
        self.place = place
        # Only the start of the cluster can come before a step has named its stage.
        self.state: dict[str, Any] = {"begun": time.time(), "stage": "cluster"}
        self.is_behind = False
        self._saving = threading.Lock()
        self._saved = 0.0

    def save(self, **state: Any) -> None:
        with self._saving:
            self.state.update(state)
            self._saved, self.is_behind = time.time(), False
            if self.place:
                with suppress(StorageError):  # the work itself will say so, if it lasts
                    self.place.write_json(self.state)

    def save_soon(self, **state: Any) -> None:
        with self._saving:
            self.state.update(state)
            self.is_behind = True
        if time.time() - self._saved > _SAVE_EVERY:
            self.save()


class Progress:
    def __init__(
        self,
        file: Location | None = None,
        quiet: bool = False,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called as tasks end, and raises if the work should stop."""
        self._status, self._quiet, self._check = _StatusFile(file), quiet, check
        self._in_step = False
        self._stage = self.label = ""

    def under(self, stage: str, label: str | None = None) -> "Progress":
        """Return the progress of one part of the work, whose lines have a heading of their own."""
        part = copy(self)
        part._stage, part.label = stage, label or stage
        return part

    @property
    def is_saved(self) -> bool:
        """Whether `status` can read this progress."""
        return self._status.place is not None

    def say(self, text: str) -> None:
        if not self._quiet:
            for line in redacted(text).splitlines():
                sys.stderr.write(f"{self.label:<11}{line}\n" if self.label else f"{line}\n")
            sys.stderr.flush()

    def note(self, **state: Any) -> None:
        self._status.save(**state, stage=self._stage)

    def note_idle(self) -> None:
        """Tell `status` that this part has begun, and has no tasks yet."""
        self.note(step="", done=0, total=0)

    def tick(self, workers: int) -> None:
        """For the thread that watches the cluster."""
        if self._status.is_behind or workers != self._status.state.get("workers"):
            self._status.save(workers=workers)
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
        state = {"step": label, "done": 0, "total": total, "started": started}
        state |= {"unit": unit, "amount": 0, "total_amount": sum(amounts)}
        self.note(**state)
        with self._bar(label, total) as move_bar:

            def advance(number: int = 0, tasks: int = 1) -> None:
                nonlocal done, amount, logged
                self._check()
                done, amount, now = done + tasks, amount + tasks * amounts[number], time.time()
                state.update(done=done, amount=amount, advanced=now)
                self._status.save_soon(**state, stage=self._stage)
                if move_bar:
                    move_bar(tasks)
                elif now - logged > _LOG_EVERY:
                    logged = now
                    self.say(describe_pace(state, now))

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
            task = bars.add_task(f"{self.label:<11}{label}", total=total)
            yield lambda tasks: bars.advance(task, tasks)
