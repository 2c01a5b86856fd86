"""What many documents cost a plain run, and what a condition costs a question.

The corpus's sentences are dealt evenly into a thousand documents, and into a million, each with an
id, a date and a party. A condition chooses half of them, scattered over the corpus. Each question
is about the tenth commonest noun, and is timed without it, as the first with it, and again.
"""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from isal import igzip

import distcomp
from benchmarks.common import Bench, Result, afresh, files_in, run_command, timed, watched

FEW, MANY = 1_000, 1_000_000
CONDITION = "year=1970..1994"
TASKS = "turney2012,ml2008,ml2010,rank"


def _sentences(path: Path) -> list[bytes]:
    """Read a file's sentences without the comments that say what document they are in."""
    sentences = igzip.decompress(path.read_bytes()).strip().split(b"\n\n")
    for place, sentence in enumerate(sentences):
        if b"# newdoc" in sentence[:500] or b"# doc_id" in sentence[:500]:
            sentences[place] = sentence[sentence.find(b"\n1\t") + 1 :]
    return sentences


def _deal(source: Path, folders: dict[int, Path]) -> None:
    files, generator = files_in(source), random.Random(0)
    for number, path in enumerate(files):
        sentences = _sentences(path)
        for documents, folder in folders.items():
            count, parts = min(documents // len(files), len(sentences)), []
            for document in range(count):
                date = f"{generator.randrange(1970, 2020)}-{generator.randint(1, 12):02}-15"
                comments = f"# newdoc id = d{number}-{document}\n# meta::date = {date}\n"
                comments += f"# meta::party = {generator.choice(['red', 'blue', 'green'])}\n"
                start, stop = (n * len(sentences) // count for n in (document, document + 1))
                parts.append(comments.encode() + b"\n\n".join(sentences[start:stop]) + b"\n\n")
            folder.mkdir(exist_ok=True)
            (folder / f"{number}.conllu.gz").write_bytes(igzip.compress(b"".join(parts), 1))


def _conditions(folder: Path, name: str, repeats: int) -> Iterator[Result]:
    run = distcomp.open(folder)
    vocabulary = run.space().vocabulary
    classes = zip(vocabulary, vocabulary.parts_of_speech, strict=True)
    noun = [key for key, pos in classes if pos == "n"][9]
    questions = {
        "concordance": partial(run.concordance, noun),
        "frequency of a word": partial(run.frequency, noun),
        "frequency list": run.frequency,
        "sketch": partial(run.sketch, noun),
        "senses": partial(run.senses, noun),
    }
    for title, ask in questions.items():
        ask()
        plain, first, again = [], [], []
        for _ in range(repeats):
            run.contents.recent.cache_clear()
            plain.append(timed(ask)[0])
            first.append(timed(ask, where=CONDITION)[0])
            again.append(timed(ask, where=CONDITION)[0])
        for when, times in (("first", first), ("again", again)):
            yield Result(
                f"{title}, {name}, {when}", median(times), "no condition", median(plain), 2
            )


def measure(bench: Bench) -> Iterator[Result]:
    corpora = {count: afresh(bench.folder / f"{count}-documents") for count in (FEW, MANY)}
    _deal(bench.gzipped, corpora)
    runs = {count: bench.folder / f"{count}-documents-run" for count in corpora}
    times = {count: [] for count in corpora}
    for count in (FEW, MANY) * bench.repeats:
        command = run_command(corpora[count], afresh(runs[count]), "report", tasks=TASKS)
        times[count].append(watched(command).seconds)
    sizes = {count: len(distcomp.open(run).contents.documents) for count, run in runs.items()}
    many, few = median(times[MANY]), median(times[FEW])
    yield Result(f"{sizes[MANY]:,} documents", many, f"{sizes[FEW]:,}", few, 1.1, True, times)
    for count, run in runs.items():
        yield from _conditions(run, f"{sizes[count]:,} documents", max(bench.repeats, 3))
