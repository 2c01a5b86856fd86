"""Read by the words' usual classes, where there is no learnt parser or a relation is given."""

from collections.abc import Sequence

from distcomp.core.vocabulary import PREPOSITION, Vocabulary, fold
from distcomp.grammar.tree import Tree
from distcomp.text.bracketing import Bracketer, Slot
from distcomp.text.tokens import Token

_OWN_SHARE = 0.1  # a word alone is its own lemma unless the corpus nearly always has another


def by_rules(
    tokens: Sequence[Token], relation: str | None, bracketer: Bracketer, vocabulary: Vocabulary
) -> tuple[Tree | None, list[Token]]:
    """The tree, and the tokens. Those that are in it have `is_content`."""
    found = [token for token in tokens if not token.is_silent]
    if not all(token.is_content for token in found):
        found = _promoted(found, bracketer)
    slots: list[Slot] = []
    after = None
    for token in found:
        if token.is_content:
            slots.append(Slot(token.senses, after if slots else None, token.tree))
            after = None
        elif not token.is_unknown and after != PREPOSITION:
            after = token.senses[0].pos if token.senses else "x"
    if len(slots) > 1:
        return bracketer.tree(slots, relation), found
    return next((_alone(token, vocabulary) for token in found if token.is_content), None), found


def is_acronym(word: str) -> bool:
    return word.isupper() and word not in ("A", "I")


def is_shouted(tokens: Sequence[Token]) -> bool:
    return "".join(token.text for token in tokens).isupper()


def _promoted(tokens: list[Token], bracketer: Bracketer) -> list[Token]:
    """Keep what is usually a function word where it is not: "last will", "have an effect"."""
    if not any(token.is_content for token in tokens):
        return [token._replace(is_content=bool(token.senses)) for token in tokens]
    found, following = [], None
    for place, token in reversed(list(enumerate(tokens, 1))):
        if not token.is_content:
            senses = [sense for sense in token.senses if sense.is_content]
            if is_acronym(token.text) and not is_shouted(tokens):
                senses = [sense for sense in senses if sense.pos == "n"]
            elif place == len(tokens):
                senses = [sense for sense in senses if sense.pos == "n" and place > 1]
            else:
                senses = [s for s in senses if bracketer.goes_before(s, following)]
            token = token._replace(senses=senses, is_content=True) if senses else token
        if token.is_content:
            following = token.senses[0]
        elif token.senses and token.senses[0].pos == PREPOSITION:
            following = None
        found.append(token)
    return found[::-1]


def _alone(token: Token, vocabulary: Vocabulary) -> Tree:
    if token.tree or len(token.senses) == 1:
        return token.tree or token.senses[0].key
    own = [sense for sense in token.senses if vocabulary.plain(sense.key) == fold(token.text)]
    return (own if sum(sense.share for sense in own) >= _OWN_SHARE else token.senses)[0].key
