"""Set a run beside gensim's skip-gram on the same lemmas, and beside a sentence encoder.

    python jobs/compare_peers.py RUN FOLDER [--task FILE]...

RUN is finished, with the preset `best`. FOLDER takes the skip-gram vectors and their run.
"""

import argparse
import os
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

import distcomp
from distcomp.core.vocabulary import KeyStyle
from distcomp.grammar.lexicon import Lexicon, is_word
from distcomp.grammar.schemes import Annotation
from distcomp.results.significance import is_merit
from distcomp.results.tables import score
from distcomp.store.shard import Shard

ENCODER = "all-MiniLM-L6-v2"
SKIP_GRAM = {"sg": 1, "vector_size": 300, "window": 5, "sample": 1e-4, "min_count": 5, "epochs": 5}


def write_lemmas(run: distcomp.Run, path: Path) -> None:
    files = (each for each in run.contents.artefacts.values() if each.kind == "tokens")
    with path.open("w", encoding="utf-8") as out:
        for shard in (
            Shard.read(file / name, False) for file in files for name in file.info["shards"]
        ):
            keys = Lexicon(shard.lexicon, Annotation()).plain_keys(KeyStyle())
            words = np.where(is_word(keys), keys.to_numpy(zero_copy_only=False), "")[shard.words]
            out.writelines(" ".join(words[a:b]) + "\n" for a, b in pairwise(shard.starts))


def skip_gram(run: distcomp.Run, folder: Path) -> distcomp.Run:
    folder.mkdir(parents=True, exist_ok=True)
    if not (vectors := folder / "skip-gram.bin").exists():
        write_lemmas(run, text := folder / "lemmas.txt")
        model = Word2Vec(corpus_file=str(text), workers=os.cpu_count(), **SKIP_GRAM)
        model.wv.unit_normalize_all()  # as is usual before adding
        model.wv.save_word2vec_format(text, binary=True)
        text.rename(vectors)
    return distcomp.run(
        vectors=vectors, output=folder / "run", models=["add"], tasks=[], cluster="inline"
    )


def cell(row: dict | None) -> str:
    figure = score(row)
    return f"{figure.text} {figure.interval}".replace("0.", ".").strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=distcomp.open)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--task", action="append", default=[], help="a further task's file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    run, peer = arguments.run, skip_gram(arguments.run, arguments.folder)
    tasks = [task["name"] for task in run.settings["tasks"] if task["name"] != "rank"]
    tasks += ["relpron-dev", "stsb-dev", "sick-dev", *arguments.task]
    print(f"| Task | Coverage | `best` | `add` | `add.weighted` | Skip-gram | {ENCODER} |")
    print("|---|--:|---|---|---|---|---|")
    for task in tasks:
        ours = run.ask(run.evaluate, task, encoder=ENCODER).rows
        theirs = [
            {**r, "model": "peer"}
            for r in peer.ask(peer.evaluate, task).rows
            if r["model"] == "add"
        ]
        found = {(r["model"], r["subset"], r["metric"]): r for r in [*ours, *theirs]}
        for (model, *what), row in found.items():
            if model == "default" and (is_merit(row) or row["words_only"] or "verb_only" in what):
                cells = (
                    cell(found.get((m, *what)))
                    for m in ("default", "add", "add.weighted", "peer", ENCODER)
                )
                name = " ".join([row["task"], *(x for x in what if x not in ("all", "spearman"))])
                print(f"| {name} | {row['coverage']:.0%} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
