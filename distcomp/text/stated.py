"""Read two parts in a relation that the user has stated, so that no parser has a say in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from distcomp.core.arcs import CLASSES
from distcomp.core.phrase import Phrase
from distcomp.core.space import Space
from distcomp.grammar.token_classes import OTHER
from distcomp.grammar.tree import Branch, Word, head_word
from distcomp.text.forms import Lemma
from distcomp.text.parsing import Parsed
from distcomp.text.readings import Reading
from distcomp.text.spelling import find_key
from distcomp.text.tokens import Token

OFTEN = 0.15  # the share of a relation's phrases that makes their word order one of its own
_MISFIT = 1e-3  # the chance of a word in a class that it was never seen in
_MOST_CUTS = 12  # from each end of a text


class _Side(NamedTuple):
    """One way to read a part as the dependent or the head."""

    reading: Reading
    fit: float


class StatedRelations:
    """Chooses where a text divides, and each side's lemma, by the classes that a relation needs."""

    def __init__(
        self,
        space: Space,
        head_first: Mapping[str, float],
        parse: Callable[[Sequence[Token]], Reading],
    ) -> None:
        self._space, self._head_first, self._parse = space, head_first, parse

    def orders(self, relation: str) -> dict[bool, float]:
        """The share of the relation's phrases with the head first (True), and with it last."""
        typed = self._space.links[relation].typed == "head-first"
        share = self._head_first.get(relation, float(typed))
        shares = {True: share, False: 1 - share}
        return {
            order: max(share, OFTEN)
            for order, share in shares.items()
            if share > OFTEN or order == typed
        }

    def divide(self, tokens: Sequence[Token], relation: str) -> Reading | None:
        """The best cut of a text into the relation's two sides, if it has two words for them."""
        options = []
        for cut, (is_head_first, share) in product(_cuts(tokens), self.orders(relation).items()):
            first, second = tokens[:cut], tokens[cut:]
            dependent, head = (second, first) if is_head_first else (first, second)
            reading, fit = self.join(relation, dependent, head)
            options.append((fit * share, reading))
        return max(options, key=lambda option: option[0])[1] if options else None

    def join(
        self, relation: str, dependent: Sequence[Token], head: Sequence[Token]
    ) -> tuple[Reading, float]:
        """Read two sides. Of the lemmas that they may have, a pair that the corpus has is best."""
        dependent_class, head_class = self._space.classes_in(relation)
        pairs = list(
            product(self._sides(dependent, dependent_class), self._sides(head, head_class))
        )

        def merit(pair: tuple[_Side, _Side]) -> float:
            fit = pair[0].fit * pair[1].fit
            trees = [side.reading.tree for side in pair if isinstance(side.reading.tree, str)]
            is_seen = len(trees) == 2 and Phrase(relation, *trees) in self._space.observed.rows
            return fit + is_seen

        best = max(pairs, key=merit)
        return joined(relation, best[0].reading, best[1].reading), merit(best)

    def _sides(self, tokens: Sequence[Token], pos: str | None) -> list[_Side]:
        spoken = [token for token in tokens if not token.is_silent]
        content = [token for token in spoken if token.is_content] or spoken[-1:]
        is_one_word = len(content) == 1 and not any(t.operator for t in spoken if t not in content)
        if is_one_word and content[0].lemmas and not content[0].tree:
            others = [Parsed(token, OTHER + 1, None) for token in spoken if token not in content]
            word_class = CLASSES.index(pos) if pos else OTHER
            return [
                _Side(
                    Reading(Word.of(key, pos), [Parsed(content[0], word_class, key)], others), fit
                )
                for key, fit in self._keys(content[0], pos).items()
            ]
        reading = self._parse(tokens)
        head = head_word(reading.tree or "")
        fits = not (pos and isinstance(head, Word) and head.part_of_speech not in (None, pos))
        return [_Side(reading, 1.0 if fits else _MISFIT)]

    def _keys(self, token: Token, pos: str | None) -> dict[str, float]:
        """Each key that a word may have in a class, with its chance."""
        chances: dict[str, float] = {}
        for lemma in token.lemmas:
            chances[lemma.key] = chances.get(lemma.key, 0) + class_share([lemma], pos)
        if spelt_key := find_key(token.text, self._space.vocabulary, pos):
            chances[spelt_key] = max(chances.get(spelt_key, 0), _MISFIT)
        return chances


def class_share(lemmas: Sequence[Lemma], pos: str | None) -> float:
    """The chance that a word with these lemmas is of a class. Without tags, it may be of any."""
    return sum(
        lemma.share if pos is None or lemma.pos in (None, pos) else lemma.share * _MISFIT
        for lemma in lemmas
    )


def joined(relation: str, dependent: Reading, head: Reading) -> Reading:
    """The branch of two readings; or the one of them that has a tree."""
    tree = head.tree or dependent.tree
    if dependent.tree and head.tree:
        tree = Branch(relation, dependent.tree, head.tree)
    return Reading(tree).with_words_of([dependent, head])


def _cuts(tokens: Sequence[Token]) -> Iterator[int]:
    """After each content word but the last, so that an article goes with its noun."""
    spoken = [place for place, token in enumerate(tokens) if not token.is_silent]
    content = [place for place in spoken if tokens[place].is_content]
    ends = (content if len(content) > 1 else spoken)[:-1]
    for place in sorted({*ends[:_MOST_CUTS], *ends[-_MOST_CUTS:]}):
        yield place + 1
