"""Read text as people type it: find its lemmas and its tree, and say what was assumed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt
from distcomp.core.space import Space
from distcomp.core.tree import Branch, Tree, bracketed
from distcomp.core.vocabulary import PREPOSITION, fold
from distcomp.store.artefact import Artefact
from distcomp.text.bracketing import Bracketer, Slot
from distcomp.text.senses import Senses
from distcomp.text.tokens import Token, Tokeniser

MAX_CHARACTERS = 1_000
_OWN_SHARE = 0.1  # a word alone is its own lemma unless the corpus nearly always has another
_NEGATIONS = {"not", "no", "cannot", "without", "nicht", "kein", "keine", "ohne"}


class Interpretation(NamedTuple):
    """What a text was taken for."""

    tree: Tree
    notes: list[str]
    passed_over: list[str]  # words that bear meaning, but have no part in the vector


class Sorted(NamedTuple):
    tree: Tree | None
    kept: Sequence[Token] = ()
    left_out: Sequence[str] = ()  # function words
    unknown: Sequence[str] = ()
    lost: Sequence[str] = ()  # letters, numbers, acronyms and negation, which no spelling mends


class Reader:
    def __init__(self, forms: Artefact | None, relations: Sequence[str], space: Space) -> None:
        self._forms, self._relations, self.space = forms, relations, space

    @cached_property
    def _senses(self) -> Senses:
        return Senses(self.space.vocabulary, self._forms)

    @cached_property
    def _tokens(self) -> Callable[[str], list[Token]]:
        return Tokeniser(self._senses, self._relations).tokens

    @cached_property
    def _bracketer(self) -> Bracketer:
        return Bracketer(self.space.relations, self._relations, self.space.observed)

    @cached_property
    def _spaced_keys(self) -> set[str]:
        return {key for key in self._senses.vocabulary.loose_rows if " " in key}

    def read(self, text: str, relation: str | None = None, lenient: bool = False) -> Interpretation:
        """A query. Every word of it must be known, or if `lenient` one."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{excerpt(text)} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
            )
        tree, kept, left_out, unknown, lost = self.sort_out(text, relation)
        if (unknown and not lenient) or (tree is None and (unknown or lost or left_out)):
            raise self._senses.vocabulary.unknown([*unknown, *lost, *left_out][0])
        if tree is None:
            raise InputError(f"{excerpt(text)} holds no word. Type one, or a phrase.")
        notes = [note for token in kept if (note := token.note or self._lemma_note(token, tree))]
        if left_out:
            notes.append(f"left out {', '.join(map(repr, dict.fromkeys(left_out)))}")
        if passed_over := list(dict.fromkeys([*unknown, *lost])):
            notes.append(f"found no use for {', '.join(map(excerpt, passed_over))}")
        if isinstance(tree, Branch):
            parts = f"{tree.relation}: dependent {tree.dependent}, head {tree.head}"
            whole = bracketed(tree, self.space.relations) if tree.is_nested else parts
            notes.append(f"read as {whole}")
        return Interpretation(tree, notes, passed_over)

    def tree(self, text: str, relation: str | None = None) -> Tree | None:
        """As `read`, but None where that would fail. A longer text may lack a word or two."""
        found = self.sort_out(text, relation)
        too_few = found.unknown and len(found.kept) < max(2, len(found.unknown))
        return None if too_few or len(text) > MAX_CHARACTERS else found.tree

    def key_in(self, tree: Tree, word: str) -> str | None:
        """The word of a tree that a typed word stands for."""
        tokens = self._tokens(word.strip())
        senses = tokens[0].senses if len(tokens) == 1 else ()
        return next((sense.key for sense in senses if _holds(tree, sense.key)), None)

    def sort_out(self, text: str, relation: str | None = None) -> Sorted:
        """Never fails: unknown words, and all that is past the limit, are passed over."""
        chunks = text[:MAX_CHARACTERS].split()
        if len(chunks) > 1 and fold(whole := " ".join(chunks)) in self._spaced_keys:
            chunks = [whole]  # imported keys may hold spaces
        elif len(chunks) == 2:
            keys = [c if c in self._senses.vocabulary.rows else fold(c) for c in chunks]
            if observed := self._bracketer.observed(keys, relation):
                return Sorted(observed)
        tokens = [token for chunk in chunks for token in self._tokens(chunk)]
        if not all(token.is_content for token in tokens):
            tokens = self._promoted(tokens, text.isupper())
        slots: list[Slot] = []
        kept, left_out, unknown, lost, after = [], [], [], [], None
        for place, token in enumerate(tokens, 1):
            if token.is_content:
                slots.append(Slot(token.senses, after if slots else None, token.tree))
                kept.append(token)
                after = None
            elif _is_lost(token, place == len(tokens), text.isupper()):
                lost.append(token.text)
            elif token.senses or len(token.text) == 1:
                left_out.append(token.text)
                pos = token.senses[0].pos if token.senses else "x"
                after = after if after == PREPOSITION else pos
            else:
                unknown.append(token.text)
        tree = self._alone(kept[0]) if kept else None
        if len(slots) > 1:
            tree = self._bracketer.tree(slots, relation)
        return Sorted(tree, kept, left_out, unknown, lost)

    def _promoted(self, tokens: list[Token], shouted: bool) -> list[Token]:
        """Keep what is usually a function word where it is not: "last will", "have an effect"."""
        if not any(token.is_content for token in tokens):
            return [token._replace(is_content=bool(token.senses)) for token in tokens]
        found, following = [], None
        for place, token in reversed(list(enumerate(tokens, 1))):
            if not token.is_content:
                senses = [sense for sense in token.senses if sense.is_content]
                if _is_acronym(token.text) and not shouted:
                    senses = [sense for sense in senses if sense.pos == "n"]
                elif place == len(tokens):
                    senses = [sense for sense in senses if sense.pos == "n" and place > 1]
                else:
                    senses = [s for s in senses if self._bracketer.goes_before(s, following)]
                token = token._replace(senses=senses, is_content=True) if senses else token
            if token.is_content:
                following = token.senses[0]
            elif token.senses and token.senses[0].pos == PREPOSITION:
                following = None
            found.append(token)
        return found[::-1]

    def _alone(self, token: Token) -> Tree:
        if token.tree or len(token.senses) == 1:
            return token.tree or token.senses[0].key
        vocabulary = self._senses.vocabulary
        own = [sense for sense in token.senses if vocabulary.plain(sense.key) == fold(token.text)]
        return (own if sum(sense.share for sense in own) >= _OWN_SHARE else token.senses)[0].key

    def _lemma_note(self, token: Token, tree: Tree) -> str:
        if _holds(tree, token.text):
            return ""
        key = next(sense.key for sense in token.senses if _holds(tree, sense.key))
        same = self._senses.vocabulary.plain(key) == fold(token.text)
        return "" if same else f"took {token.text!r} for {key!r}"


def _is_acronym(word: str) -> bool:
    return word.isupper() and word not in ("A", "I")


def _is_lost(token: Token, is_last: bool, shouted: bool) -> bool:
    """Whether a word that is not kept would have changed the meaning: "vitamin C", "IT manager"."""
    word = token.text
    if word.isdigit() or fold(word) in _NEGATIONS:
        return True
    if len(word) == 1:
        return is_last or _is_acronym(word)
    return bool(token.senses) and _is_acronym(word) and not shouted


def _holds(tree: Tree, key: str) -> bool:
    if isinstance(tree, str):
        return tree == key
    return _holds(tree.dependent, key) or _holds(tree.head, key)
