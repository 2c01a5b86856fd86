"""The longest chain of dependent tasks, from 300 million tokens to SVD and NNSE on 16 workers.

A task is taken to depend on every one that ended before it could start. It counts with its
processor time, so that workers may outnumber the cores. So does all that the driver does itself.
"""

import time
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin
from generate_corpus import generate

import distcomp
from benchmarks.common import Bench, Result, afresh
from distcomp.cluster.connect import Connection
from distcomp.cluster.profile import Profile

WORKERS = 16
SETTINGS = {"spaces": "svd,nnse", "blocks.tokens": 5_000_000, "blocks.cells": 2_000_000}


class Meter(WorkerPlugin):
    def setup(self, worker: Any) -> None:
        self.worker, self.started = worker, {}

    def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
        if finish == "executing":
            self.started[key] = time.process_time()
        elif start == "executing":
            self.worker.log_event("work", [str(key), time.process_time() - self.started.pop(key)])


class Stream(SchedulerPlugin):
    def __init__(self) -> None:
        self.ready: dict[str, float] = {}
        self.ended: dict[str, float] = {}
        self.work: dict[str, float] = {}

    def transition(self, key: Any, start: str, finish: str, *_: Any, **__: Any) -> None:
        if finish in ("queued", "processing", "memory"):
            (self.ended if finish == "memory" else self.ready).setdefault(str(key), time.time())

    def log_event(self, topic: str, message: Any) -> None:
        if topic == "work":
            self.work[message[0]] = message[1]

    def longest_chain(self) -> Counter[str]:
        """Its seconds, by the kind of task."""
        ends, chains = [], [Counter[str]()]
        for key in sorted(self.work, key=self.ended.__getitem__):
            own = chains[bisect(ends, self.ready[key])].copy()
            own[key.strip("('").rpartition("-")[0]] += self.work[key]
            ends.append(self.ended[key])
            chains.append(max(own, chains[-1], key=Counter.total))
        return chains[-1]


def measure(bench: Bench) -> Iterator[Result]:
    generate(corpus := bench.folder / "300M", 300_000_000, 80)
    given = {"corpus": corpus, "output": afresh(bench.folder / "chained"), "until": "reduce"}
    with Connection(Profile(kind="local"), WORKERS) as connection:
        connection.client.register_plugin(Meter())
        connection.client.cluster.scheduler.add_plugin(stream := Stream())
        started = time.thread_time()
        distcomp.run(cluster=connection.client, tasks=["rank"], settings=SETTINGS, **given)
        driver = time.thread_time() - started
    chain, work = stream.longest_chain() + Counter(driver=driver), sum(stream.work.values())
    details = {"tasks": len(stream.work), "chain": dict(chain.most_common())}
    yield Result("The longest chain", chain.total(), "all work", work + driver, 0.05, True, details)
