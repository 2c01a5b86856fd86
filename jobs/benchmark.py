"""Time each stage beside its peer, on the same machine and data, and check that the answers agree.

    python jobs/benchmark.py CORPUS FOLDER [--only counting,svd,nnse,trainer,rank,...]

CORPUS is a folder of CoNLL-U files with UD or spaCy labels. FOLDER receives benchmark.json and
benchmark.png, and keeps what later parts and later commands reuse. Use an otherwise idle machine.
The part `nnse` needs the extra `spams`, `queries` and `slots` gensim, `evidence` DuckDB, and
`parse` spaCy's English model. With --run, the parts `evidence` and `contrast` ask that run.

The parts from `plain` on run only when they are named; `full` needs about 50 GB of disk. `plain`,
`best` and `demo` are timed beside a checkout of the release, 0131e49, and `billion` beside one of
c314c11, which --release names. Run each checkout's `demo` once before, to compile its kernels.
"""

import argparse
import json
import os
import platform
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks.common import Bench, files_in

BESIDE_A_RELEASE = ("plain", "best", "demo", "billion")
NAMED = (*BESIDE_A_RELEASE, "growth", "chain", "full", "gpu")
PARTS = (
    "parse", "counting", "svd", "nnse", "nmf", "slots", "trainer", "rank", "queries", "evidence",
    "scaling", "files", "documents", "contrast", "overflow", *NAMED,
)  # fmt: skip


def plot(results: list[dict], path: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    timed = [result for result in results if result["peer_seconds"]][::-1]
    figure, axes = pyplot.subplots(figsize=(9, 1 + 0.45 * len(timed)), layout="constrained")
    for place, result in enumerate(timed):
        ratio = result["seconds"] / result["peer_seconds"]
        colour = "#2a7f62" if result["met"] else "#b5482f"
        axes.barh(place, ratio - 1, left=1, color=colour, height=0.6)
        axes.plot([result["most"]] * 2, [place - 0.4, place + 0.4], color="black")
        axes.annotate(
            f"{ratio:.2f}", (1.01, place), xycoords=("axes fraction", "data"), va="center"
        )
    axes.set_yticks(range(len(timed)), [f"{r['name']}\nagainst {r['peer']}" for r in timed], size=8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:.3g}")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set_xlabel("distcomp's time ÷ the peer's. The stroke is the target, and red is a miss.")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default=",".join(PARTS[: -len(NAMED)]), help=", ".join(PARTS))
    parser.add_argument("--repeats", type=int, default=3, help="of the short timings")
    parser.add_argument("--release", type=lambda path: Path(path).absolute())
    parser.add_argument("--run", type=Path, help="a finished run, for evidence and contrast")
    arguments = parser.parse_args()
    if unknown := set(parts := arguments.only.split(",")) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}")
    if not arguments.corpus.is_dir() or not files_in(arguments.corpus):
        parser.error(f"{arguments.corpus} should be a folder of CoNLL-U files")
    if "nnse" in parts and not find_spec("spams"):
        parser.error("the part nnse needs SPAMS: pip install '.[spams]'")
    if {"queries", "slots"} & set(parts) and not find_spec("gensim"):
        parser.error("the parts queries and slots need gensim: pip install gensim")
    if "evidence" in parts and not find_spec("duckdb"):
        parser.error("the part evidence needs DuckDB: pip install duckdb")
    if set(BESIDE_A_RELEASE) & set(parts) and not arguments.release:
        parser.error("these parts need --release: git worktree add FOLDER COMMIT")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # as distcomp's workers have it
    bench = Bench(
        arguments.corpus,
        arguments.folder.absolute(),
        arguments.repeats,
        arguments.release,
        arguments.run,
    )
    saved = arguments.folder / "benchmark.json"
    found = json.loads(saved.read_text())["parts"] if saved.exists() else {}
    machine = {"cores": os.cpu_count(), "system": platform.platform(), "python": sys.version}
    for part in parts:
        found[part] = []
        for result in import_module(f"benchmarks.{part}").measure(bench):
            found[part].append({**vars(result), "met": result.met})
            print(json.dumps(found[part][-1]), flush=True)
        saved.write_text(json.dumps({"machine": machine, "parts": found}, indent=1))
    plot([result for part in PARTS for result in found.get(part, ())], saved.with_suffix(".png"))
    sys.exit(not all(result["sound"] for part in parts for result in found[part]))


if __name__ == "__main__":
    main()
