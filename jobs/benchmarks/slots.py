"""Training `slots`, beside gensim's skip-gram with the same text, dimensions and epochs.

Both have the same least count, subsampling and negatives. gensim keeps its own window of 5, and
reads keys from a file. Neither time includes counting the words. gensim has every core, and
`slots` learns on one.
"""

import os
from collections.abc import Iterator
from statistics import median

from gensim.models import Word2Vec
from reproduce_dima import sentences

import distcomp
from benchmarks.common import Bench, Result, artefact, timed
from distcomp.spaces.slots.kind import SlotSpace

DIMENSIONS, EPOCHS = 256, 2


def measure(bench: Bench) -> Iterator[Result]:
    settings = {"spaces": "slots", "slots__dimensions": DIMENSIONS, "slots__epochs": EPOCHS}
    run, usual = bench.run("weight", **settings), SlotSpace()
    with (text := bench.folder / "keys.txt").open("w", encoding="utf-8") as file:
        file.writelines(" ".join(each) + "\n" for each in sentences(distcomp.open(run)))
    own = {"sample": usual.sample, "negative": usual.negatives, "workers": os.cpu_count()}
    least = artefact(run, "words").info["min_count"]

    def skip_gram() -> float:
        model = Word2Vec(sg=1, vector_size=DIMENSIONS, min_count=least, **own)
        model.build_vocab(corpus_file=str(text))
        size = {"total_words": model.corpus_total_words, "epochs": EPOCHS}
        return timed(model.train, corpus_file=str(text), **size)[0]

    def ours() -> float:
        bench.reduce(**settings)
        return artefact(run, "slots/expectations").info["seconds"]

    times = [(ours(), skip_gram()) for _ in range(bench.repeats)]
    seconds, peer = map(median, zip(*times, strict=True))
    yield Result("Training slots", seconds, "gensim's skip-gram", peer, 0.7)
