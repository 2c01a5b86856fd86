"""Read text as people type it: find its lemmas and its tree, and say what was assumed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt
from distcomp.core.phrase import ANY_RELATION, COMPOUND
from distcomp.core.space import Space
from distcomp.core.tree import Branch, Tree, bracketed
from distcomp.core.vocabulary import PREPOSITION, fold
from distcomp.query.bracketing import Bracketer, Slot
from distcomp.query.compounds import split_compound
from distcomp.query.senses import Sense, Senses

MAX_CHARACTERS = 1_000
_OWN_SHARE = 0.1  # a word alone is its own lemma unless the corpus nearly always has another
_CLITIC = re.compile(r"(?<=\w)(['’](s|re|ve|ll|d|m)|n['’]t)\b", re.IGNORECASE)


class Reading(NamedTuple):
    """What a text was taken for."""

    tree: Tree
    notes: list[str]
    unknown: list[str]


class _Token(NamedTuple):
    text: str
    senses: Sequence[Sense] = ()
    tree: Tree | None = None
    note: str = ""


class Sorted(NamedTuple):
    tree: Tree | None
    unknown: list[str]
    kept: list[_Token]
    left_out: list[str]


class Reader:
    def __init__(self, space: Space, senses: Senses, relations: Sequence[str]) -> None:
        self._space, self._senses, self._relations = space, senses, relations
        self._tokens = lru_cache(1 << 17)(lambda chunk: list(self._find(chunk)))

    @cached_property
    def _bracketer(self) -> Bracketer:
        return Bracketer(self._space.relations, self._relations, self._space.observed)

    @cached_property
    def _spaced_keys(self) -> set[str]:
        return {key for key in self._senses.vocabulary.loose_rows if " " in key}

    def read(self, text: str, relation: str | None = None, lenient: bool = False) -> Reading:
        """A query. Every word of it must be known, or if `lenient` one."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{excerpt(text)} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
            )
        tree, unknown, kept, left_out = self.sort_out(text, relation)
        if unknown and not (lenient and tree):
            raise self._senses.vocabulary.unknown(unknown[0])
        if tree is None:
            raise InputError(f"{excerpt(text)} holds no word. Type one, or a phrase.")
        notes = [note for token in kept if (note := token.note or self._lemma_note(token, tree))]
        if left_out:
            notes.append(f"left out {', '.join(map(repr, dict.fromkeys(left_out)))}")
        notes.extend(f"passed over the unknown {excerpt(word)}" for word in unknown)
        if isinstance(tree, Branch):
            parts = f"{tree.relation}: dependent {tree.dependent}, head {tree.head}"
            whole = bracketed(tree, self._space.relations) if tree.is_nested else parts
            notes.append(f"read as {whole}")
        return Reading(tree, notes, unknown)

    def sort_out(self, text: str, relation: str | None = None) -> Sorted:
        """Never fails: unknown words, and all that is past the limit, are passed over."""
        chunks = text[:MAX_CHARACTERS].split()
        if len(chunks) > 1 and fold(whole := " ".join(chunks)) in self._spaced_keys:
            chunks = [whole]  # imported keys may hold spaces
        tokens = [token for chunk in chunks for token in self._tokens(chunk)]
        content = [bool(t.senses) and not t.senses[0].is_function_word for t in tokens]
        if not any(content):
            content = [bool(token.senses) for token in tokens]
        slots: list[Slot] = []
        kept, left_out, unknown, after = [], [], [], None
        for token, counts in zip(tokens, content, strict=True):
            if counts:
                slots.append(Slot(token.senses, after if slots else None, token.tree))
                kept.append(token)
                after = None
            elif token.senses or len(token.text) == 1 or token.text.isdigit():
                left_out.append(token.text)
                pos = token.senses[0].pos if token.senses else "x"
                after = after if after == PREPOSITION else pos
            else:
                unknown.append(token.text)
        if not slots:
            return Sorted(None, unknown or left_out, [], [])
        tree = self._alone(kept[0]) if len(slots) == 1 else self._bracketer.tree(slots, relation)
        return Sorted(tree, unknown, kept, left_out)

    def _alone(self, token: _Token) -> Tree:
        vocabulary = self._senses.vocabulary
        own = [sense for sense in token.senses if vocabulary.plain(sense.key) == fold(token.text)]
        usual = own if sum(sense.share for sense in own) >= _OWN_SHARE else token.senses
        return token.tree or usual[0].key

    def _lemma_note(self, token: _Token, tree: Tree) -> str:
        if _holds(tree, token.text):
            return ""
        key = next(sense.key for sense in token.senses if _holds(tree, sense.key))
        same = self._senses.vocabulary.plain(key) == fold(token.text)
        return "" if same else f"took {token.text!r} for {key!r}"

    def _find(self, chunk: str) -> Iterator[_Token]:
        """What stands between two spaces: a key such as C++, or words among punctuation."""
        senses = self._senses
        if chunk.startswith("=") and (exact := senses.of_key(chunk[1:])):
            yield _Token(exact[0].key, exact)
        elif any(map(str.isalnum, chunk)) and (found := senses.recorded(chunk)):
            yield _Token(chunk, found)
        elif (pieces := _pieces(chunk)) != [chunk]:
            yield from (token for piece in pieces for token in self._tokens(piece))
        elif found := senses.inflected(chunk):
            yield _Token(chunk, found, note=f"guessed that {chunk!r} is a form of {found[0].key!r}")
        elif parts := split_compound(chunk, senses):
            note = f"split {chunk!r} into {' + '.join(part.key for part in parts)}"
            yield _Token(chunk, parts[-1:], self._compound(parts), note)
        else:
            yield _Token(chunk)

    def _compound(self, parts: list[Sense]) -> Tree:
        def joined(tree: Tree, pair: tuple[Sense, Sense]) -> Tree:
            fitting = (COMPOUND, "AN" if pair[0].pos == "j" else "NN")
            relation = next((name for name in fitting if name in self._relations), ANY_RELATION)
            return Branch(relation, tree, pair[1].key)

        first: Tree = parts[0].key
        return reduce(joined, zip(parts, parts[1:], strict=False), first)  # noqa: RUF007


def _holds(tree: Tree, key: str) -> bool:
    if isinstance(tree, str):
        return tree == key
    return _holds(tree.dependent, key) or _holds(tree.head, key)


def _pieces(chunk: str) -> list[str]:
    """Without the punctuation at its ends; or, if it has none there, cut at what it has inside."""
    chunk = unicodedata.normalize("NFC", chunk)
    # Not \w, which leaves out the vowel signs of many scripts.
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in chunk)
    start, stop = len(spaced) - len(spaced.lstrip()), len(spaced.rstrip())
    if start < stop and stop - start < len(chunk):
        return [chunk[start:stop]]
    return [bare] if (bare := _CLITIC.sub("", chunk)) != chunk else spaced.split()
