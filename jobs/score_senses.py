"""How well `senses` takes apart a made-up word that is two real ones.

    python jobs/score_senses.py RUN [--seed N]

Each pair is two words of one class, drawn from those seen 300 to 10,000 times. Both give the same
number of uses, so chance is 0.5. Purity is the share of uses in their cluster's majority.
It measures the default settings of `senses`, whichever the run has.
"""

import argparse
import random

import numpy as np

import distcomp
from distcomp.composition.context.uses import UseVectors
from distcomp.core.arcs import CLASSES
from distcomp.core.evidence_settings import SenseSettings
from distcomp.index.uses import Uses, uses
from distcomp.query.evidence.corpus_uses import (
    places_of_uses,
    usual_topic,
    vectors_of_uses,
    without,
)
from distcomp.query.evidence.sense_clusters import sense_labels
from distcomp.query.patterns import Patterns

PAIRS, USES = 30, 300


def merged(run: distcomp.Run, words: list[str]) -> Uses:
    patterns, rows = Patterns(run.contents), run.space().vocabulary.rows
    pages = (patterns.of_tree(word).page("random", 0, USES) for word in words)
    first, second = (uses(run.contents.index, page) for page in pages)
    second.near[0] += USES
    second.arcs[0] += USES
    whole = Uses(*(np.hstack(pair) for pair in zip(first, second, strict=True)))
    return without(whole, [rows[word] for word in words])


def described(run: distcomp.Run, words: list[str], classes: np.ndarray) -> list[UseVectors]:
    """Return all three parts, and the topic alone.

    Every use is read as one of the first word, since a word's own vector would give it away.
    """
    space, contents = run.space(), run.contents
    sample = merged(run, words)._replace(classes=classes)
    rows = np.full(len(classes), space.vocabulary.rows[words[0]])
    places = places_of_uses(space, contents.index, sample, rows)
    parts = vectors_of_uses(space, contents.context_weights, places, sample, words[:1] * len(rows))
    return [parts, UseVectors(parts.words[:, :0], parts.topics, parts.slots[:, :0])]


def purity(labels: np.ndarray) -> float:
    halves = (np.bincount(half, minlength=labels.max() + 1) for half in np.split(labels, 2))
    return np.maximum(*halves).sum() / len(labels)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("run", type=distcomp.open)
    options.add_argument("--seed", type=int, default=1)
    run, seed = (given := options.parse_args()).run, given.seed
    words, weights = run.space().vocabulary, run.contents.context_weights
    settings, usual = SenseSettings(), usual_topic(run.space(), weights)
    print("| Class | Two clusters | By topic alone | As many as differ | By topic alone |")
    for name, pos in {"Nouns": "n", "Verbs": "v", "Adjectives": "j"}.items():
        listed = zip(words, words.parts_of_speech, words.counts, strict=True)
        pool = [word for word, kind, count in listed if kind == pos and USES <= count <= 10_000]
        drawn, figures = random.Random(seed).sample(pool, 2 * PAIRS), []
        classes = np.full(2 * USES, CLASSES.index(pos))
        for pair in range(PAIRS):
            both = described(run, drawn[2 * pair : 2 * pair + 2], classes)
            labels = [
                sense_labels(parts, classes, count, usual, weights, settings)
                for count in (2, None)
                for parts in both
            ]
            figures.append([*map(purity, labels), *(each.max() + 1 for each in labels[2:])])
        a, b, c, d, first, second = np.mean(figures, axis=0)
        print(f"| {name} | {a:.2f} | {b:.2f} | {c:.2f} in {first:.1f} | {d:.2f} in {second:.1f} |")


if __name__ == "__main__":
    main()
