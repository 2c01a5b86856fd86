"""What holds of a whole sentence, which a search that looks at a few words at a time can miss."""

from collections.abc import Sequence

from distcomp.core.arrays import Array
from distcomp.core.links import NEGATION
from distcomp.grammar.token_classes import ARTICLE, AUXILIARY, NOUN, OTHER, PRONOUN, VERB
from distcomp.text.learnt.profiles import ALLOWED, INFLECTED
from distcomp.text.tokens import Token

_MISTAGGED = 0.02  # a smaller share of a spelling's uses as a verb may be the tagger's slips


def constrain(tokens: Sequence[Token], classes: list[int], profiles: Array) -> bool:
    """Narrow a word's classes if a parse cannot be right, and say whether it did.

    The sentence must then be parsed again.
    """
    has_new_pronoun = _demand_pronouns(tokens, classes, profiles)
    has_new_verb = _supply_a_verb(tokens, classes, profiles)
    return has_new_pronoun or has_new_verb


def _demand_pronouns(tokens: Sequence[Token], classes: list[int], profiles: Array) -> bool:
    """A letter such as "I" is a pronoun, unless it numbers a name: "World War I ended"."""
    is_narrowed = False
    for place, token in enumerate(tokens):
        if not (token.is_letter and classes[place] <= OTHER):
            continue
        if not profiles[place, ALLOWED] >> PRONOUN & 1:
            continue
        follows_noun = place > 0 and classes[place - 1] == NOUN
        is_last = place + 1 == len(tokens) or tokens[place + 1].ends_clause
        if not (follows_noun and (is_last or tokens[place - 1].text.istitle())):
            profiles[place, ALLOWED] = 1 << PRONOUN
            is_narrowed = True
    return is_narrowed


def _supply_a_verb(tokens: Sequence[Token], classes: list[int], profiles: Array) -> bool:
    """Mend a parse that has no verb but needs one."""
    if VERB in classes or min(classes) > OTHER:
        return False
    if AUXILIARY in classes:
        return _forbid_idle_auxiliary(tokens, classes, profiles)
    return _demand_a_verb(tokens, classes, profiles)


def _forbid_idle_auxiliary(tokens: Sequence[Token], classes: list[int], profiles: Array) -> bool:
    """One with no verb to help is something else: "can opener", "beer can", "have an effect"."""
    places = [place for place, word_class in enumerate(classes) if word_class == AUXILIARY]
    token, profile = tokens[places[-1]], profiles[places[-1]]
    if any(tokens[place].is_copula for place in places) or token.is_silent:
        return False
    is_verb = _can_be_verb(token)
    others = [place for place in range(len(tokens)) if place != places[-1]]
    is_clause = any(tokens[n].operator == NEGATION or classes[n] == PRONOUN for n in others)
    if is_clause and not is_verb:
        return False  # "the dog cannot", "so can she"
    profile[ALLOWED] = 1 << (VERB if is_verb else NOUN)
    return True


def _demand_a_verb(tokens: Sequence[Token], classes: list[int], profiles: Array) -> bool:
    """A text with a capital, an article and a full stop is a sentence, and no title or phrase."""
    if not (tokens[0].text.istitle() and ARTICLE in classes and tokens[-1].text == "."):
        return False
    for place in range(1, len(tokens)):
        is_inflected = profiles[place, INFLECTED] >> VERB & 1
        if classes[place - 1] == NOUN and is_inflected and _can_be_verb(tokens[place]):
            profiles[place, ALLOWED] = 1 << VERB
            return True
    return False


def _can_be_verb(token: Token) -> bool:
    return sum(lemma.share for lemma in token.lemmas if lemma.pos == "v") > _MISTAGGED
