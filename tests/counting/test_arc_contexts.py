"""Counts whose columns are (role, word) pairs."""

from collections import Counter

import numpy as np
import pytest
from helpers import cells_of
from reference import Token, write_conllu

from distcomp import InputError
from distcomp.pipeline.steps import arcs


def test_cells_are_the_other_arcs_of_a_word_or_phrase(build, tmp_path, monkeypatch):
    monkeypatch.setattr(arcs, "BLOCK_TOKENS", 40)  # many blocks, in several shares
    random, sentences, words, phrases = np.random.default_rng(0), [], Counter(), Counter()
    for _ in range(200):
        verb, adjective, noun = (f"{kind}{random.integers(4)}" for kind in "vjn")
        tags = [(verb, "VERB", 0, "root"), (adjective, "ADJ", 3, "amod"), (noun, "NOUN", 1, "obj")]
        sentences.append([Token(word, word, pos, "_", *rest) for word, pos, *rest in tags])
        words.update([(verb, f"object:{noun}"), (noun, f"object-of:{verb}")])
        words[noun, f"adjective-modifier:{adjective}"] += 1
        words[adjective, f"adjective-modifier-of:{noun}"] += 1
        phrases[("AN", adjective, noun), f"object-of:{verb}"] += 1
        phrases[("VO", noun, verb), f"adjective-modifier:{adjective}"] += 1
    (tmp_path / "c").write_text(write_conllu(sentences))
    run = build(tmp_path / "c", "count", count__contexts="arcs", blocks__cells=30)
    assert cells_of(run) == (words, phrases)


def test_every_counted_space_takes_them(build, small_corpus):
    sizes = {f"{space}.dimensions": 10 for space in ("svd", "nmf", "nnse")}
    quick = {"nnse.rounds": 10, "nmf.attempts": 1, "count.contexts": "arcs", **sizes}
    run = build(small_corpus, spaces="svd,nmf,nnse", tasks=["rank"], **quick)
    for space in ("svd", "nmf", "nnse"):
        near, far = (run.similarity("car", other, space=space) for other in ("truck", "drive"))
        assert near > 0.6 > far


def test_they_need_a_parse(build, tmp_path):
    (tmp_path / "c.txt").write_text("the cat sat\nthe dog sat\n" * 9)
    with pytest.raises(InputError, match="needs a parse"):
        build(tmp_path / "c.txt", count__contexts="arcs")
