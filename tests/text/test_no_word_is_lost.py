"""Every word that carries meaning is in the tree, or in a warning."""

import inspect
import lzma
import random
import re
from collections import Counter
from contextlib import nullcontext
from itertools import chain, islice, pairwise
from types import SimpleNamespace

import pytest
from numpy.testing import assert_array_equal
from reference import read_conllu

import distcomp
from distcomp.grammar.tree import class_of
from distcomp.native.compiled import uncompiled
from distcomp.text.learnt import kernels, parser

MEANINGFUL = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"}
GRAMMAR = {"be", "have", "do", "etc."}  # the treebank calls some of their uses verbs or nouns


@pytest.fixture(scope="module")
def treebank(data):
    """Each sentence as it was written, with its tokens."""
    blocks = (data / "corpora/en_ewt-ud-dev.conllu").read_text().strip().split("\n\n")
    return [(re.search("# text = (.*)", block)[1], *read_conllu(block)) for block in blocks]


@pytest.fixture(scope="module")
def wikipedia_run(data, _run_once):
    """It has seen none of the treebank, and so lacks many of its words."""

    def make(folder):
        with lzma.open(min((data / "wikipedia").glob("*.xz")), "rt") as file:
            text = "".join(islice(file, 400_000)).rpartition("\n\n")[0]
        (corpus := folder.with_name("part.conllu")).write_text(f"{text}\n\n")
        settings = {"models": ["add"], "tasks": [], "svd.dimensions": 10, "reader.tokens": 400_000}
        distcomp.run(
            corpus=corpus, output=folder, settings=settings, cluster="inline", until="train"
        )

    return _run_once("wikipedia_run", make)


def letters(word):
    return re.findall(r"[^\W_]+", word.lower())


def leaves(tree):
    if isinstance(tree, str):
        return [tree]
    return [tree[0], *leaves(tree[1]), *leaves(tree[2])]  # a preposition names its branch


@pytest.mark.parametrize("run_name", ["real_run", "wikipedia_run"])
@pytest.mark.slow
def test_a_thousand_sentences_lose_no_word(run_name, treebank, request):
    run = request.getfixturevalue(run_name)
    uses = Counter((t.form.lower(), t.pos in MEANINGFUL) for _, tokens in treebank for t in tokens)
    lost, checked = [], 0
    for text, tokens in random.Random(0).sample(treebank, 1_000):
        (reading,) = run.contents.reader("svd").readings([text])
        in_tree = leaves(reading.tree) if reading.tree else []
        for word in reading.kept:
            assert word.token.tree or (word.key or word.token.text.lower()) in in_tree, text
        told = [word.token.text for word in reading.kept] + in_tree + reading.passed_over
        told = "".join(letters(" ".join(told)))
        left_out = {word.token.text.lower() for word in reading.left_out}
        for token in tokens:
            is_negation = token.lemma in ("not", "never", "no")
            if token.pos not in MEANINGFUL and not is_negation:
                continue
            checked += 1
            form = token.form.lower()
            if token.lemma.lower() in in_tree:
                continue
            if all(part in told for part in letters(form)) or (is_negation and "not" in told):
                continue
            # A word such as "is" or "that" is mostly grammar, and so is only noted as left out.
            is_mostly_grammar = uses[form, False] > uses[form, True] or token.lemma in GRAMMAR
            is_noted = form in left_out or form[0] in "'’"
            if is_negation or not (is_mostly_grammar and is_noted):
                lost.append((token.form, text))
    assert checked > 6_000
    assert lost == []


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("He never married", ("negation", "never", "marry")),
        ("I don't", ("negation", "not", "do")),
        ("we do not support it", ("negation", "not", "support")),
        ("She has no children", ("VO", ("negation", "no", "child"), "have")),
        ("he can't win", ("modal", "can", ("negation", "not", "win"))),
        ("two children", ("number", "two", "child")),
        ("five million people", ("number", ("number", "five", "million"), "people")),
        ("Blorgsky wrote books", ("SV", "blorgsky", ("VO", "book", "write"))),
        ("how old", ("wh-adverb", "how", "old")),
    ],
)
def test_operators_and_unknown_words_are_branches(wikipedia_run, text, tree):
    assert wikipedia_run.read(text).tree == tree


@pytest.mark.parametrize("text", ["beer can", "x-ray", "t-shirt", "WHO report", "Will Smith"])
def test_both_parts_of_a_name_or_compound_stay(wikipedia_run, text):
    assert set(wikipedia_run.read(text).tree[1:]) == set(letters(text))


def test_an_infinitive_is_a_verb(wikipedia_run, treebank):
    verbs = {
        verb.form.lower()
        for _, tokens in treebank
        for mark, verb in pairwise(tokens)
        if (mark.form, mark.pos, verb.pos) == ("to", "PART", "VERB")
    }
    trees = [
        wikipedia_run.read(f"to {verb}").tree for verb in verbs if verb in wikipedia_run.space()
    ]
    assert len(trees) > 100
    assert sum(isinstance(tree, str) and class_of(tree) == "v" for tree in trees) > 0.85 * len(
        trees
    )


def subjects_with_verbs(tokens):
    """Those with only adverbs between them."""
    for place, noun in enumerate(tokens, 1):
        if noun.label == "nsubj" and noun.pos in ("NOUN", "PROPN") and noun.head > place:
            *between, verb = tokens[place : noun.head]
            if verb.pos == "VERB" and verb.lemma != "be" and all(t.pos == "ADV" for t in between):
                yield f"{noun.form} {verb.form}"


def test_two_word_clauses_are_read_as_clauses(wikipedia_run, data):
    editions = [read_conllu(path.read_text()) for path in data.glob("corpora/en_ewt-*-dev.conllu")]
    clauses = {text for tokens in chain(*editions) for text in subjects_with_verbs(tokens)}
    chosen = random.Random(0).sample(sorted(clauses), 200)
    readings = wikipedia_run.contents.reader("svd").readings(chosen)
    relations = Counter(reading.tree[0] for reading in readings if not reading.unknown)
    assert relations.total() > 100
    assert relations["SV"] >= 0.9 * relations.total()
    # So small a run lacks a word of nearly half of them, and must go by endings and capitals.
    assert sum(reading.tree[0] == "SV" for reading in readings) >= 0.8 * len(chosen)


def test_the_pronoun_i_is_no_word_of_the_tree(wikipedia_run, treebank):
    texts = [
        text
        for text, tokens in treebank
        if {token.pos for token in tokens if token.form == "I"} == {"PRON"}
    ]
    readings = wikipedia_run.contents.reader("svd").readings(texts)
    assert len(texts) > 200
    assert sum("I" in reading.passed_over for reading in readings) < 0.02 * len(texts)
    assert "i" in leaves(wikipedia_run.read("after World War I").tree)


def test_plain_python_parses_as_the_compiled_kernel_does(wikipedia_run, treebank, monkeypatch):
    chance = random.Random(0)
    texts = []
    for text, _ in chance.sample(treebank, 40):
        start = chance.randrange(len(words := text.split()))
        texts.append(" ".join(words[start:][: chance.randint(2, 6)]))
    reader, compared = wikipedia_run.contents.reader("svd"), []

    def both_ways(*arguments):
        with uncompiled(parser.KERNELS) as plain:
            assert inspect.isfunction(plain.parse)
            table = plain.parse(*arguments)
        assert_array_equal(table, kernels.parse(*arguments))
        compared.append(table.shape[1])
        return table

    stand_in = nullcontext(SimpleNamespace(parse=both_ways))
    monkeypatch.setattr(parser, "kernels_for", lambda *_: stand_in)
    reader.readings(texts)
    assert sum(compared) > 80


def test_a_list_in_many_blocks_is_read_as_its_items_are(wikipedia_run, treebank, monkeypatch):
    texts = [text for text, _ in random.Random(0).sample(treebank, 200)]
    reader = wikipedia_run.contents.reader("svd")
    one_by_one = [reader.readings([text])[0] for text in texts]
    monkeypatch.setattr("distcomp.text.learnt.parser._SENTENCES_IN_BLOCK", 7)
    assert reader.readings(texts) == one_by_one
