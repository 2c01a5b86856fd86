"""What the parser looks at. A template joins up to four facts, and has a weight for each action."""

import numpy as np

from distcomp.core.arrays import Array

WORDS = ("p2", "p1", "t", "n1", "n2")  # around the token t that is to be tagged
WORD_FACTS = (
    "form", "shape", "suffix", "ending", "top", "mix", "lemma_mix", "roles",
    "n", "v", "j", "r", "x",
)  # fmt: skip
ITEMS = ("q", "s0", "s1", "s2")  # the token that waits, and the stack from its top
# `first`, `last` and `marker` are function words before the item, and `kinds` their classes.
# `own` and `own_kinds` are of those before its head.
ITEM_FACTS = (
    "class", "lemma", "form", "inflection", "share", "shape", "roles", "lemma_mix", "links",
    "left", "right", "first", "last", "marker", "kinds", "own", "own_kinds",
)  # fmt: skip
# `seen` is what the corpus has of two items as a phrase.
OTHER_FACTS = (
    "nothing", "seen10", "seen0q", "seen1q", "distance", "class1", "class2", "first", "marker",
)  # fmt: skip

_TAGGING = """
t.form; t.suffix; t.n t.top; t.v t.top; t.j t.top; t.r t.x; t.lemma_mix t.top; t.mix class1
t.mix class1 class2; t.mix t.shape p1.shape n1.shape; t.form t.shape; t.form class1; t.form n1.top
t.top p1.form; t.top n1.form; t.mix n1.mix; t.top class1 n1.top n2.top; t.ending t.mix class1
t.form p1.form; t.form n1.form; t.top first marker s0.class; t.mix t.ending n1.top n1.ending
"""
_JOINING = """
s0.class s1.class q.class s2.class; s0.class s1.class q.class distance
s0.lemma s0.class s1.class; s1.lemma s1.class s0.class; s0.lemma s1.lemma s0.marker
q.lemma q.class s0.class s1.class; s0.form s0.class q.class; s1.form s1.class s2.class
seen10 s0.class s1.class s0.marker; seen0q s0.class q.class q.marker
seen1q s1.class s0.class q.class
s0.class s1.class s0.first s0.last; s0.class s1.class s0.marker s1.marker
s0.class s1.class s0.first s1.first; s0.class s1.class s0.last s1.last
s0.class s1.class q.first q.class; s0.class s1.class q.last q.class
s0.class s0.first q.first s1.class; s1.lemma s1.class s0.marker s0.class
s0.lemma s0.class q.marker q.class; s0.lemma s0.marker s1.class; s1.lemma s1.class q.marker
s0.class s0.inflection s0.own s1.class; s1.class s1.inflection s1.own s0.marker
s0.class s0.inflection s1.class s1.inflection; s0.class s0.inflection q.class q.inflection
s0.class s0.inflection s0.own q.marker; s0.class s0.inflection s0.first s0.links
s0.class s0.links s1.class q.class; s1.class s1.links s0.class q.class
s0.class s0.links s1.class s1.links; s0.class s0.links s0.first s1.class
s0.class s0.lemma s0.links; s1.class s1.lemma s1.right s0.class; s1.class s1.first s1.links s0.class
s0.class s0.shape s1.class s1.shape; s0.class s0.shape q.class q.shape
s0.class s0.share s1.class; s1.class s1.share s0.class; s0.class s0.lemma_mix s1.class
s1.class s1.roles s0.class; s0.class s0.roles s1.class; s1.class s1.lemma_mix s0.class
s0.class q.class t.top n1.top; s0.class s1.class q.class t.form
s1.class s1.first s2.class s0.class; s0.class s0.left s1.left s1.class
s0.class s1.class s0.kinds s1.kinds; s0.class s1.class s0.kinds q.kinds
s0.class s0.own_kinds s0.inflection s0.links; s0.class s0.kinds s0.links s1.class
"""
HEAD_BITS = 16  # a link's classes are bits: its dependent's, and from this place on its head's


def templates() -> tuple[Array, int]:
    """The places of each one's facts, and how many of them are for tagging."""
    facts = [f"{word}.{fact}" for word in WORDS for fact in WORD_FACTS]
    facts += [*(f"{item}.{fact}" for item in ITEMS for fact in ITEM_FACTS), *OTHER_FACTS]
    tagging, joining = (text.strip().replace("\n", ";").split(";") for text in (_TAGGING, _JOINING))
    named = ([*each.split(), *["nothing"] * 3][:4] for each in tagging + joining)
    return np.array([[*map(facts.index, each)] for each in named]), len(tagging)
