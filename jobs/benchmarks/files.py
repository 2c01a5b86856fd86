"""The driver's memory and the task graph, for the same tokens in 100 files and in 10,000."""

import pickle
from collections.abc import Iterator

from generate_corpus import generate

from benchmarks.common import Bench, Result, afresh, run_command, stage_seconds, watched
from distcomp.pipeline.groups import shard_groups
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.runner import Request, look_ahead
from distcomp.pipeline.session import Session
from distcomp.store.run_folder import RunFolder

TOKENS = 2_000_000


def measure(bench: Bench) -> Iterator[Result]:
    for files in (100, 10_000):
        generate(corpus := bench.folder / f"{files}-files", TOKENS, files)
        command = run_command(corpus, output := afresh(bench.folder / "counted"), "count")
        usage, stages, again = watched(command), stage_seconds(output), watched(command)
        plan = look_ahead(Request(None, {}, RunFolder(output)))
        groups = shard_groups(plan, Session("inline", None, Progress()))
        details = {**usage._asdict(), "stages": stages, "seconds_to_repeat": again.seconds}
        details["bytes_to_name_all_shards"] = len(pickle.dumps(groups))
        yield Result(f"{files:,} files", usage.seconds, details=details)
