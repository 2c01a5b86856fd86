"""What joins the parts of a tree, where no relation of phrases does."""

from distcomp.core.phrase import Relation
from distcomp.core.settings import Item

OBLIQUE = "oblique"  # a branch with a preposition has that word's name instead
CASE = "case"  # a preposition that hangs on nothing: "before the war"
SENTENCE = "sentence"  # joins the sentences of a text, the earlier as the dependent
PARTICLE, NAME = "particle", "name"
# An operator is a word of no class that changes what its head says: "not", "two", "might", "why".
OPERATORS = NEGATION, NUMBER, MODAL, WH_ADVERB = "negation", "number", "modal", "wh-adverb"
# The relation that stands for each of these arcs, in a run that has it.
USUAL = {"subject": "SV", "object": "VO", "adjective-modifier": "AN", "noun-modifier": "NN"}
# Here the head of the branch is the dependent of the arc: "device that detects planets".
INVERSES = {"subject-of": "subject", "object-of": "object", "predicate": "adjective-modifier"}


def _link(arc: str, dependent: str = "*", head: str = "*", head_first: bool = False) -> Relation:
    return Relation.model_construct(
        dependent=[dependent],
        head=[head],
        labels=[arc],
        typed="head-first" if head_first else "dependent-first",
    )


# Those of one head are nested in this order, from the inside.
NESTING = (
    {PARTICLE: _link("", "*", "verb", True), NAME: _link("", "noun", "noun", True)},
    {
        "adjective-modifier": _link("adjective-modifier", "adjective", "noun"),
        "noun-modifier": _link("noun-modifier", "noun", "noun"),
    },
    {NUMBER: _link("")},
    {"object": _link("object", "noun", "verb", True)},
    {
        "adverb-modifier": _link("adverb-modifier", "adverb"),
        "indirect-object": _link("indirect-object", "noun", "verb", True),
        "complement": _link("complement", head_first=True),
        OBLIQUE: _link("preposition", "noun", head_first=True),
        "possessor": _link("possessor", "noun", "noun"),
    },
    {NEGATION: _link("")},
    {MODAL: _link("")},
    {"subject": _link("subject", "noun", "verb"), "predicate": _link("", "noun")},
    {WH_ADVERB: _link("")},
    {
        "subject-of": _link("", "verb", "noun", True),
        "object-of": _link("", "verb", "noun", True),
        "apposition": _link("apposition", "noun", "noun", True),
        "clause": _link("clause", head_first=True),
    },
    {"conjunct": _link("conjunct", head_first=True), CASE: _link("")},
    {SENTENCE: _link("")},
)
LINKS = {name: link for level in NESTING for name, link in level.items()}


class Relations(dict[str, Relation]):
    """Those of phrases. Any other name in a tree is that of a link or of a preposition."""

    def __missing__(self, name: str) -> Relation:
        return LINKS.get(name, LINKS[OBLIQUE])

    def is_preposition(self, name: str) -> bool:
        return name not in self and name not in LINKS

    def upright(self, branch: tuple[str, Item, Item]) -> tuple[str, Item, Item]:
        """The relation, dependent and head of the arc that a branch stands for."""
        name, dependent, head = branch
        if name in self or name not in INVERSES:
            return branch
        return USUAL[INVERSES[name]], head, dependent
