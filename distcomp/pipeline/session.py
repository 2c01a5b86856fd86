"""Run tasks on a cluster that starts only when there is work for it."""

import math
import os
import sys
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from distcomp.building.workers import Item, Result
from distcomp.cluster.connect import Connection
from distcomp.cluster.dashboard import find_dashboard, link_on_hub, saved_link
from distcomp.cluster.performance import performance_report
from distcomp.cluster.profile import (
    BATCH_SYSTEMS,
    INLINE,
    KEYS_FOLDER,
    LOCAL,
    Profile,
    load_profile,
)
from distcomp.cluster.supervisor import Supervisor, lost_scheduler
from distcomp.core.errors import ClusterError, DistcompError, InputError, plural
from distcomp.files.private import others_can_read
from distcomp.pipeline.progress import Advance, Progress, Sizes
from distcomp.store.location import Location

_default_scheduler = threading.RLock()  # Dask has one for the whole process


class StoppedError(Exception):
    """Ends a step whose work is no longer wanted. The user sees the reason for that instead."""


@dataclass
class _Refused:
    error: Exception


class _Opaque:
    """Dask would search tuples, lists and dataclasses for tasks, and rebuild them."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self._token = uuid.uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self._token


def _guarded(function: Callable[[Item], Result], item: _Opaque) -> Result | _Refused:
    """Hand an expected error back as a value, so that no worker logs a traceback for it."""
    try:
        return function(item.value)
    except (DistcompError, OSError) as error:
        return _Refused(error)


def _chained(function: Callable[..., Any], *arguments: Any) -> Any:
    if refused := next((each for each in arguments if isinstance(each, _Refused)), None):
        return refused
    values = [each.value if isinstance(each, _Opaque) else each for each in arguments]
    return _guarded(lambda _: function(*values), _Opaque(None))


def _partition(function: Callable[[Item], Result], piece: _Opaque) -> list[Result | _Refused]:
    return [_guarded(function, piece)]


def _on_cores(cores: int, function: Callable[[Item], Result], item: Item) -> Result:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(cores if cores > 1 else None, "blas"):
        return function(item)


def _in_order(numbered: Iterator[tuple[int, Result]]) -> list[Result]:
    return [result for _, result in sorted(numbered, key=lambda pair: pair[0])]


def resolve_cluster(cluster: Any, settings: Mapping[str, Any], workers: int | None) -> Any:
    """A profile; or the caller's own Dask client or cluster, as it is."""
    if cluster is None or isinstance(cluster, str | os.PathLike | Mapping):
        return load_profile(cluster or LOCAL, settings, workers)[0]
    if settings:
        raise InputError(f"cluster.{next(iter(settings))} cannot change a running Dask cluster.")
    return cluster


@dataclass
class _Shared:
    """What a session has in common with those of its steps."""

    supervisor: Supervisor | None = None
    callers_tasks: set[Any] = field(default_factory=set)  # those that their client had before
    # Each session's unfinished tasks, by pool.
    demands: dict[str, dict["Session", int]] = field(default_factory=dict)
    demanding: threading.Lock = field(default_factory=threading.Lock)


class Session(ExitStack):
    """Hands tasks to workers. One thread at a time may use it: `under` gives another its own."""

    def __init__(
        self,
        cluster: Any,
        workers: int | None,
        progress: Progress,
        logs: Path = Path(),
        performance: Location | None = None,
    ) -> None:
        super().__init__()
        self._cluster = resolve_cluster(cluster, {}, workers)
        self.profile = self._cluster if isinstance(self._cluster, Profile) else None
        self.pools = self.profile.pools if self.profile else {}
        self.is_inline = bool(self.profile and self.profile.kind == INLINE)
        if performance and self.is_inline:
            raise InputError("a performance report needs workers, and `inline` has none.")
        self._workers, self._logs, self._performance = workers, logs, performance
        self._shared = _Shared()
        self._owner: Session | None = None  # the session that starts and stops the cluster
        self.progress = progress
        self.place = 0  # in the plan; the tasks of an earlier place go first
        self._awaited: Iterable[Any] = ()
        self._is_stopped = False

    def __enter__(self) -> Self:
        return self

    def under(self, progress: Progress, place: int = 0) -> "Session":
        """Return a session for one step, which has the same workers and a progress of its own."""
        part = Session(self._cluster, self._workers, progress)
        part._shared, part._owner, part.place = self._shared, self, place
        return part

    def stop(self) -> None:
        """Cancel the tasks that another thread is waiting for, and let it hand out no more."""
        self._is_stopped = True
        self._cancel(self._awaited)

    def give_up(self) -> None:
        """End every wait for a task of this command, even one that a library has handed out."""
        if self._shared.supervisor:
            for key, state in list(self.client.futures.items()):
                if key not in self._shared.callers_tasks:
                    self.client.loop.add_callback(state.cancel)

    def _cancel(self, futures: Iterable[Any]) -> None:
        unfinished = [future for future in list(futures) if not future.done()]
        if unfinished and self.client.status == "running":
            self.client.cancel(unfinished)

    @cached_property
    def client(self) -> Any:
        """None when tasks run inline, in this process."""
        if self._owner:
            return self._owner.client
        if self.is_inline:
            return None
        say, report = self.progress.say, self._performance
        connection = Connection(self._cluster, self._workers, self._logs, say, bool(report))
        client = self.enter_context(connection).client
        self._shared.callers_tasks = set(client.futures)
        if report:
            self.enter_context(performance_report(client, report, say))
        patience = self.profile.patience if self.profile else 600
        in_queues = self.profile and self.profile.kind in BATCH_SYSTEMS  # which may take days
        self._shared.supervisor = self.enter_context(
            Supervisor(connection, math.inf if in_queues else patience, say, self.progress.tick)
        )
        self._announce(client)
        return client

    def _announce(self, client: Any) -> None:
        """Say how many workers there are, and give the dashboard's address to this user alone."""
        dashboard = find_dashboard(client)
        state: dict[str, Any] = {"host": dashboard.host, "workers": len(self.present)}
        if self.progress.is_saved:
            folder = Path(os.path.expanduser(self.profile.keys if self.profile else KEYS_FOLDER))
            with suppress(OSError):  # a read-only home should cost the link, and not the run
                path = self.enter_context(saved_link(dashboard.link, folder))
                state["dashboard_file"] = str(path)
        self.progress.note(**state)

        workers = plural(len(self.present), "worker")
        if self.pools:
            workers = f"up to {plural(self.workers, 'worker')}"
        if not others_can_read(sys.stderr):
            self.progress.say(f"{workers}; the dashboard is at {dashboard.link}")
            if hub_link := link_on_hub(dashboard):
                self.progress.say(f"on JupyterHub, it is at {hub_link}")
        elif "dashboard_file" in state:
            self.progress.say(f"{workers}; `distcomp status` gives the dashboard's address")
        else:
            self.progress.say(workers)

    def start(self) -> None:
        _ = self.client

    @property
    def present(self) -> dict[str, Any]:
        """The scheduler's description of each worker, about a second old."""
        return self._shared.supervisor.present if self._shared.supervisor else {}

    @property
    def workers(self) -> int:
        """How many tasks can run at once, when all the workers that may be asked for are there."""
        if pool := self.pools.get("workers"):
            return pool.max * pool.cores
        self.start()
        return max(1, sum(worker["nthreads"] for worker in self.present.values()))

    @property
    def threads(self) -> int:
        """What a task that runs alone may use, if its result does not depend on that."""
        if pool := self.pools.get("workers"):
            return pool.cores
        self.start()
        hosts: Counter[str] = Counter()
        for worker in self.present.values():
            hosts[worker["host"]] += worker["nthreads"]
        return min(hosts.values(), default=1)

    def need(self, tasks: int, pool: str = "workers") -> None:
        """Say how many of this session's tasks are unfinished, so that a pool can follow."""
        shared = self._shared
        if shared.supervisor:
            with shared.demanding:
                demands = shared.demands.setdefault(pool, {})
                demands[self] = tasks
                shared.supervisor.need(sum(demands.values()), pool)

    def check(self) -> None:
        """Raise an error if the cluster has failed, or this session has been stopped."""
        if self._shared.supervisor and self._shared.supervisor.failure:
            raise self._shared.supervisor.failure
        if self._is_stopped:
            raise StoppedError

    @contextmanager
    def span(self, name: str) -> Iterator[None]:
        """Dask files the tasks, and their time, under this name."""
        if not self.client:
            yield
            return
        from distributed import span

        with span(name):
            yield

    def step(self, label: str, total: int) -> AbstractContextManager[Advance]:
        """One bar for many rounds of tasks."""
        return self.progress.step(label, total)

    @contextmanager
    def as_scheduler(self, label: str) -> Iterator[None]:
        """For libraries that compute Dask collections by themselves."""
        import dask

        # By name: a worker that is restarted meanwhile gets a pickled copy of these settings.
        with (
            _default_scheduler,
            dask.config.set(scheduler="distributed" if self.client else "synchronous"),
            self.client.as_current() if self.client else nullcontext(),
            self.watching(label, 1, ()),
        ):
            self.need(1)
            yield

    def stream(
        self,
        label: str,
        function: Callable[[Item], Result],
        pieces: Sequence[Item],
        sizes: Sizes | None = None,
    ) -> list[Result]:
        return _in_order(self.stream_each(label, function, pieces, sizes))

    def stream_each(
        self,
        label: str,
        function: Callable[[Item], Result],
        pieces: Sequence[Item],
        sizes: Sizes | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """A pass over the corpus: a Dask bag with a partition for each piece."""
        if not pieces or not self.client:
            return self.each(label, function, pieces, sizes)
        import dask.bag
        from distributed import futures_of

        # Built from its graph, since mapping over a sequence would lose the tasks' name.
        name, task = f"{self._task_name(label)}-{uuid.uuid4().hex}", partial(_partition, function)
        graph: Any = {(name, number): (task, _Opaque(piece)) for number, piece in enumerate(pieces)}
        bag = dask.bag.Bag(graph, name, len(pieces))

        def submit() -> Any:
            persisted = self.client.persist(bag, optimize_graph=False, priority=-self.place)
            futures = futures_of(persisted)
            return sorted(futures, key=lambda future: future.key[1])

        return self._collect(label, len(pieces), submit, lambda partition: partition[0], sizes)

    def map(
        self, label: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        return _in_order(self.each(label, function, items))

    def one(self, label: str, function: Callable[[Item], Result], item: Item) -> Result:
        """Run a task that its step must wait for, with the cores of all its machine's workers."""
        from dask.system import CPU_COUNT

        cores = 1
        if pool := self.pools.get("workers"):
            cores = pool.cores
        elif self.profile and self.profile.kind == LOCAL:
            cores = min(CPU_COUNT, self._workers or CPU_COUNT)
        return self.map(label, partial(_on_cores, cores, function), [item])[0]

    def later(self, label: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Start a task whose result stays on the workers. Others may have it as an argument."""
        if not self.client:
            return function(*arguments)
        from distributed import Future

        given = (each if isinstance(each, Future) else _Opaque(each) for each in arguments)
        key = f"{self._task_name(label)}-{uuid.uuid4().hex}"
        return self.client.submit(
            partial(_chained, function), *given, key=key, priority=-self.place
        )

    def fetch(self, label: str, held: Any, tasks: int = 1) -> Any:
        """Wait for a result of `later`. Meanwhile so many tasks can run at once."""
        if not self.client:
            return held
        with self.watching(label, 1, [held]):
            self.need(tasks)
            return self.unwrap(held.result())

    def each(
        self,
        label: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        sizes: Sizes | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """Each item's number and result, as they finish. Earlier items start first."""
        if not items:
            return
        if not self.client:
            with self.progress.step(label, len(items), sizes) as advance:
                for number, item in enumerate(items):
                    yield number, function(item)
                    advance(number)
            return

        def submit() -> Any:
            return [
                self.submit(label, function, item, number / len(items))
                for number, item in enumerate(items)
            ]

        yield from self._collect(label, len(items), submit, lambda result: result, sizes)

    def _task_name(self, label: str) -> str:
        return f"{self.progress.label}:{label}".replace(" ", "_")

    def _collect(
        self,
        label: str,
        total: int,
        submit: Callable[[], Iterable[Any]],
        unpack: Callable[[Any], Any],
        sizes: Sizes | None,
    ) -> Iterator[tuple[int, Any]]:
        from distributed import as_completed

        numbers: dict[Any, int] = {}
        with self.watching(label, total, numbers, sizes) as advance:
            self.need(total)
            numbers.update((future, number) for number, future in enumerate(submit()))
            for future in as_completed(list(numbers), loop=self.client.loop):
                result, number = self.unwrap(unpack(future.result())), numbers.pop(future)
                future.release()  # or the loss of its worker would have it computed again
                yield number, result
                self.need(len(numbers))
                advance(number)

    def submit(
        self,
        label: str,
        function: Callable[[Item], Any],
        item: Item,
        lateness: float = 0,
        **options: Any,
    ) -> Any:
        """Hand out one task. `lateness`, from 0 to below 1, orders it among this step's."""
        key = f"{self._task_name(label)}-{uuid.uuid4().hex}"
        task, priority = partial(_guarded, function), -self.place - lateness
        return self.client.submit(task, _Opaque(item), key=key, priority=priority, **options)

    @staticmethod
    def unwrap(result: Any) -> Any:
        if isinstance(result, _Refused):
            raise result.error
        return result

    @contextmanager
    def watching(
        self, label: str, total: int, futures: Iterable[Any], sizes: Sizes | None = None
    ) -> Iterator[Advance]:
        """Show progress, explain a cluster's failure, and leave no task running after one."""
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        self._awaited = futures
        try:
            self.check()
            with self.progress.step(label, total, sizes) as advance:
                yield advance
        except KilledWorker:
            remedy = "more cluster.workers.memory" if self.pools else "fewer --workers"
            raise ClusterError(
                f"workers kept dying while {label}, probably for lack of memory.\n"
                f"Repeat the command with {remedy}; finished work is kept."
            ) from None
        except Exception as error:
            self.check()
            gone = self.client and self.client.status != "running"
            if gone or isinstance(error, CancelledError | CommClosedError):
                raise lost_scheduler() from None
            raise
        finally:
            for pool in ("workers", "gpu"):
                self.need(0, pool)
            self._awaited = ()
            self._cancel(futures)
