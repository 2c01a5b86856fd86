"""Questions to a finished run, beside gensim with the same vectors of words and phrases.

gensim is given lemmas and averages them, from its own memory-mapped files. distcomp parses
the text and composes it with the default model, so it does more. The phrases join
adjectives and nouns of the corpus at random, and hardly any was observed. If --release names a
checkout, a long list is also embedded by that release, with `add`, from a run of its own.
"""

import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

import distcomp
from benchmarks.common import Bench, Result, run_command, timed, watched

LISTED, ASKED, COMMANDS, LONGER = 100_000, 200, 7, 12
_SCRIPT = """import sys, gensim.models as m
print(m.KeyedVectors.load(sys.argv[1], mmap="r").most_similar(sys.argv[2].split()))"""
_EMBEDDING_SCRIPT = """import pathlib, sys, time, distcomp
folder, model, listed, timing = sys.argv[1:]
texts = pathlib.Path(listed).read_text("utf-8").splitlines()
distcomp.open(folder).embed(texts[:100], model=model)  # which loads the modules and kernels
started = time.perf_counter()
distcomp.open(folder).embed(texts, model=model)
pathlib.Path(timing).write_text(str(time.perf_counter() - started))"""


def _phrases(space: distcomp.Space) -> list[str]:
    pairs = [phrase.words for phrase in space.observed.phrases if phrase.relation == "AN"]
    adjectives, nouns = (sorted(set(side)) for side in zip(*pairs, strict=True))
    places = random.Random(0).sample(range(len(adjectives) * len(nouns)), LISTED)
    return [f"{adjectives[p // len(nouns)]} {nouns[p % len(nouns)]}" for p in places]


def _sentences(space: distcomp.Space, phrases: list[str]) -> list[str]:
    """Of ten words: "the red car hit the old man with big stone"."""
    verbs = [phrase.head for phrase in space.observed.phrases if phrase.relation == "VO"]
    parts = (phrases[3 * n : 3 * n + 3] for n in range(ASKED + 1))
    return [f"the {a} {verbs[n]} the {b} with {c}" for n, (a, b, c) in enumerate(parts)]


def _compose(run: distcomp.Run, texts: list[str], number: int) -> Any:
    return run.ask(run.compose, f"{texts[number].rpartition(' ')[0]}.")  # not yet remembered


def _by_turns(texts: list[Any], *functions: Callable[[Any], Any]) -> list[list[float]]:
    """Each function's times, without its first."""
    times = [[timed(function, text)[0] for function in functions] for text in texts]
    return [list(own[1:]) for own in zip(*times, strict=True)]


def _beside_the_release(bench: Bench, folder: Path, texts: list[str]) -> Result:
    """Embed the same list by turns, each time in a new process."""
    released, listed, timing = (bench.folder / name for name in ("listing", "phrases", "seconds"))
    listed.write_text("\n".join(texts), "utf-8")
    building = run_command(bench.gzipped, released, "train", svd__dimensions=300, models="add")
    watched(building, code=bench.release)

    def seconds(run: Path, model: str, code: Path | None) -> float:
        watched([sys.executable, "-c", _EMBEDDING_SCRIPT, run, model, listed, timing], code=code)
        return float(timing.read_text())

    times = [
        (seconds(folder, "context", None), seconds(released, "add", bench.release))
        for _ in range(bench.repeats)
    ]
    ours, theirs = map(median, zip(*times, strict=True))
    return Result(
        f"Embedding {LISTED:,} phrases, beside the release", ours, "the release", theirs, 2
    )


def measure(bench: Bench) -> Iterator[Result]:
    folder = bench.run("train", svd__dimensions=300, models="add,context")
    run, saved = distcomp.open(folder), str(bench.folder / "gensim.kv")
    space = run.space()
    peer, texts = KeyedVectors(space.dimensions), _phrases(space)
    names = [*space.words, *(f"phrase {row}" for row in range(len(space.observed.phrases)))]
    peer.add_vectors(names, np.vstack([space.vectors, space.observed.vectors]))
    peer.save(saved)

    def result(name: str, times: list[list[float]], most: float, sound: bool = True) -> Result:
        ours, theirs = times
        details = {"slowest": max(ours), "peer_slowest": max(theirs), "timings": len(ours)}
        return Result(
            name, median(ours), "gensim", median(theirs), most / median(theirs), sound, details
        )

    def nearest_agrees(text: str) -> bool:
        vector = run.compose(text)
        found = space.neighbours(vector, 1, "all")[0].similarity
        return bool(abs(found - peer.most_similar(vector, topn=1)[0][1]) < 1e-5)

    times = _by_turns(texts[: ASKED + 1], run.neighbours, lambda t: peer.most_similar(t.split()))
    yield result("A warm query", times, 0.05, all(map(nearest_agrees, texts[:20])))

    sentences = _sentences(space, texts)
    times = _by_turns(sentences, run.neighbours, lambda t: peer.most_similar(t.split()))
    yield result("A warm query of 10 words", times, 0.02)
    longer = [" ".join([text] * LONGER) for text in sentences]
    times = _by_turns(
        list(range(len(longer))), *(partial(_compose, run, x) for x in (longer, sentences))
    )
    short, long = (sum(map(len, each)) for each in (sentences, longer))
    yield Result(
        f"Composing a text {LONGER} times as long",
        median(times[0]),
        "10 words",
        median(times[1]),
        1.5 * long / short,
    )

    def command(*arguments: Any) -> Callable[[str], Any]:
        start = [sys.executable, *arguments]
        return lambda text: subprocess.run([*start, text], check=True, capture_output=True)

    commands = command("-m", "distcomp", "neighbours", folder), command("-c", _SCRIPT, saved)
    yield result("A command-line query", _by_turns(texts[: COMMANDS + 1], *commands), 1.5)

    def average(_: str) -> np.ndarray:
        return np.stack([peer.get_mean_vector(t.split(), pre_normalize=False) for t in texts])

    # A few words are taken for forms of others ("left", "glasses").
    same = np.isclose(run.embed(texts, model="add"), 2 * average(""), atol=1e-4).all(axis=1).mean()
    times = _by_turns(
        [""] * (bench.repeats + 1), lambda _: distcomp.open(folder).embed(texts), average
    )
    most = 1.5 * median(times[1])
    embedded = result(f"Embedding {LISTED:,} phrases", times, most, bool(same > 0.9))
    embedded.details["same_with_add"] = float(same)
    yield embedded
    if bench.release:
        yield _beside_the_release(bench, folder, texts)
