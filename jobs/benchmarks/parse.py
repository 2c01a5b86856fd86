"""The command `parse` beside spaCy's own `pipe` on the same cores, each as a whole process.

The text is the start of the corpus, written out again as paragraphs. It fills whole batches for
the workers, as a long text does. The peer gets it already cleaned, and writes no CoNLL-U.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from statistics import median

import fsspec

from benchmarks.common import Bench, Result, afresh, files_in, watched
from distcomp.cli.parsing import BATCH_SIZE

MODEL = "en_core_web_sm"
BATCHES_FOR_A_CORE, PARAGRAPH_TOKENS, ALIKE = 2, 80, 0.999
Token = list[str]  # its columns


def measure(bench: Bench) -> Iterator[Result]:
    raw, cleaned = bench.folder / "paragraphs.jsonl", bench.folder / "paragraphs.txt"
    parsed, marks = bench.folder / "parsed", bench.folder / "marks.json"
    _write_paragraphs(files_in(bench.corpus), raw)
    peer = [sys.executable, Path(__file__).with_name("spacy_peer.py"), MODEL, cleaned, marks]
    ours, theirs = [], []
    for _ in range(bench.repeats):
        ours.append(watched([*bench.program, "parse", raw, "-o", afresh(parsed)]))
        documents = list(_documents(sorted(parsed.glob("*.conllu.gz"))))
        cleaned.write_text("".join(f"{_text(each)}\n" for each in documents), encoding="utf-8")
        theirs.append(watched(peer, variables={"OMP_NUM_THREADS": "1"}))
    details = _agreement(list(chain.from_iterable(documents)), json.loads(marks.read_text()))
    details |= {"each": ours, "peer_each": theirs}
    seconds, peer_seconds = (median(each.seconds for each in side) for side in (ours, theirs))
    is_alike = details["alike"] >= ALIKE
    yield Result("parse", seconds, "spaCy's pipe", peer_seconds, 0.7, is_alike, details)


def _lines(files: Iterable[Path]) -> Iterator[str]:
    for path in files:
        with fsspec.open(path, "rt", compression="infer", encoding="utf-8") as file:
            yield from file


def _text(tokens: list[Token]) -> str:
    pieces = (token[1] if "SpaceAfter=No" in token[9] else f"{token[1]} " for token in tokens)
    return "".join(pieces).strip()


def _write_paragraphs(files: list[Path], into: Path) -> None:
    room = 0.99 * BATCH_SIZE * BATCHES_FOR_A_CORE * os.cpu_count()
    tokens: list[Token] = []
    with into.open("w", encoding="utf-8") as output:
        for line in _lines(files):
            if line[:1].isdigit():
                tokens.append(line.rstrip("\n").split("\t"))
            elif len(tokens) > PARAGRAPH_TOKENS:
                text, tokens = _text(tokens), []
                room -= len(text)
                if room < 0:
                    return
                output.write(json.dumps({"text": text}) + "\n")


def _documents(files: list[Path]) -> Iterator[list[Token]]:
    tokens: list[Token] = []
    for line in _lines(files):
        if line.startswith("# newdoc") and tokens:
            yield tokens
            tokens = []
        elif line[:1].isdigit():
            tokens.append(line.rstrip("\n").split("\t"))
    yield tokens


def _agreement(tokens: list[Token], marks: dict) -> dict[str, float]:
    """Compare form, lemma, tags, features, label and head.

    A lemma such as that of "co-operation" differs by design, and is counted apart.
    """
    names, alike, prefixed = dict(marks["names"]), 0, 0
    for token, (*codes, distance) in zip(tokens, marks["rows"], strict=True):
        number, form, lemma, pos, tag, features, head, label = token[:8]
        theirs = [names[code] or "_" for code in codes]
        if "-" in form and lemma != theirs[1]:
            prefixed, theirs[1] = prefixed + 1, lemma
        has_same_head = distance == (int(head) - int(number) if head != "0" else 0)
        alike += has_same_head and theirs == [form, lemma, pos, tag, features, label]
    return {"tokens": len(tokens), "alike": alike / len(tokens), "prefixed": prefixed}
