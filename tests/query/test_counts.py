"""A count or an example that is shown for a text is that of the text's concordance."""

import random
import warnings
from contextlib import suppress

import pytest
from reference import read_conllu

from distcomp import InputError
from distcomp.query.meaning.comparing import OBSERVED, compare


@pytest.fixture(scope="module")
def texts(data):
    """Runs of 2 to 4 words from the treebank, of which a third have a negation."""
    sentences = read_conllu((data / "corpora/en_ewt-ud-dev.conllu").read_text())
    runs = [
        [token.form for token in sentence[start : start + length]]
        for sentence in sentences
        for length in (2, 3, 4)
        for start in range(len(sentence) - length + 1)
    ]
    runs = [words for words in runs if all(map(str.isalpha, words))]
    negated = [words for words in runs if {"no", "not", "never"} & set(words)]
    chance = random.Random(0)
    return [" ".join(words) for words in chance.sample(runs, 40) + chance.sample(negated, 20)]


def quoted(lines):
    return [(line.sentence, line.spans) for line in lines]


@pytest.mark.parametrize("relation", [None, "VO"])
def test_a_listed_idiom(real_run, texts, relation):
    with warnings.catch_warnings(action="ignore"):
        idioms = real_run.idioms(phrases=[*texts, "great service"], relation=relation)
    for idiom in idioms:
        lines = []
        with suppress(InputError):
            lines = real_run.concordance(idiom.phrase, 0, relation=relation)
        lines = lines or real_run.concordance(idiom.phrase, 0)
        assert idiom.count == len(lines) > 0
        assert idiom.examples and all(each in quoted(lines) for each in quoted(idiom.examples))
        assert idiom.keys is None or idiom.observed > 0
    assert next(each for each in idioms if each.phrase == "great service").relation == "AN"


def test_a_ranked_idiom(real_run):
    idioms = real_run.idioms(1_000)
    assert any(idiom.count > idiom.observed for idiom in idioms)
    for idiom in random.Random(0).sample(idioms, 40):
        lines = real_run.concordance(tuple(idiom.keys), 0)
        assert idiom.count == len(lines)
        for example in idiom.examples:  # which may be a part of a long sentence
            assert any(example.sentence in line.sentence for line in lines)


def test_the_page_of_neighbours(real_run, texts):
    checked = 0
    for text in texts:
        try:
            page = compare(real_run.contents, text, ["add"], None, None, 3)
        except InputError:  # it has too few words with a vector
            continue
        is_whole = not real_run.ask(real_run.compose, text, model="add").warnings
        if isinstance(page["tree"], str) and is_whole:
            continue
        (column,) = [each for each in page["columns"] if each["name"] == OBSERVED]
        lines = real_run.concordance(text, 3, order="best")
        assert column["count"] == lines.total > 0
        assert page["examples"] == [line.pieces() for line in lines]
        assert is_whole or "neighbours" not in column
        checked += 1
    assert checked > 25


@pytest.mark.parametrize("word", ["work", "place", "call"])
def test_a_sense(real_run, word):
    lines = real_run.concordance(f"={word}", 0)
    answer = real_run.ask(real_run.senses, word, len(lines))
    assert any(f"of {len(lines)} occurrences" in note for note in answer.notes)
    for sense in answer.value:
        assert sense.count == len(sense.examples)
        assert all(line in lines for line in sense.examples)
