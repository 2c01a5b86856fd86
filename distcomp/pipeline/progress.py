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

_LOG_EVERY, _SAVE_EVERY = 30.0, 1.0  # seconds
State = dict[str, Any]


class Sizes(NamedTuple):
    """How much each task of a step takes on."""

    amounts: Sequence[float]
    unit: str


class Advance(Protocol):
    """Moves a step's progress on."""

    def __call__(self, number: int = 0, tasks: int = 1) -> None:
        """Note that the task of this number has ended."""


class _StatusFile:
    """What `status` reads. All the steps of a command write to the same one.

    It lists the steps under `steps`, and repeats the keys of the earliest at its top.
    """

    def __init__(self, place: Location | None) -> None:
        self.place = place
        self.command: State = {"begun": time.time(), "stage": "cluster"}
        self.steps: dict[int, State] = {}  # those under way, by their place in the plan
        self.is_behind = False
        self._saving = threading.Lock()
        self._saved = 0.0

    def save(self) -> None:
        with self._saving:
            self._saved, self.is_behind = time.time(), False
            steps = [state.copy() for _, state in sorted(self.steps.copy().items())]
            earliest = steps[0] if steps else {"step": "", "done": 0, "total": 0}
            self.command["stage"] = earliest.get("stage", self.command["stage"])
            if self.place:
                with suppress(StorageError):  # the work itself will say so, if it lasts
                    self.place.write_json({**self.command, **earliest, "steps": steps})

    def save_soon(self) -> None:
        self.is_behind = True
        if time.time() - self._saved > _SAVE_EVERY:
            self.save()


class _Bars:
    """A terminal's one live display, with a bar for each step that is under way."""

    def __init__(self) -> None:
        self._changing = threading.Lock()
        self._display: Any = None

    @contextmanager
    def bar(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        with self._changing:
            if self._display is None:
                self._display = _started_display()
            display = self._display
            task = display.add_task(label, total=total)
        try:
            yield lambda tasks: display.advance(task, tasks)
        finally:
            with self._changing:
                display.remove_task(task)
                if not display.tasks:
                    display.stop()
                    self._display = None


def _started_display() -> Any:
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    display.start()
    return display


class Progress:
    """Tells the user how a command, or one part of it, is getting on."""

    def __init__(
        self,
        file: Location | None = None,
        quiet: bool = False,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called as tasks end, and raises if the work should stop."""
        self._status, self._quiet, self._check = _StatusFile(file), quiet, check
        self._bars = _Bars() if not quiet and sys.stderr.isatty() else None
        self._in_step = False
        self._stage = self.label = ""
        self._place = 0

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
        """Print some lines under this part's heading, and let no other part's come between."""
        if not self._quiet:
            heading = f"{self.label:<11}" if self.label else ""
            sys.stderr.write("".join(f"{heading}{line}\n" for line in redacted(text).splitlines()))
            sys.stderr.flush()

    def note(self, **state: Any) -> None:
        """Tell `status` something about the whole command."""
        self._status.command.update(state)
        self._status.save()

    @contextmanager
    def working(self, place: int) -> Iterator[None]:
        """Tell `status` that this part, which has that place in the plan, is under way."""
        self._place = place
        with self._showing({"step": "", "done": 0, "total": 0}):
            yield

    @contextmanager
    def _showing(self, state: State) -> Iterator[None]:
        steps = self._status.steps
        state["stage"] = self._stage
        before, steps[self._place] = steps.get(self._place), state
        self._status.save()
        try:
            yield
        finally:
            if before:
                steps[self._place] = before
            else:
                steps.pop(self._place, None)
            self._status.is_behind = True

    def tick(self, workers: int) -> None:
        """Keep the file for `status` up to date. The thread that watches the cluster calls this."""
        if self._status.is_behind or workers != self._status.command.get("workers"):
            self.note(workers=workers)
        self._check()

    @contextmanager
    def step(self, label: str, total: int, sizes: Sizes | None = None) -> Iterator[Advance]:
        """Yield a function to call as each of `total` tasks ends."""
        if self._in_step:  # a part of a longer step, which has the bar
            yield lambda number=0, tasks=1: None
            return
        started = logged = time.time()
        amounts, unit = sizes or Sizes([1] * total, "tasks")
        done, amount = 0, 0.0
        state = {"step": label, "done": 0, "total": total, "started": started}
        state |= {"unit": unit, "amount": 0, "total_amount": sum(amounts)}
        with self._showing(state), self._bar(label, total) as move_bar:

            def advance(number: int = 0, tasks: int = 1) -> None:
                nonlocal done, amount, logged
                self._check()
                done, amount, now = done + tasks, amount + tasks * amounts[number], time.time()
                state.update(done=done, amount=amount, advanced=now)
                self._status.save_soon()
                if move_bar:
                    move_bar(tasks)
                elif now - logged > _LOG_EVERY and done < total:
                    logged = now
                    self.say(describe_pace(state, now))

            self._in_step = True
            try:
                yield advance
            finally:
                self._in_step = False

    @contextmanager
    def _bar(self, label: str, total: int) -> Iterator[Callable[[int], None] | None]:
        if self._bars is None:
            yield None
            return
        with self._bars.bar(f"{self.label:<11}{label}", total) as move_bar:
            yield move_bar
