"""How well each model searches a list, on Turney's training questions.

    python jobs/score_search.py RUN turney2012.txt

Each question pairs a phrase with a word that means the same. The list holds every such word and
phrase, and each in turn is the query. The score is the mean reciprocal rank of its partner.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import distcomp


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--models", default="add,default")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    run = distcomp.open(arguments.run)
    space, pairs = run.space(), []
    for line in arguments.questions.read_text().partition("Testing Subset")[0].splitlines():
        phrase, *words = line.split(" | ")
        if words and all(word in space for word in words[:3]):
            pairs.append((phrase, words[0]))
    count = len(pairs)
    print(f"{count} pairs\nmodel\tphrase finds word\tword finds phrase")
    for model in arguments.models.split(","):
        texts = [text for side in zip(*pairs, strict=True) for text in side]
        listing = run.listing(texts, model=model)
        listing.keep()
        ranks = np.full(len(texts), np.inf)
        for row, text in enumerate(texts):
            others = [match.position for match in run.search(text, listing, len(texts))]
            others.remove(row)
            ranks[row] = 1 + others.index((row + count) % len(texts))
        print(model, *(f"{np.mean(1 / half):.3f}" for half in np.split(ranks, 2)), sep="\t")


if __name__ == "__main__":
    main()
