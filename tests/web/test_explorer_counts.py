"""Every count that the page links to lines is the total of those lines, in a real treebank."""

import json
import random
import re

import pytest

from distcomp.core.vocabulary import fold
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.routes import Routes


@pytest.fixture(scope="module")
def ask(real_run):
    routes = Routes(real_run, []).routes
    return lambda route, **given: routes[route](Question.model_validate_json(json.dumps(given)))


def drawn(rows, size):
    return random.Random(0).sample(rows, min(size, len(rows)))


def letters(text):
    return re.sub(r"[\W_]", "", fold(text))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"of": "form", "pos": "verb"},
        {"words": 3},
        {"words": 2, "of": "lemma", "pos": "noun"},
        {"text": "*ing", "of": "lemma", "pos": "verb"},
        {"text": "have *"},
        {"text": "good *", "exact": True},
        {"tree": ["AN", "great", "*"], "of": "lemma"},
        {"text": '[pos="ADJ"] []{0,2} [pos="PUNCT"]'},
    ],
    ids=str,
)
def test_a_row_of_frequencies_has_its_lines(ask, options):
    answer = ask("frequency", k=20_000, **options)
    rows = answer["rows"]
    assert len(rows) > 10
    if answer["total"]:
        total = ask("concordance", **options)["total"]
        assert answer["total"]["count"] == total == sum(row["count"] for row in rows)
    for row in [*rows[:5], *drawn(rows, 10)]:
        page = ask("concordance", item=row["item"], **options)
        assert page["total"] == row["count"], row
        if "counted forms" in answer["notes"]:
            for line in page["lines"]:
                # A span covers the whole of a written word, such as "don't".
                assert letters(row["item"]) in letters("".join(line["pieces"][1::2]))
    assert ask("concordance", item="no such item", **options)["total"] == 0


@pytest.mark.parametrize(
    ("text", "pos"),
    [
        ("work", None),
        ("work", "noun"),
        ("work", "verb"),
        ("call", "noun"),
        ("well", "adverb"),
        ("grow up", None),
        ("set up", "verb"),
    ],
)
def test_a_count_in_a_sketch_has_its_lines(ask, text, pos):
    answer = ask("sketch", text=text, pos=pos, min_count=1, k=3)
    (tree,), (count,) = answer["trees"], answer["counts"]
    assert ask("concordance", tree=tree, pos=pos)["total"] == count
    assert answer["groups"]
    for rows in (group["rows"] for group in answer["groups"]):
        relation, role, total = rows[0]["relation"], rows[0]["role"], rows[0]["total"]
        counts = {row["collocate"]: row["count"] for row in rows} | {"*": total}
        for collocate, count in counts.items():
            pair = [relation, collocate, tree] if role == "head" else [relation, tree, collocate]
            assert ask("concordance", tree=pair, pos=pos, side=role, k=1)["total"] == count, pair
