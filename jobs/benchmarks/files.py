"""The driver's memory, for the same tokens in 100 files and in 10,000.

Reading has a task for each file. Later graphs hold little but the names of the shards.
"""

import pickle
from collections.abc import Iterator

from generate_corpus import generate

from benchmarks.common import Bench, Result, afresh, run_command, stage_seconds, watched
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.runner import Request, look_ahead
from distcomp.pipeline.session import Session
from distcomp.pipeline.stages.groups import shard_groups
from distcomp.store.run_folder import RunFolder

TOKENS, DRIVER_LIMIT = 2_000_000, 1e9


def measure(bench: Bench) -> Iterator[Result]:
    for files in (100, 10_000):
        generate(corpus := bench.folder / f"{files}-files", TOKENS, files)
        command = run_command(corpus, output := afresh(bench.folder / "counted"), "count")
        usage, stages, again = watched(command), stage_seconds(output), watched(command)
        plan = look_ahead(Request(None, {}, RunFolder(output)))
        groups = shard_groups(plan, Session("inline", None, Progress()))
        details = {**usage._asdict(), "stages": stages, "seconds_to_repeat": again.seconds}
        details["bytes_to_name_all_shards"] = len(pickle.dumps(groups))
        yield Result(
            f"{files:,} files", usage.seconds, sound=usage.driver < DRIVER_LIMIT, details=details
        )
