"""Texts as they come from documents and tables: with headings, and in columns."""

import random

import pandas
import pytest
from numpy.testing import assert_allclose

from distcomp import InputError
from distcomp.web.explorer.routes import Question, Routes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def phrases(best_run):
    space = best_run.space()
    rows = random.Random(0).sample(range(len(space.observed.phrases)), 6)
    return [space.phrase_text(row) for row in rows]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\r\r", "\n \t\n\n", "\u2029"])
def test_a_blank_line_ends_a_sentence(best_run, phrases, gap):
    expected = best_run.embed(phrases).sum(axis=0)
    assert_allclose(best_run.compose(gap.join(phrases) + gap), expected, atol=1e-4)
    assert_allclose(best_run.embed([gap.join(phrases)])[0], expected, atol=1e-4)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_line_break_does_not_end_a_sentence(best_run, phrases, line_end):
    for phrase in phrases:
        assert best_run.read(phrase.replace(" ", line_end)).tree == best_run.read(phrase).tree


def test_a_table_gives_its_cells_and_never_its_headings(best_run, phrases):
    table = pandas.DataFrame({"dog": [None, *phrases, None]})
    embedded = best_run.ask(best_run.embed, table)
    assert_allclose(embedded.value, best_run.embed(["", *phrases, ""]))
    assert embedded.warnings[-1] == "no vector for 2 of 8 items: 2 empty ones"
    with pytest.raises(InputError, match="one column, not 2"):
        best_run.search(phrases[0], table.assign(cat=1))


def test_plausibility_takes_a_column(best_run, phrases):
    assert best_run.plausibility(pandas.Series(phrases)) == best_run.plausibility(phrases)
    with pytest.raises(InputError, match="holds no word"):
        best_run.plausibility(pandas.Series([*phrases, None]))


def test_the_explorer_compares_as_python_does_and_says_what_a_model_left_out(best_run, phrases):
    routes, text = Routes(best_run, []), "\n\n".join(phrases)
    answer = routes.similarity(Question(text=text, other=phrases[0]))
    assert answer["similarity"] == best_run.similarity(text, phrases[0])
    for model, is_left_out in (("add", True), ("context", False)):
        asked = Question(text=phrases[0], other=f"negation(not [{phrases[0]}])", model=model)
        assert ("found no use for 'not'" in routes.similarity(asked)["notes"]) == is_left_out


def test_round_brackets_in_a_sentence_are_punctuation(demo_run):
    reader = demo_run.contents.reader("svd")
    text = "The dog (a terrier) chased the cat"
    assert reader.read(text).tree == reader.readings([text.ljust(2_000)])[0].tree
    assert reader.read("red (soup pot)").tree == reader.read("red [soup pot]").tree


def test_the_recommended_model_serves_a_space_of_counts(demo_run):
    assert demo_run.similarity("dog chases cat", "dog does not chase cat", space="ppmi") < 0.95
