"""The parser for a run that could learn none, since it had no parsed text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from distcomp.core.arcs import CLASSES
from distcomp.core.links import MODAL, OBLIQUE
from distcomp.core.phrase import ANY_RELATION, Phrase, Relation
from distcomp.core.space import Space
from distcomp.core.vocabulary import PREPOSITION as PREPOSITION_LETTER
from distcomp.grammar.token_classes import FUNCTION, OTHER, PREPOSITION
from distcomp.text.forms import key_for
from distcomp.text.parsing import Parsed
from distcomp.text.tokens import Token


class _Join(NamedTuple):
    """A way to join two neighbouring phrases. Of two, the lesser is made first."""

    is_unseen: bool
    is_argument: bool  # a noun takes its modifiers before a verb takes the noun
    is_dependent_first: bool  # and a verb its object before its subject
    distance_from_end: int
    number: int  # of the relation
    dependent: int
    head: int


class FallbackParser:
    """Gives each word its usual class, and joins neighbours that fit one of the relations."""

    def __init__(self, space: Space, relations: Mapping[str, Relation]) -> None:
        self._space, self._relations = space, relations

    def parse(self, sentences: Sequence[Sequence[Token]]) -> list[list[Parsed]]:
        return [self._parse(tokens) for tokens in sentences]

    def _parse(self, tokens: Sequence[Token]) -> list[Parsed]:
        words = [self._classed(tokens, place) for place in range(len(tokens))]
        heads, marker = [], -1
        for place, word in enumerate(words):
            if word.word_class == PREPOSITION:
                marker = place
            elif word.bears_meaning:
                word.marker, marker = marker, -1
                heads.append(place)
        names = list(self._relations)
        while join := min(self._joins(words, heads), default=None):
            dependent, head = words[join.dependent], words[join.head]
            dependent.parent, dependent.link = join.head, names[join.number]
            if join.dependent < join.head:  # "in old towns": the phrase keeps its preposition
                head.marker, dependent.marker = dependent.marker, -1
            heads.remove(join.dependent)
        for left, right in pairwise(heads):
            words[right].parent = left
            words[right].link = OBLIQUE if words[right].marker >= 0 else ANY_RELATION
        return words

    def _classed(self, tokens: Sequence[Token], place: int) -> Parsed:
        token = tokens[place]
        usual = token.lemmas[0].pos if token.lemmas else "n"
        is_operator = token.operator and not _is_idle_modal(tokens, place)
        if is_operator or not token.is_content:
            word_class = PREPOSITION if usual == PREPOSITION_LETTER else FUNCTION
        else:
            word_class = CLASSES.index(usual) if usual else OTHER
        key = key_for(token.text, token.lemmas, word_class, self._space.vocabulary)
        return Parsed(token, word_class, key)

    def _joins(self, words: Sequence[Parsed], heads: Sequence[int]) -> Iterator[_Join]:
        """Every way to join two neighbours that no preposition separates."""
        taken = {(word.parent, word.link) for word in words}
        for left, right in pairwise(heads):
            if words[right].marker >= 0:
                continue
            for number, (name, relation) in enumerate(self._relations.items()):
                dependent, head = relation.in_typed_order(left, right)
                is_argument = relation.predicate == "head"
                classes = words[dependent].part_of_speech, words[head].part_of_speech
                wanted = zip(classes, relation.parts_of_speech, strict=True)
                fits = all(None in pair or pair[0] == pair[1] for pair in wanted)
                if fits and not (is_argument and (head, name) in taken):
                    # Without classes, only the corpus's own phrases tell the relations apart.
                    phrase = Phrase(name, words[dependent].key or "", words[head].key or "")
                    is_unseen = None not in classes or phrase not in self._space.observed.rows
                    order = dependent < head, len(words) - right
                    yield _Join(is_unseen, is_argument, *order, number, dependent, head)


def _is_idle_modal(tokens: Sequence[Token], place: int) -> bool:
    """With nothing after it, the modal of "beer can" or "last will" is likelier a noun."""
    return tokens[place].operator == MODAL and all(token.is_silent for token in tokens[place + 1 :])
