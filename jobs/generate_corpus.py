"""Generate a parsed corpus of any size, whose vocabulary grows as a real one's does.

    python jobs/generate_corpus.py FOLDER --tokens 2.9e9 [--files 100] [--seed 0]

The words are made up. Their frequencies follow Zipf's law with a steeper tail, which has no end.
Each document has a topic that most of its words belong to, and heads have favourite dependents, so
the matrix has structure to find and phrases recur. Repeating the command writes the missing files.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from isal import igzip
from numba import njit

DET, ADJ, NOUN, VERB, ADP, ADV, PUNCT = range(7)
TAGS = ("DET\tDT", "ADJ\tJJ", "NOUN\tNN", "VERB\tVBD", "ADP\tIN", "ADV\tRB", "PUNCT\t.")
LABELS = ("root", "det", "amod", "compound", "nsubj", "obj", "case", "obl", "advmod", "punct")
ROOT, DETERMINER, AMOD, COMPOUND, NSUBJ, OBJ, CASE, OBL, ADVMOD, STOP = range(len(LABELS))
# For each class: Mandelbrot's offset, the rank at which the tail begins, and the tail's share.
LAWS = np.array(
    [
        [1, 40, 0],
        [8, 1500, 0.2],
        [25, 5000, 0.24],
        [2, 700, 0.1],
        [1, 80, 0],
        [3, 300, 0.1],
        [1, 4, 0],
    ]
)
TAIL = 1.55  # the exponent of the tail
TOPICS, ON_TOPIC, FAVOURED, SENTENCES_IN_A_DOCUMENT = 4096, 0.55, 0.3, 20
CONSONANTS, VOWELS = (
    np.frombuffer(letters, np.uint8) for letters in (b"bcdfghjklmnprstvwxyz", b"aeiou")
)
CHUNK = 200_000  # tokens
kernel = njit(cache=True, nogil=True)


def table(texts: list[str]) -> np.ndarray:
    """A row of bytes for each text, ended by zeros."""
    return np.array(texts, "S24").view(np.uint8).reshape(len(texts), -1)


MIDDLES, ENDS = table([f"\t{t}\t_\t" for t in TAGS]), table([f"\t{n}\t_\t_\n" for n in LABELS])


@kernel
def scrambled(number):
    mixed = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(mixed >> np.uint64(34))


@kernel
def rank_at(kind, share):
    """The rank below which this share of the class's tokens lie."""
    offset, knee, tail = LAWS[kind, 0], LAWS[kind, 1], LAWS[kind, 2]
    if share < 1 - tail:
        return int(offset * (1 + knee / offset) ** (share / (1 - tail)) - offset)
    return int(min(knee * ((1 - share) / tail) ** (1 / (1 - TAIL)), 1e12))


@kernel
def draw(kind, topic):
    """A word of the topic has about the same rank. The rarer it is, the narrower its topic."""
    rank, width = rank_at(kind, np.random.random()), 1
    if kind in (ADJ, NOUN, VERB) and np.random.random() < ON_TOPIC:
        while width < TOPICS and 8 * width <= rank:
            width *= 2
        rank += (topic ^ scrambled(rank // width + kind)) % width - rank % width
    return rank


@kernel
def dependent_of(head, kind, topic):
    if np.random.random() < FAVOURED:
        which = np.random.geometric(0.3)
        return rank_at(kind, scrambled(64 * head + 8 * which + kind) / 2**30)
    return draw(kind, topic)


@kernel
def add(tokens, at, kind, rank, head, label):
    tokens[at, 0], tokens[at, 1], tokens[at, 2], tokens[at, 3] = kind, rank, head, label
    return at + 1


@kernel
def add_noun_phrase(tokens, at, noun, topic, verb, label):
    first = at
    if label == OBL:
        at = add(tokens, at, ADP, draw(ADP, topic), 0, CASE)
    if np.random.random() < 0.65:
        at = add(tokens, at, DET, draw(DET, topic), 0, DETERMINER)
    if np.random.random() < 0.3:
        at = add(tokens, at, ADJ, dependent_of(noun, ADJ, topic), 0, AMOD)
    if np.random.random() < 0.2:
        at = add(tokens, at, NOUN, dependent_of(noun, NOUN, topic), 0, COMPOUND)
    tokens[first:at, 2] = at + 1
    return add(tokens, at, NOUN, noun, verb, label)


@kernel
def sentence(tokens, topic):
    """Fills rows of class, rank, head and label, and returns how many."""
    at = root = 0
    while not at or (at < 90 and np.random.random() < 0.55):
        verb = draw(VERB, topic)
        at = add_noun_phrase(tokens, at, draw(NOUN, topic), topic, 0, NSUBJ)
        tokens[at - 1, 2] = place = at + 1
        at = add(tokens, at, VERB, verb, root, OBL if root else ROOT)
        root = root or place
        if np.random.random() < 0.45:
            at = add(tokens, at, ADV, draw(ADV, topic), place, ADVMOD)
        if np.random.random() < 0.6:
            at = add_noun_phrase(tokens, at, dependent_of(verb, NOUN, topic), topic, place, OBJ)
        while at < 110 and np.random.random() < 0.6:
            at = add_noun_phrase(tokens, at, draw(NOUN, topic), topic, place, OBL)
        at = add(tokens, at, PUNCT, draw(PUNCT, topic), place, STOP)
    return at


@kernel
def put_number(text, at, number):
    digits = 1 + (number > 9) + (number > 99)
    for place in range(digits):
        text[at + digits - 1 - place] = 48 + number % 10
        number //= 10
    return at + digits


@kernel
def put_word(text, at, kind, rank):
    text[at] = 9
    if kind == PUNCT:
        text[at + 1] = 44 + rank
        return at + 2
    at, code = at + 1, 6 * rank + kind + 1
    while code:
        text[at], text[at + 1] = CONSONANTS[code % 20], VOWELS[code // 20 % 5]
        at, code = at + 2, code // 100
    return at


@kernel
def put_text(text, at, row):
    for byte in row:
        if not byte:
            break
        text[at] = byte
        at += 1
    return at


@kernel
def fill(text, wanted, seed):
    """Whole sentences, until there are `wanted` tokens. Returns the bytes and tokens written."""
    np.random.seed(seed)
    tokens, at, written, sentences, topic = np.zeros((128, 4), np.int64), 0, 0, 0, 0
    while written < wanted:
        if sentences % SENTENCES_IN_A_DOCUMENT == 0:
            topic = np.random.randint(TOPICS)
        length = sentence(tokens, topic)
        for number in range(length):
            kind, rank = tokens[number, 0], tokens[number, 1]
            at = put_word(text, put_number(text, at, number + 1), kind, rank)
            if kind in (NOUN, VERB) and np.random.random() < 0.3:  # an inflected form
                text[at] = 115
                at += 1
            at = put_text(text, put_word(text, at, kind, rank), MIDDLES[kind])
            at = put_text(text, put_number(text, at, tokens[number, 2]), ENDS[tokens[number, 3]])
        text[at] = 10
        at, written, sentences = at + 1, written + length, sentences + 1
    return at, written


def write_file(path: Path, tokens: int, seed: list[int]) -> None:
    if path.exists():
        return
    text, seeds = np.empty(80 * (CHUNK + 128), np.uint8), np.random.default_rng(seed)
    partial = path.with_name(f".{path.name}")
    with igzip.IGzipFile("", "wb", 2, partial.open("wb"), mtime=0) as packed, packed.fileobj:
        while tokens > 0:
            size, written = fill(text, min(tokens, CHUNK), seeds.integers(1 << 32))
            packed.write(text[:size].data)
            tokens -= written
        packed.close()
    partial.replace(path)


def generate(folder: Path, tokens: int, files: int, seed: int = 0) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    stamp, asked = (
        folder / ".arguments",
        json.dumps({"tokens": tokens, "files": files, "seed": seed}),
    )
    if any(folder.iterdir()) and (not stamp.exists() or stamp.read_text() != asked):
        sys.exit(f"error: {folder} holds something else than this corpus. Choose another folder.")
    stamp.write_text(asked)
    paths = [folder / f"part-{number:05}.conllu.gz" for number in range(files)]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        seeds = ([seed, number] for number in range(files))
        list(threads.map(write_file, paths, [tokens // files] * files, seeds))
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=float, required=True)
    parser.add_argument("--files", type=int, help="by default, one for each 30 million tokens")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    files = arguments.files or max(1, round(arguments.tokens / 30e6))
    if not 1 <= files <= arguments.tokens or arguments.seed < 0:
        parser.error("it needs a file or more, a token or more for each, and a seed of 0 or more")
    generate(arguments.folder, int(arguments.tokens), files, arguments.seed)
    print(f"{arguments.folder} holds {arguments.tokens:,.0f} tokens in {files:,} files")


if __name__ == "__main__":
    main()
