"""Place tasks on workers by the memory that they need.

Dask's resources would do this, but only on workers that were started with them declared.
"""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from distcomp.building.workers import Item, Result
from distcomp.cluster.tuning import GPU
from distcomp.pipeline.progress import Sizes
from distcomp.pipeline.session import Session


def pool_for(session: Session, likes_gpu: bool) -> str:
    """A scheduler of the user's own has a GPU pool if some of its workers declare the resource."""
    return (
        "gpu" if likes_gpu and ("gpu" in session.pools or _members(session, "gpu")) else "workers"
    )


def _members(session: Session, pool: str) -> dict[str, tuple[float, int]]:
    """Each worker's bytes and threads. Any worker can do what needs no GPU."""
    return {
        address: (worker["memory_limit"] or math.inf, worker["nthreads"])
        for address, worker in session.present.items()
        if pool != "gpu" or worker["resources"].get(GPU)
    }


def most_memory(session: Session, pool: str) -> float:
    from distributed.system import MEMORY_LIMIT

    if job := session.pools.get(pool):
        return job.memory / (1 if pool == "gpu" else job.cores)
    if session.is_inline:
        return MEMORY_LIMIT
    return max((memory for memory, _ in _members(session, pool).values()), default=math.inf)


def each_within_memory(
    session: Session,
    label: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    needs: Sequence[int],
    pools: Sequence[str],
    sizes: Sizes | None = None,
) -> Iterator[tuple[int, Result]]:
    """As `Session.each`, but an item waits until some worker has a thread and its memory free."""
    if not session.client or not items:
        yield from session.each(label, function, items, sizes)
        return
    waiting = list(range(len(items)))
    running: dict[Any, tuple[int, str]] = {}
    some_have_ended = threading.Event()

    def start(number: int, address: str) -> None:
        options: dict[str, Any] = {"workers": [address], "allow_other_workers": True}
        options = options if address else {}
        if pools[number] == "gpu" and ("gpu" in session.pools or address):
            # Dask would drop this with a loose choice of worker, and a GPU takes one fit at a time.
            options = {"resources": {GPU: 1}}
        waiting.remove(number)
        future = session.submit(label, function, items[number], **options)
        future.add_done_callback(lambda _: some_have_ended.set())
        running[future] = number, address

    with session.watching(label, len(items), running, sizes) as advance:
        while waiting or running:
            unfinished = Counter(pools[n] for n in [*waiting, *(n for n, _ in running.values())])
            for pool in ("gpu", "workers"):
                session.need(unfinished[pool], pool)
                members = _members(session, pool).items()
                for address, (memory, threads) in sorted(members, key=lambda each: -each[1][0]):
                    held = [needs[n] for n, place in running.values() if place == address]
                    for number in (n for n in list(waiting) if pools[n] == pool):
                        if len(held) >= threads:
                            break
                        if sum(held) + needs[number] <= memory:
                            start(number, address)
                            held.append(needs[number])
            if not running:  # no worker is there yet, or none large enough: take the first to come
                start(waiting[0], "")
            some_have_ended.wait(timeout=1)  # workers may join meanwhile
            some_have_ended.clear()
            for future in [future for future in running if future.done()]:
                result, (number, _) = session.unwrap(future.result()), running.pop(future)
                future.release()
                yield number, result
                advance(number)
