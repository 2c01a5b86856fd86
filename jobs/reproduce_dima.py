"""Run Dima's experiment on the compounds of a corpus: in the SVD space, and on skip-gram vectors.

    python jobs/reproduce_dima.py CORPUS FOLDER [--model SPACY_MODEL] [--causes]

With --model, CORPUS is raw text, which is parsed first. In a language with closed compounds those
are used; in any other, noun-noun phrases, which are merged into one token for gensim.
--causes repeats addition and the matrix on less text, and on vectors that are not centred.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

import distcomp
from distcomp.counting.coding import CodedShard
from distcomp.grammar.lexicon import is_word
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.runner import Request, look_ahead
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps.groups import shard_groups
from distcomp.store.run_folder import RunFolder

SKIP_GRAM = {"sg": 1, "vector_size": 200, "min_count": 10, "sample": 1e-4, "window": 5}
JOINER, FREQUENT = "+", 100  # Dima keeps the compounds that she has seen this often


def sentences(run: distcomp.Run) -> Iterator[list[str]]:
    plan = look_ahead(Request(None, {}, RunFolder(run.path)))
    for group in shard_groups(plan, Session("inline", None, Progress())):
        for coded in (CodedShard(shard, plan.config.style) for shard in group.shards):
            keys = np.where(is_word(coded.keys), coded.keys.to_numpy(zero_copy_only=False), "")
            words = keys[coded.shard.words]
            for start, stop in pairwise(coded.shard.starts):
                yield [word.replace(" ", "_") for word in words[start:stop] if word]


def merged(lemmas: list[str], compounds: set[tuple[str, str]]) -> list[str]:
    tokens: list[str] = []
    for lemma in lemmas:
        if tokens and (tokens[-1], lemma) in compounds:
            tokens[-1] += JOINER + lemma
        else:
            tokens.append(lemma)
    return tokens


def skip_gram(run: distcomp.Run, pairs: set, folder: Path, epochs: int, part: int) -> KeyedVectors:
    """Of every `part`th sentence."""
    if not (saved := folder / f"skip-gram-{epochs}-{part}.bin").exists():
        with (text := folder / "lemmas.txt").open("w", encoding="utf-8") as file:
            chosen = (each for n, each in enumerate(sentences(run)) if n % part == 0)
            file.writelines(" ".join(merged(each, pairs)) + "\n" for each in chosen)
        model = Word2Vec(corpus_file=str(text), epochs=epochs, workers=os.cpu_count(), **SKIP_GRAM)
        model.wv.save_word2vec_format(text, binary=True)
        text.rename(saved)
    return KeyedVectors.load_word2vec_format(saved, binary=True)


def on_vectors(
    vectors: KeyedVectors, centred: bool, folder: Path, name: str, **settings
) -> distcomp.Run:
    units = vectors.get_normed_vectors()
    own = KeyedVectors(vectors.vector_size)
    own.add_vectors(vectors.index_to_key, units - centred * units.mean(axis=0))
    own.save_word2vec_format(path := folder / f"{name}.bin", binary=True)
    triples = folder / "triples.tsv"
    return distcomp.run("dima", vectors=path, triples=triples, output=folder / name, **settings)


def print_ranks(title: str, run: distcomp.Run, counts: dict[tuple[str, str], int]) -> None:
    phrases = run.space().observed.phrases
    for number, variant in enumerate(run.contents.record.variants):
        rows, ranks, _ = run.contents.ranks(number)
        is_frequent = np.array([counts[phrases[row].words] >= FREQUENT for row in rows])
        cells = [
            f"{', '.join(f'{q:.0f}' for q in np.percentile(own, [25, 50, 75]))}; "
            f"{np.mean(own <= 5):.1%} of {len(own):,}"
            for own in (ranks, ranks[is_frequent])
        ]
        print(f"| {title} | {variant.label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--causes", action="store_true")
    given = parser.parse_args()
    corpus, folder = given.corpus, given.folder
    if given.model:
        parse = ["parse", corpus, "-o", corpus := folder / "parsed", "--model", given.model]
        subprocess.run([sys.executable, "-m", "distcomp", *parse], check=True)
    start = {"corpus": corpus, "output": folder / "svd", "index": False, "reader": {"tokens": 0}}
    start["vocabulary"] = {"min_count": SKIP_GRAM["min_count"]}
    is_closed = look_ahead(
        Request(None, {"corpus": corpus}, RunFolder(folder / "svd"))
    ).finds_compounds
    counted = distcomp.run("dima", relations=["compound" if is_closed else "NN"], **start)

    space, phrases = counted.space(), counted.training_set()  # so that all are tested alike
    pairs = list(zip(phrases["dependent"], phrases["head"], strict=True))
    rows = {phrase.words: row for row, phrase in enumerate(space.observed.phrases)}
    counts = {pair: int(space.observed.counts[rows[pair]]) for pair in pairs}
    phrases["phrase"] = [space.phrase_text(rows[pair]).replace(" ", JOINER) for pair in pairs]
    phrases.to_csv(folder / "triples.tsv", sep="\t", index=False)
    print(f"| Vectors | Model | All compounds | Seen {FREQUENT} times |")
    print_ranks("SVD", counted, counts)

    def trained(part: int) -> KeyedVectors:
        return skip_gram(counted, set() if is_closed else set(pairs), folder, given.epochs, part)

    print_ranks("Skip-gram", on_vectors(trained(1), True, folder, "skip-gram"), counts)
    causes = {"not centred": (1, False), "a quarter of the text": (4, True)}
    for title, (part, centred) in causes.items() if given.causes else ():
        run = on_vectors(
            trained(part), centred, folder, title.replace(" ", "-"), models=["add", "matrix"]
        )
        print_ranks(f"Skip-gram, {title}", run, counts)


if __name__ == "__main__":
    main()
