"""A random space with observed phrases, and models small enough to fit on it at once."""

import numpy as np
from helpers import MadeUpSpace

from distcomp import make_model
from distcomp.composition.registry import registered
from distcomp.core.phrase import Phrase
from distcomp.core.slots import Slots
from distcomp.core.space import Observed
from distcomp.grammar.schemes import shipped_relations

D, N = 4, 1_500
RNG = np.random.default_rng(0)
KEYS = [f"w{n}" for n in range(60)]
VECTORS = RNG.normal(size=(60, D))
# The last ten words are never trained on.
PAIRS = np.array([(u, v) for u in range(50) for v in range(50) if u != v])[
    RNG.permutation(2450)[:N]
]
U, V, WORDS = VECTORS[PAIRS[:, 0]], VECTORS[PAIRS[:, 1]], [(KEYS[u], KEYS[v]) for u, v in PAIRS]
P = U + np.maximum(V, 0) + 0.1 * RNG.normal(size=U.shape)
OBSERVED = Observed([Phrase("AN", *pair) for pair in WORDS], P, np.full(N, -1))
# Every word is a noun. The first has a pair vector, as an adjective's head.
UNITS = np.column_stack([np.arange(60), np.full((60, 3), -1)])
OUTPUTS, INPUTS, TOPICS, GATES = RNG.normal(size=(4, 60, D))
SLOTS = Slots(
    UNITS, np.ones(60), OUTPUTS, np.zeros(60), INPUTS, TOPICS, GATES, np.array([7]), np.ones((1, D))
)


class Arcs:
    prepositions = ()

    def partners(self, word, role):
        return np.unique(PAIRS[PAIRS[:, role % 2] == word, 1 - role % 2], return_counts=True)


SPACE = MadeUpSpace(
    KEYS, VECTORS, observed=OBSERVED, slots=SLOTS, arc_counts=Arcs(), relations=shipped_relations()
)


def small(name, **settings):
    wanted = {"hidden": 20, "epochs": 3, "transforms": 3, "learning_rate": 0.02, **settings}
    return make_model(
        name, **{k: v for k, v in wanted.items() if k in registered()[name].model_fields}
    )


def fit(model):
    return model.fit(U, V, P, words=WORDS, space=SPACE, relation="AN")
