import json
import random
import sys
import time
from dataclasses import dataclass

import pyarrow.parquet as pq
from numpy.testing import assert_allclose
from reference import Token, read_conllu

from distcomp import Space
from distcomp.core.slots import Slots
from distcomp.core.space import Observed
from distcomp.counting.arc_text import read_block, relation_names


@dataclass(eq=False, repr=False, kw_only=True)
class MadeUpSpace(Space):
    """It has in memory what a run's space reads from its artefacts."""

    observed: Observed | None = None
    slots: Slots | None = None

    @property
    def has_slots(self):
        return self.slots is not None

    def __post_init__(self):
        super().__post_init__()
        self.observed = self.observed or Space.observed.func(self)


def artefacts(run):
    """The folder of each artefact of the run's latest plan."""
    record = json.loads((run.path / "distcomp-run.json").read_text())["latest"]["artefacts"]
    return {name: run.path / "artefacts" / kind / key for name, (_, kind, key) in record.items()}


def manifest_times(folder):
    return {path.parent: path.stat().st_mtime_ns for path in folder.rglob("manifest.json")}


def contexts_of(run):
    return pq.read_table(artefacts(run)["contexts"] / "contexts.parquet")["key"].to_pylist()


def arcs_of(run):
    """Relation, dependent and head, in their stored order."""
    arcs = run.contents.artefacts["arcs"]
    keys = pq.read_table(artefacts(run)["words"] / "words.parquet")["key"].to_pylist()
    blocks = (read_block(arcs, number) for number in range(arcs.info["parts"]))
    return [
        (relation_names(arcs)[relation], keys[block.words[dependent]], keys[block.words[head]])
        for block in blocks
        for relation, dependent, head in zip(
            block.relations, block.dependents, block.heads, strict=True
        )
    ]


def cells_of(run):
    """The word and phrase counts as dictionaries."""
    space, contexts = run.space("counts"), contexts_of(run)

    def cells(matrix, rows):
        coo = matrix.tocoo()
        found = zip(coo.row, coo.col, coo.data, strict=True)
        return {(rows[row], contexts[column]): value for row, column, value in found}

    observed = space.observed
    return cells(space.vectors, space.vocabulary.keys), cells(observed.vectors, observed.phrases)


def random_sentences(seed, count=150):
    """Nonsense with awkward words, repeats within a sentence, and every kind of arc."""
    rng = random.Random(seed)
    words = [
        "dog",
        "Dog",
        "car",
        "red",
        "war",
        "na",
        "None",
        "#",
        "_",
        "<",
        '"',
        "a",
        "--",
        "10 000",
    ]
    words += ["caf\u00e9", "cafe\u0301", "ΟΔΟΣ", "x\u00a0y", "x\u0085y", "antidisestablishment"]
    words += [f"w{n}" for n in range(25)]
    labels = ["amod", "compound", "compound:prt", "obj", "nsubj", "nsubj:pass", "det"]
    sentences = []
    for _ in range(count):
        length = rng.randint(1, 14)
        sentences.append(
            [
                Token(
                    form := rng.choice(words),
                    rng.choice([form, form, "_", "<unknown>", rng.choice(words)]),
                    rng.choice(["NOUN", "NOUN", "VERB", "ADJ", "PROPN", "DET"]),
                    "_",
                    rng.choice([head for head in range(length + 1) if head != at + 1]),
                    rng.choice(labels),
                )
                for at in range(length)
            ]
        )
    return sentences


def tokens_in(path):
    return sum(map(len, read_conllu(path.read_text())))


def command(*arguments):
    return [sys.executable, "-m", "distcomp", *map(str, arguments)]


def nothing_to_build(dry_run):
    assert dry_run.returncode == 0, dry_run.stderr
    return "up to date" in dry_run.stdout and "would build" not in dry_run.stdout


def wait_until(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def assert_same_run(run, expected):
    """Counts are identical, and the rest agrees within rounding."""
    for part in (lambda space: space.vectors, lambda space: space.observed.vectors):
        assert (part(run.space("counts")) != part(expected.space("counts"))).nnz == 0
        assert_allclose(part(run.space()), part(expected.space()), atol=1e-4)
    assert list(run.space().words) == list(expected.space().words)
    assert_allclose(run.results().value, expected.results().value, atol=1e-3)
