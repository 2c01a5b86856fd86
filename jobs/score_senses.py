"""How well `senses` takes apart a made-up word that is two real ones.

    python jobs/score_senses.py RUN [--seed N]

Each pair is two words of one class, drawn from those seen 300 to 10,000 times. Both give the same
number of uses, so chance is 0.5. Purity is the share of uses in their cluster's majority.
"""

import argparse
import random

import numpy as np

import distcomp
from distcomp.index.uses import Uses, uses
from distcomp.query.evidence.sense_clusters import cluster, fewest_uses, use_vectors
from distcomp.query.evidence.word_senses import without
from distcomp.query.patterns import Patterns

PAIRS, USES = 30, 300


def merged(run: distcomp.Run, words: list[str]) -> Uses:
    patterns, rows = Patterns(run.contents), run.space().vocabulary.rows
    pages = ((patterns.of_tree(word).page("random", 0, USES), [word]) for word in words)
    first, second = (uses(run.contents.index, *page) for page in pages)
    second.near[0] += USES
    second.arcs[0] += USES
    whole = Uses(*(np.hstack(pair) for pair in zip(first, second, strict=True)))
    return without(whole, [rows[word] for word in words])


def purity(labels: np.ndarray) -> float:
    halves = (np.bincount(half, minlength=labels.max() + 1) for half in np.split(labels, 2))
    return np.maximum(*halves).sum() / len(labels)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("run", type=distcomp.open)
    options.add_argument("--seed", type=int, default=1)
    run, seed = (given := options.parse_args()).run, given.seed
    space, least = run.space(), fewest_uses(2 * USES)
    words = space.vocabulary
    print("| Class | Two clusters | By topic alone | As many as differ | By topic alone |")
    for name, pos in {"Nouns": "n", "Verbs": "v", "Adjectives": "j"}.items():
        listed = zip(words, words.parts_of_speech, words.counts, strict=True)
        pool = [word for word, usual, count in listed if usual == pos and USES <= count <= 10_000]
        drawn, figures = random.Random(seed).sample(pool, 2 * PAIRS), []
        for found in (merged(run, drawn[2 * n : 2 * n + 2]) for n in range(PAIRS)):
            both = [use_vectors(space, run.contents.index, found, arcs) for arcs in (True, False)]
            labels = [cluster(vectors, count, least) for count in (2, None) for vectors in both]
            figures.append([*map(purity, labels), *(each.max() + 1 for each in labels[2:])])
        a, b, c, d, first, second = np.mean(figures, axis=0)
        print(f"| {name} | {a:.2f} | {b:.2f} | {c:.2f} in {first:.1f} | {d:.2f} in {second:.1f} |")


if __name__ == "__main__":
    main()
