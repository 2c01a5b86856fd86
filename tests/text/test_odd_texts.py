"""Numbers, symbols, contractions and given parses, as people have them."""

import numpy as np
import pytest
from reference import Token, write_conllu

import distcomp
from distcomp import Space
from distcomp.text.reader import Reader

NOT_A_DOG = [
    Token("not", "not", "PART", "RB", 3, "advmod"),
    Token("a", "a", "DET", "DT", 3, "det"),
    Token("dog", "dog", "NOUN", "NN", 0, "root"),
]


def reader_of(keys):
    """The reader of imported vectors, which knows only its keys."""
    words = keys.split()
    return Reader(None, None, [], Space(words, np.eye(len(words))))


@pytest.fixture(scope="module")
def english():
    return reader_of("the of and to is in will may can beer last smith million dog bark one do not")


@pytest.fixture(scope="module")
def nlp(spacy_model):
    import spacy

    return spacy.load(spacy_model)


@pytest.mark.parametrize(
    ("text", "symbol"), [("$40 beer", "$"), ("beer 40%", "%"), ("dog 😀", "😀")]
)
def test_a_symbol_is_named_in_a_warning(english, text, symbol):
    assert symbol in english.read(text).passed_over


def test_punctuation_gets_no_warning(english):
    assert english.read("“dog”, beer...!").passed_over == []


@pytest.mark.parametrize("number", ["10:30", "-5", "3/4", "1,000.5"])
def test_a_number_is_not_cut_at_its_marks(english, number):
    assert english.read(f"{number} beer").tree == ("number", number, "beer")


@pytest.mark.parametrize("text", ["Will Smith", "in May", "beer can", "last will"])
def test_imported_vectors_take_no_name_or_noun_for_a_modal(english, text):
    relation, *words = english.read(text).tree
    assert (relation, set(words)) == ("any", set(text.lower().split()))


def test_imported_vectors_still_have_modals(english):
    assert english.read("may bark").tree == ("modal", "may", "bark")


def test_a_contraction_is_split_only_if_the_corpus_lacks_it():
    keys = "der die das und ist nicht den dem in hotel"
    assert reader_of(keys).read("im Hotel").tree == reader_of(keys).read("in dem Hotel").tree
    assert reader_of(f"{keys} im").read("im Hotel").tree == ("any", "hotel", "im")


def test_a_number_heads_the_phrase_that_it_is_a_part_of(english):
    sentence = [
        Token("one", "one", "NUM", "CD", 0, "root"),
        Token("of", "of", "ADP", "IN", 4, "case"),
        Token("the", "the", "DET", "DT", 4, "det"),
        Token("dogs", "dog", "NOUN", "NNS", 1, "nmod"),
    ]
    assert english.read(write_conllu([sentence])).tree == ("of", "dog", "one")


def test_a_number_multiplies_the_next(english, nlp):
    assert english.read(nlp("five million dogs")).tree[1:] == (("number", "five", "million"), "dog")
    assert english.read(nlp("$5 million")).tree == ("number", "5", "million")


def test_each_sentence_of_a_doc_has_its_own_tree(english, nlp):
    doc = nlp("The king died. The queen wept.")
    first, second = (english.read(sentence).tree for sentence in doc.sents)
    assert english.read(doc).tree == ("sentence", first, second)


def test_a_negation_whose_head_is_outside_a_span_still_negates(english, nlp):
    assert english.read(nlp("He did not eat apples")[:3]).tree == ("negation", "not", "do")


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\u2028"])
def test_conllu_may_have_a_line_break_in_a_comment(english, line_break):
    text = f"# text = not{line_break}a dog\n{write_conllu([NOT_A_DOG])}"
    assert english.read(text).tree == ("negation", "not", "dog")


def test_a_stray_line_among_the_tokens_of_conllu_is_refused(english):
    with pytest.raises(distcomp.InputError, match="'stray', should be token 2"):
        english.read(write_conllu([NOT_A_DOG]).replace("\n2\t", "\nstray\n2\t"))
