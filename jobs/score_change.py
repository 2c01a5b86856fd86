"""Check that `change` finds nothing where nothing changed, and finds changes that were planted.

    python jobs/score_change.py --run RUN [--splits 10]
    python jobs/score_change.py --plant FILE FOLDER [--seeds 3] [--counts 100 1e9]

The first splits the run's documents at random, and counts the words with a small p or q.

The second splits the documents of a CoNLL-U file at random. In one half, 19 nouns are also put in
place of the noun that is next in frequency. They are drawn from the nouns whose count lies within
--counts, and that have 10 documents in each half. The peer is gensim's skip-gram, trained on each
half and aligned by Procrustes. It ranks the same words, by the cosine of their two vectors.
"""

import argparse
import os
import random
import shutil
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import fsspec
import numpy as np

import distcomp
from distcomp.core.arrays import unit

PLANTED, TOP, FEWEST_DOCUMENTS = 19, 40, 10
BANDS = {"under 100": (0, 100), "100 to 999": (100, 1_000), "1,000 or more": (1_000, np.inf)}
FORM, LEMMA, POS = 1, 2, 3


class Document(NamedTuple):
    half: int
    lines: list[list[str]]  # the cells of each


def random_half(run: distcomp.Run, seed: int) -> str:
    """Write a condition that about half the documents meet."""
    generator = random.Random(seed)
    names = sorted({row.document for row in run.documents()})
    quoted = ('"' + name.replace('"', '""') + '"' for name in names if generator.random() < 0.5)
    return "id=" + ",".join(quoted)


def check_splits(run: distcomp.Run, splits: int) -> None:
    small_p = {band: [] for band in BANDS}
    for seed in range(splits):
        rows = run.change(where=random_half(run, seed), k=0, quiet=True)
        for band, (least, most) in BANDS.items():
            alike = (row for row in rows if least <= row.count + row.reference_count < most)
            small_p[band] += [row.p < 0.05 for row in alike]
        share, sure = np.mean([row.p < 0.05 for row in rows]), [r.item for r in rows if r.q < 0.05]
        print(f"{len(rows):,} words; p < .05 for {share:.1%}; q < .05 for {sure}", flush=True)
    for band, flags in small_p.items():
        if flags:
            print(f"words seen {band} times: p < .05 for {np.mean(flags):.1%}")


def read_documents(path: Path, generator: random.Random) -> list[Document]:
    documents = []
    with fsspec.open(path, "rt", compression="infer", encoding="utf-8") as file:
        for line in file:
            if line.startswith("# newdoc"):
                documents.append(Document(generator.randrange(2), []))
            if documents:
                documents[-1].lines.append(line.split("\t", POS + 1))
    return documents


def nouns_of(document: Document) -> list[list[str]]:
    return [cells for cells in document.lines if len(cells) > POS and cells[POS] == "NOUN"]


def plant(documents: list[Document], counts: list[float], generator: random.Random) -> set[str]:
    """Change the second half, and return the nouns that now stand for two."""
    totals, spreads = Counter(), Counter()
    for document in documents:
        lemmas = [cells[LEMMA] for cells in nouns_of(document)]
        totals.update(lemmas)
        spreads.update((lemma, document.half) for lemma in set(lemmas))
    nouns = [
        lemma
        for lemma, total in totals.most_common()
        if counts[0] <= total <= counts[1] and lemma.isalpha() and lemma.islower()
        if min(spreads[lemma, 0], spreads[lemma, 1]) >= FEWEST_DOCUMENTS
    ]
    replacements = dict(generator.sample(list(zip(nouns[::2], nouns[1::2], strict=False)), PLANTED))
    for document in documents:
        for cells in nouns_of(document) if document.half else ():
            if cells[LEMMA] in replacements:
                cells[FORM] = cells[LEMMA] = replacements[cells[LEMMA]]
    return set(replacements.values())


def by_change(documents: list[Document], folder: Path) -> tuple[list[str], float]:
    """Build a plain run and rank its words. The time is that of both."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (corpus := folder / "planted.conllu").open("w", encoding="utf-8") as file:
        for half, (first, *lines) in documents:
            file.write("\t".join(first) + f"# meta::half = {half}\n")
            file.writelines(map("\t".join, lines))
    started = time.perf_counter()
    run = distcomp.run(corpus=corpus, output=folder / "run", tasks=[], until="train", quiet=True)
    ranked = [row.item for row in run.change(where="half=1", k=0, quiet=True)]
    return ranked, time.perf_counter() - started


def by_skip_gram(documents: list[Document], words: list[str], folder: Path) -> tuple[list, float]:
    from gensim.models import Word2Vec
    from scipy.linalg import orthogonal_procrustes

    texts = [folder / f"half-{half}.txt" for half in (0, 1)]
    for half, text in enumerate(texts):
        lines = (cells for each in documents if each.half == half for cells in each.lines)
        with text.open("w", encoding="utf-8") as file:
            for cells in lines:
                if cells == ["\n"]:
                    file.write("\n")
                elif len(cells) > POS and cells[POS] != "PUNCT":
                    file.write(cells[LEMMA].lower() + " ")
    started = time.perf_counter()
    options = {"sg": 1, "vector_size": 100, "min_count": 5, "workers": os.cpu_count()}
    halves = [Word2Vec(corpus_file=str(text), **options).wv for text in texts]
    shared = [word for word in words if all(word in half for half in halves)]
    first, second = (unit(half[shared]) for half in halves)
    rotation, _ = orthogonal_procrustes(first, second)
    cosines = np.einsum("ij,ij->i", first @ rotation, second)
    return [shared[at] for at in np.argsort(cosines)], time.perf_counter() - started


def check_planted(path: Path, folder: Path, seeds: int, counts: list[float]) -> None:
    for seed in range(seeds):
        documents = read_documents(path, generator := random.Random(seed))
        planted = plant(documents, counts, generator)
        ours, seconds = by_change(documents, folder)
        theirs, peer_seconds = by_skip_gram(documents, ours, folder)
        found, peer_found = (len(planted.intersection(each[:TOP])) for each in (ours, theirs))
        print(
            f"of {PLANTED} in the top {TOP} of {len(ours):,}: change {found} in {seconds:.0f} s, "
            f"skip-gram {peer_found} in {peer_seconds:.0f} s",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--run", type=Path)
    mode.add_argument("--plant", type=Path, nargs=2, metavar=("FILE", "FOLDER"))
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--counts", type=float, nargs=2, default=[100, np.inf])
    given = parser.parse_args()
    if given.run:
        check_splits(distcomp.open(given.run), given.splits)
    else:
        file, folder = given.plant
        check_planted(file, folder / "planted-changes", given.seeds, given.counts)


if __name__ == "__main__":
    main()
