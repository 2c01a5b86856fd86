"""One word has one key, however it was typeset."""

import random
import re

import pytest
from helpers import cells_of
from hypothesis import given
from hypothesis import strategies as st
from reference import Token, write_conllu

from distcomp.core.spelling import plain_spelling
from distcomp.core.vocabulary import Vocabulary

INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff\u200e"
LIGATURES = {"ffi": "ﬃ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬆ"}


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        *((f"o{mark}clock", "o'clock") for mark in "\u2019\u2018\u02bc\u00b4`\u2032\uff07"),
        ("Oﬃce", "Office"),
        ("ĳs", "ijs"),
        ("\ufefb", "\u0644\u0627"),
        ("cafe\u00ad\u0301", "café"),
        ("Auf\u200clage", "Auflage"),
        ("x\u2011ray", "x-ray"),
    ],
)
def test_typesetting_is_undone(written, plain):
    assert plain_spelling(written) == plain


@pytest.mark.parametrize(
    "word",
    ["cœur", "æble", "m²", "``", "3\u2032", "\u0645\u06cc\u200c\u0631\u0648\u0645", "👩\u200d🔬"],
)
def test_spelling_is_left_alone(word):
    assert plain_spelling(word) == word


@given(st.text(f"ae1`'\u0301\u2019\u00b4\u0645ﬁ{INVISIBLE}", max_size=6))
def test_a_key_is_its_own_spelling(word):
    assert plain_spelling(plain_spelling(word)) == plain_spelling(word)


def test_a_typeset_word_keeps_its_case_in_a_lookup():
    assert Vocabulary(["fish", "Fish"]).find("Fi\u00adsh") == 1


def typeset(word, chance):
    if not any(map(str.isalpha, word)):
        return word
    for letters, ligature in LIGATURES.items():
        word = word.replace(letters, chance.choice([letters, ligature]))
    word = word.replace("'", chance.choice("'\u2019\u02bc"))
    place = chance.randint(1, len(word))
    return word[:place] + chance.choice(["", *INVISIBLE]) + word[place:]


@pytest.mark.parametrize("style", [{}, {"key": "form", "lowercase": False}])
def test_a_typeset_treebank_has_the_same_counts(data, build, tmp_path, style):
    treebank, chance, lines = data / "corpora/en_ewt-ud-dev.conllu", random.Random(0), []
    for line in treebank.read_text().split("\n"):
        if len(cells := line.split("\t")) == 10:
            cells[1:3] = (typeset(word, chance) for word in cells[1:3])
        lines.append("\t".join(cells))
    (tmp_path / "typeset").write_text("\n".join(lines))
    plain, other = (
        build(corpus, "count", f"run-{corpus.name}", tasks=[], vocabulary=style)
        for corpus in (treebank, tmp_path / "typeset")
    )
    assert cells_of(other) == cells_of(plain)


def test_any_spelling_finds_all_and_lines_show_what_was_written(build, tmp_path):
    spellings = ["o'flaherty", "o\u2019ﬂaherty", "o\u02bcfla\u00adherty", "o`flaher\u200bty"]
    sentences = [
        [
            Token(adjective, adjective, "ADJ", "JJ", 2, "amod"),
            Token(name, name, "NOUN", "NN", 0, "root"),
        ]
        for name, adjective in zip(spellings, ["old", "young"] * 2, strict=True)
    ]
    (tmp_path / "corpus").write_text(write_conllu(sentences))
    run = build(tmp_path / "corpus", tasks=[])
    for spelling in spellings:
        assert run.read(f"old {spelling}").tree == ("AN", "old", "o'flaherty")
        assert {line.in_context()[1] for line in run.concordance(spelling)} == set(spellings)


def test_cql_finds_a_word_however_its_apostrophe_was_written(build, tmp_path):
    forms = ["o'clock", "o\u2019clock", "o\u02bcclock"] * 5
    six = "1\tsix\tsix\tNUM\t_\t_\t2\tnummod\t_\t_\n"
    lines = (f"{six}2\t{form}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for form in forms)
    (corpus := tmp_path / "hours.conllu").write_text("".join(lines))
    run = build(corpus, "train", tasks=[])
    for form in forms[:3]:
        assert run.concordance(f'[word="{form}"]').total == len(forms)


def test_no_character_that_a_rule_changes_takes_the_short_way(monkeypatch):
    words = [f"a{chr(code)}b" for code in (*range(0xD800), *range(0xE000, 0x10000), 0xE0100)]
    short = list(map(plain_spelling, words))
    monkeypatch.setattr("distcomp.core.spelling._any_rule", re.compile(""))
    assert short == list(map(plain_spelling, words))
