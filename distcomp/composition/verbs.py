"""Models in which a verb is a function of its arguments, or a relation between them."""

import numpy as np

from distcomp.composition.linear import LexicalFunction
from distcomp.composition.protocol import Inputs, Model, Pair
from distcomp.composition.registry import register
from distcomp.core.arcs import arc_relation
from distcomp.core.arrays import Array, Matrix

_CLAUSES_AT_ONCE = 4_096


@register("plf")
class PracticalLexicalFunction(LexicalFunction):
    """Add to a predicate w what its matrix for each role makes of the argument: p = w + Σ M_w,r x.

    For clauses with subject and object. A predicate without a matrix uses the identity.

    Paperno, Pham and Baroni (2014).
    """

    takes_phrases = works_unfitted = True

    intercept: bool = False

    def can_compose(self, words: Pair) -> bool:
        return True

    def apply(self, inputs: Inputs) -> Matrix:
        composed: Matrix = inputs.u + inputs.v
        if not self._parameters:
            return composed
        has_matrix = super().can_compose
        rows = np.flatnonzero([has_matrix(pair) for pair in inputs.words or ()])
        predicates = inputs.v if self._facts["side"] else inputs.u
        composed[rows] = predicates[rows] + super().apply(inputs.take(rows))
        return composed


class VerbMatrix(Model):
    """A clause with subject and object is the verb's matrix ⊙ (subject ⊗ object)."""

    trained = False

    def matrix(self, verb: str, vector: Array) -> Matrix:
        raise NotImplementedError


@register("kronecker")
class Kronecker(VerbMatrix):
    """Take a verb v for the matrix v ⊗ v: p = (v ⊗ v) ⊙ (subject ⊗ object); for two words, u ⊙ v.

    For comparing transitive clauses with each other, in a space without negative values.

    Grefenstette and Sadrzadeh (2011).
    """

    def apply(self, inputs: Inputs) -> Matrix:
        product: Matrix = inputs.u * inputs.v
        return product

    def matrix(self, verb: str, vector: Array) -> Matrix:
        return np.outer(vector, vector)


@register("relational")
class Relational(VerbMatrix):
    """Sum a verb's arguments in the corpus: p = (Σ s ⊗ o) ⊙ (subject ⊗ object); for one, (Σ x) ⊙ x.

    As `kronecker`. It needs a parsed corpus, and abstains for a predicate without arguments there.

    Grefenstette and Sadrzadeh (2011).
    """

    lexicalised = True
    needs_space = True
    needs_arcs = True

    def can_compose(self, words: Pair) -> bool:
        return len(self._arguments(words)[0]) > 0

    def apply(self, inputs: Inputs) -> Matrix:
        side, pairs = int(self.predicate_is_head), inputs.words or ()
        composed, sums = (inputs.u if side else inputs.v).copy(), {}
        for row, pair in enumerate(pairs):
            if pair[side] not in sums:
                words, counts = self._arguments(pair)
                sums[pair[side]] = counts @ self.space.take(words)
            composed[row] *= sums[pair[side]]
        return composed

    def _arguments(self, pair: Pair) -> tuple[Array, Array]:
        space, side = self.space, int(self.predicate_is_head)
        relation = arc_relation(self.relation)
        word = space.vocabulary.rows.get(pair[side])
        if not space.arc_counts or relation < 0 or word is None:
            return np.zeros(0, int), np.zeros(0, int)
        return space.arc_counts.partners(word, 2 * relation + side)

    def matrix(self, verb: str, vector: Array) -> Matrix:
        space = self.space
        total = np.zeros((space.dimensions,) * 2, np.float32)
        if space.arc_counts:
            subjects, objects = space.arc_counts.clauses(space.vocabulary.rows[verb])
            for start in range(0, len(subjects), _CLAUSES_AT_ONCE):
                own = slice(start, start + _CLAUSES_AT_ONCE)
                total += space.take(subjects[own]).T @ space.take(objects[own])
        return total
