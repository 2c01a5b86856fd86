"""The files that a release is pinned on. The corpus is generated, and every rating is made up."""

import gzip
import json
import random
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from distcomp.corpus.generated import write_demo_corpus

RUN = {
    "corpus": "corpus.conllu",
    "vocabulary": {"min_count": 10, "contexts": 40},
    "phrases": {"min_count": 3, "limit": 240, "examples": 1},
    "training": {"size": 160, "split": [85, 5, 10]},
    "spaces": ["svd", "nnse", "ppmi"],
    "svd.dimensions": 8,
    "nnse": {"density": 0.4, "rounds": 10, "dimensions": 8, "input_dimensions": 8},
    "models": [
        *("obs", "add", "cadapt", "lexfunc"),
        {"name": "addmask", "epochs": 3},
        {"name": "rect.bld", "epochs": 3, "hidden": [4, 8]},
    ],
    "tasks": [
        *("turney2012", "ml2008", "ml2010", "gs2011", "men-dev", "rank"),
        {"kind": "word-similarity", "path": "word-similarity.csv"},
    ],
}
TINY = {key: RUN[key] for key in ("corpus", "vocabulary", "phrases", "training", "svd.dimensions")}
TINY |= {"tasks": ["ml2010", "men-dev", "rank"], "reader.tokens": 3_000}
STORED = {
    "run": RUN | {"reader.tokens": 3_000},
    "stored-plain": TINY | {"model_settings": {"rect.bld": {"hidden": 8, "epochs": 3}}},
    "stored-best": TINY | {"extends": "best", "slots": {"dimensions": 8, "epochs": 5}},
}
SMALL = {"corpus": "tiny.conllu.gz", "models": ["fadd"], "tasks": ["rank"]}
CONFIGS = {
    "plain": {"corpus": "corpus.conllu"},
    "all-models": {**SMALL, "models": "all", "relations": "AN"},
    "own-grammar": {
        **SMALL,
        "corpus": {"path": "tiny.conllu.gz", "format": "conllu", "tagset": "own", "labels": "own"},
        "vocabulary": {"key": "lemma-pos", "lowercase": False, "max_rows": 90, "sample_rows": True},
        "count.window": 3,
        "phrases": {"lists": {"path": "phrases.txt", "relation": "AN"}, "limit": 50},
        "compounds": "compounds.txt",
        "tagsets.own": {
            "classes": {"noun": "NOUN", "adjective": "ADJ", "verb": "VERB", "adverb": "ADV"},
            "other": ["DET", "ADP", "AUX", "PUNCT"],
        },
        "label_schemes.own": {
            "roles": {"adjective-modifier": "amod", "noun-modifier": "compound", "object": "obj"},
            "other": ["det", "case", "punct", "root"],
        },
        "relations": {
            "NN": {"dependent": ["noun", "name"]},
            "VPP": {
                "dependent": "noun",
                "head": "verb",
                "labels": ["obl"],
                "order": "head-first",
                "typed": "head-first",
                "predicate": "head",
                "adjacent": False,
            },
        },
    },
    "own-training": {
        **SMALL,
        "relations": "AN,AdvA",
        "vocabulary.key": "form",
        "weighting": {"scheme": "plmi", "smoothing": 0.75, "shift": 2, "normalise": "length"},
        "spaces": "nnse,svd",
        "svd": {"dimensions": 5, "exponent": 1},
        "nnse": {"sparsity": 0.05, "batch": "all", "solver": "builtin"},
        "compose.normalise": True,
        "training": {
            "sets": ["balanced", "disjoint", {"path": "phrases.txt", "relation": "AN"}],
            "size": 100,
            "split": "60,20,20",
        },
        "models": ["add", {"name": "fadd", "label": "plain", "ridge": 0}, "tanh.dir"],
        "model_settings": {"*": {"optimizer": "cg", "init": "sparse"}},
        "recommend": "plain",
        "seed": 3,
        "seeds": [1, 2],
        "blocks": {"bytes": 100_000, "tokens": 1_000, "cells": 10_000},
    },
    "other-tasks": {**SMALL, "relations": "AN", "tasks": "bird,reddy2011,simlex999"},
    "named-columns": {
        **SMALL,
        "corpus": "corpus.vert",
        "ingest": {
            "format": "vertical",
            "columns": "form,tag,lemma",
            "breaks": ["s"],
            "encoding": "latin-1",
            "tagset": "penn",
            "labels": "ud",
            "max_skipped": 0.1,
            "max_line": 5_000,
            "max_sentence": 100,
        },
        "weighting": {"scheme": "plog", "normalise": "sum"},
    },
    "from-vectors": {
        "vectors": {"path": "vectors.txt", "format": "glove", "limit": 500},
        "triples": "triples.txt",
        "spaces": "vectors,nnse",
        "tasks": "men-dev,rank",
    },
    "from-counts": {"counts": "counts.sm", "triples": "triples.txt", "tasks": "men-dev,rank"},
}


def write_inputs(home):
    packed = home / "corpus.conllu.gz"
    write_demo_corpus(packed, sentences=1_200)
    text = gzip.decompress(packed.read_bytes()).decode()
    packed.rename(home / "corpus.conllu").write_text(text)  # the archive packs it far better
    write_demo_corpus(home / "tiny.conllu.gz", sentences=60, seed=1)
    chance = random.Random(0)
    words, phrases = _commonest(text)
    files = {
        **_published_tasks(words, phrases, chance),
        **_own_tasks(words, phrases["amod"], chance),
        **_starting_points(words, phrases["amod"], chance),
        "phrases.txt": map(" ".join, phrases["amod"][:12]),
        "compounds.txt": ["car road garage", "apple garden orchard", "red car taxi"],
        "items.csv": ["id,name", "1,red cars", "2,hot soup", "3,old violin", "4,a thief"],
        "corpus.vert": ["<s>", "Red\tJJ\tred", "cars\tNNS\tcar", "stop\tVBP\tstop", "</s>"] * 20,
    }
    configs = {f"{name}.yaml": each for name, each in (STORED | CONFIGS).items()}
    files |= {name: [json.dumps(each, indent=1)] for name, each in configs.items()}
    for name, lines in files.items():
        Path(home, name).parent.mkdir(exist_ok=True)
        Path(home, name).write_text("".join(f"{line}\n" for line in lines))


def _commonest(text):
    """Nouns, and (dependent, head) pairs by label. No word has two parts of speech."""
    tags, nouns, pairs = defaultdict(set), Counter(), defaultdict(Counter)
    for sentence in text.split("\n\n"):
        rows = [line.split("\t") for line in sentence.splitlines() if line[0] != "#"]
        for _, _, lemma, pos, _, _, head, label, *_ in rows:
            tags[lemma].add(pos)
            nouns[lemma] += pos == "NOUN"
            pairs[label][lemma, rows[int(head) - 1][2]] += 1
    plain = {lemma for lemma, found in tags.items() if len(found) == 1}
    return [noun for noun, _ in nouns.most_common(60) if noun in plain], {
        label: [pair for pair, _ in counts.most_common() if plain.issuperset(pair)]
        for label, counts in pairs.items()
    }


def _published_tasks(words, phrases, chance):
    def rating():
        return chance.randint(1, 7)

    # Every other one, as a task's phrases are kept out of training.
    an, nn, vo, sv = (phrases[label][1:35:2] for label in ("amod", "compound", "obj", "nsubj"))
    groups, pairs = ["high", "low"] * 8, list(pairwise(words[:17]))
    kinds = {"adjectivenouns": an, "compoundnouns": nn[:7], "verbobjects": vo[:7]}
    files = {
        "ml2010": [
            f"participant{person} {kind} 1 {' '.join(a + b)} {rating()}"
            for kind, chosen in kinds.items()
            for a, b in pairwise(chosen)
            for person in (1, 2)
        ],
        "ml2008": [
            f"participant1 {verb} {noun} {landmark} {rating()} {group}"
            for ((noun, verb), (_, landmark)), group in zip(pairwise(sv), groups, strict=True)
        ],
        "gs2011": [
            f"participant1 {verb} {subject} {noun} {landmark} {rating()} {group.upper()}"
            for (noun, verb), (subject, landmark), group in zip(vo, sv, groups, strict=False)
        ],
        "turney2012": [
            " | ".join([" ".join(pair), foils[0], *pair, *foils[1:]])
            for pair in an + nn[:6]
            for foils in [chance.sample([word for word in words if word not in pair], 5)]
        ],
        "men-dev": [f"{a}-n {b}-n {chance.randint(0, 50)}" for a, b in pairs],
        "simlex999": [f"{a}\t{b}\tN\t{rating()}" + "\t1" * 6 for a, b in pairs],
        "bird": [
            f"{n}\t{' '.join(pair)}\t{word}\tunigram\tmade-up\tsynonym\t{rating() / 8}\tA-N"
            for n, (pair, word) in enumerate(zip(an, words, strict=False))
        ],
        "reddy2011": [f"{a}-n {b}-n 1 1 1 1 {rating()} 1 1" for a, b in an],
    }
    return {f"data/{name}.txt": lines for name, lines in files.items()}


def _own_tasks(words, adjective_nouns, chance):
    """An adjective and a noun, both as lemmas, can be read in only one way."""
    texts = [" ".join(pair) for pair in adjective_nouns[1:35:2]]
    return {
        "word-similarity.csv": ["word1,word2,score"]
        + [f"{a},{b},{chance.randint(0, 9)}" for a, b in pairwise(words[20:37])],
        "phrase-similarity.csv": ["phrase1,phrase2,score,relation"]
        + [f"{a},{b},{chance.randint(0, 9)},AN" for a, b in pairwise(texts)],
        "multiple-choice.csv": ["phrase,answer,foil1,foil2"]
        + [",".join([text, *chance.sample(words, 3)]) for text in texts],
        "compositionality.csv": ["phrase,score"] + [f"{t},{chance.randint(0, 9)}" for t in texts],
        "classification.csv": ["phrase,label"]
        + [f"{t},{'ab'[n % 2]}" for n, t in enumerate(texts)],
    }


def _starting_points(words, adjective_nouns, chance):
    pairs = adjective_nouns[:40]
    keys = sorted({*words[:17], *(word for pair in pairs for word in (*pair, "_".join(pair)))})
    return {
        "vectors.txt": [
            " ".join([key, *(f"{chance.gauss(0, 1):.2f}" for _ in range(6))]) for key in keys
        ],
        "counts.sm": [
            f"{key} c{column} {chance.randint(1, 30)}"
            for key in keys
            for column in chance.sample(range(16), 8)
        ],
        "triples.txt": [f"{a} {b} {a}_{b}" for a, b in pairs],
    }
