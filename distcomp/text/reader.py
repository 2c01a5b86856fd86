"""Read text as people type it: find its lemmas and its tree, and say what was assumed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from distcomp.core.errors import InputError, excerpt
from distcomp.core.links import CASE, LINKS
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.space import Space
from distcomp.core.vocabulary import PREPOSITION, fold
from distcomp.grammar.tree import Branch, Tree, bracketed, flattened
from distcomp.store.artefact import Artefact
from distcomp.text import given_parses
from distcomp.text.assembly import Parsed, assemble
from distcomp.text.bracketing import Bracketer, Sides
from distcomp.text.brackets import Group, from_brackets, from_tuple
from distcomp.text.parser.model import LearntParser
from distcomp.text.rules import by_rules, is_acronym, is_shouted
from distcomp.text.senses import Senses
from distcomp.text.spelling import find_key
from distcomp.text.tokens import Token, Tokeniser

MAX_CHARACTERS = 1_000
_OFTEN = 0.15
_MARKED_UP = 100  # CoNLL-U takes at most this many times the room of its words
_NEGATIONS = {"not", "no", "cannot", "without", "nobody", "nothing", "none", "neither", "nor"}
_NEGATIONS |= {"nicht", "kein", "keine", "ohne", "niemand", "nichts", "weder"}
_SENTENCE_ENDS = set(".!?。！？।")

Text = Any  # a string, which may hold brackets or be CoNLL-U; nested tuples; or a spaCy Doc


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

    def plus(self, others: Sequence["Sorted"]) -> "Sorted":
        lists = zip(*(each[1:] for each in (*others, self)), strict=True)
        return Sorted(self.tree, *([word for own in each for word in own] for each in lists))


def is_text(given: Any) -> bool:
    """Rather than a vector."""
    while isinstance(given, tuple | list) and given:
        given = given[0]
    return isinstance(given, str) or given_parses.is_doc(given)


def words_of(text: Text) -> str:
    """For showing it."""
    if isinstance(text, str) and given_parses.is_conllu(text):
        return " ".join(line.form for each in given_parses.from_conllu(text) for line in each)
    return str(text)


@dataclass(eq=False)
class Reader:
    forms: Artefact | None
    learnt: Artefact | None
    relations: Sequence[str]  # in use
    space: Space
    settings: Mapping[str, Any] = field(default_factory=dict)  # the run's
    parser: Callable[[str], Any] | None = None  # spaCy's, in place of the run's own

    def __post_init__(self) -> None:
        self._remembered = lru_cache(1 << 14)(self.sort_out)
        self._sides = lru_cache(1 << 17)(self._find_sides)

    @cached_property
    def _senses(self) -> Senses:
        return Senses(self.space.vocabulary, self.forms)

    @cached_property
    def _tokens(self) -> Callable[[Sequence[str]], list[Token]]:
        return Tokeniser(self._senses, self.relations).of

    @cached_property
    def _bracketer(self) -> Bracketer:
        orders = self.learnt.info["head_first"] if self.learnt else {}
        return Bracketer(self.space.relations, self.relations, self.space.observed, orders)

    @cached_property
    def other_orders(self) -> set[str]:
        """The relations that the corpus often has the other way round than they are printed."""
        orders = self.learnt.info["head_first"] if self.learnt else {}
        typed = {name: self.space.relations[name].typed == "head-first" for name in orders}
        return {name for name, share in orders.items() if abs(share - typed[name]) > _OFTEN}

    @cached_property
    def _own_parser(self) -> LearntParser | None:
        is_learnt = self.learnt and self.learnt.info["tokens"]
        return (
            LearntParser(self.learnt, self.space.vocabulary) if self.learnt and is_learnt else None
        )

    def read(
        self, text: Text, relation: str | None = None, lenient: bool = False
    ) -> Interpretation:
        """A query. Every word of it must be known, or if `lenient` one."""
        if isinstance(text, str) and not given_parses.is_conllu(text):
            check_length(text)
        sort_out = self._remembered if isinstance(text, str) else self.sort_out
        tree, kept, left_out, unknown, lost = sort_out(text, relation)
        if (unknown and not lenient) or (tree is None and (unknown or lost or left_out)):
            raise self._senses.vocabulary.unknown([*unknown, *lost, *left_out][0])
        if tree is None:
            raise InputError(f"{excerpt(words_of(text))} holds no word. Type one, or a phrase.")
        keys = set(flattened(tree, self.space.links).words)
        notes = list(
            dict.fromkeys(filter(None, (t.note or self._lemma_note(t, keys) for t in kept)))
        )
        if left_out:
            notes.append(f"left out {', '.join(map(repr, dict.fromkeys(left_out)))}")
        if passed_over := list(dict.fromkeys([*unknown, *lost])):
            notes.append(f"found no use for {', '.join(map(excerpt, passed_over))}")
        if isinstance(tree, Branch):
            parts = f"{tree.relation}: dependent {tree.dependent}, head {tree.head}"
            is_phrase = tree.relation in self.space.links and not tree.is_nested
            notes.append(f"read as {parts if is_phrase else bracketed(tree, self.space.links)}")
        return Interpretation(tree, notes, passed_over)

    def tree(self, text: str, relation: str | None = None) -> Tree | None:
        """As `read`, but None where that would fail. A longer text may lack a word or two."""
        found = self._remembered(text, relation, False)
        too_few = found.unknown and len(found.kept) < max(2, len(found.unknown))
        return None if too_few or len(text) > MAX_CHARACTERS else found.tree

    def keys_for(self, word: str) -> list[str]:
        """Every key that the corpus has for a spelling, the likeliest first."""
        own = [sense.key for sense in self._senses.recorded(word)]
        return list(dict.fromkeys([*own, *filter(None, [find_key(word, self.space.vocabulary)])]))

    def is_function_word(self, key: str) -> bool:
        return any(map(self._senses.is_function_word, self._senses.of_key(key)))

    def key_in(self, tree: Tree, word: str) -> str | None:
        """The word of a tree that a typed word stands for."""
        tokens = [token for token in self._tokens(word.split()) if not token.is_silent]
        senses, keys = (
            tokens[0].senses if len(tokens) == 1 else (),
            flattened(tree, self.space.links),
        )
        own = [*(sense.key for sense in senses), find_key(word, self.space.vocabulary)]
        return next((key for key in own if key in keys.words), None)

    def sort_out(self, text: Text, relation: str | None = None, strict: bool = True) -> Sorted:
        """Unknown words, and all of a plain text that is past the limit, are passed over.

        Unless `strict`, brackets that make no tree are punctuation.
        """
        if given_parses.is_doc(text):
            check_length(text.text)
            return self._given(given_parses.from_doc(text), relation)
        if isinstance(text, tuple | list):
            check_length((group := from_tuple(text, self._named)).text)
            return self._group(group, relation)
        if not isinstance(text, str):
            raise InputError(f"{excerpt(repr(text))} is no text, tree or spaCy Doc.")
        if given_parses.is_conllu(text):
            check_length(text, _MARKED_UP)
            check_length(words_of(text))
            return self._given(given_parses.from_conllu(text), relation)
        if text.startswith("=") and text[1:] in self.space.vocabulary.rows:
            return Sorted(text[1:])
        chunks = (text := text[:MAX_CHARACTERS]).split()
        if ("(" in text or "[" in text) and not self._senses.of_key(text.strip()):
            with nullcontext() if strict else suppress(InputError):
                if found := from_brackets(text, self._named, self.space.links):
                    return self._group(found, relation)
        elif self.parser and len(chunks) > 1:
            return self._given(given_parses.from_doc(self.parser(" ".join(chunks))), relation)
        return self._chunks(chunks, relation)

    def plain_pair(self, text: Text) -> Branch | None:
        """A short cut for long lists: `sort_out` would give the same tree, and no remarks."""
        if type(text) is not str or len(chunks := text.split(" ")) != 2:
            return None
        first, second = map(self._sides, chunks)
        return self._bracketer.unseen_pair(first, second) if first and second else None

    def _find_sides(self, word: str) -> Sides | None:
        senses = self._senses
        if self.parser or not self._own_parser or senses.vocabulary.language.particles:
            return None
        token, *others = self._tokens([word]) if word.isalpha() else [Token(word)]
        if (
            others
            or token.tree
            or not token.is_content
            or senses.vocabulary.fold(word) in senses.spaced
        ):
            return None
        return self._bracketer.sides(word, token)

    def is_one(self, given: Any) -> bool:
        """Rather than several texts. A tuple is a tree if it has a relation or is nested."""
        if isinstance(given, tuple) and given:
            is_nested = isinstance(given[0], tuple) != isinstance(given[-1], tuple)
            return is_nested or bool(from_tuple(given, self._named).relation)
        return isinstance(given, str) or given_parses.is_doc(given)

    def _named(self, label: str) -> str | None:
        if label in self.space.links or label in LINKS:
            return label
        is_preposition = any(sense.pos == PREPOSITION for sense in self._senses.recorded(label))
        return fold(label) if is_preposition else None

    def _chunks(self, chunks: Sequence[str], relation: str | None) -> Sorted:
        if len(chunks) == 2 and self.space.vocabulary.find(" ".join(chunks)) is None:
            keys = [c if c in self._senses.vocabulary.rows else fold(c) for c in chunks]
            if observed := self._bracketer.observed(keys, relation):
                return Sorted(observed)
        return self._joined(self._tokens(chunks), relation)

    def _joined(self, tokens: Sequence[Token], relation: str | None) -> Sorted:
        spoken = [token for token in tokens if not token.is_silent]
        is_pair = self._own_parser and len(spoken) == 2 and all(t.is_content for t in spoken)
        is_pair = is_pair and not any(token.text.lower() == "'s" for token in tokens[:-1])
        if is_pair and (pair := self._bracketer.pair(spoken[0], spoken[1], relation)):
            return Sorted(pair, spoken)
        if self._own_parser and len(spoken) > 1 and not (relation and len(spoken) == 2):
            found = self._assembled(_by_sentences(self._own_parser, tokens))
            if found.tree and relation in (None, getattr(found.tree, "relation", None)):
                return found
        tree, tokens = by_rules(tokens, relation, self._bracketer, self._senses.vocabulary)
        return _sorted(tree, tokens, [token.is_content for token in tokens])

    def _assembled(self, words: Sequence[Parsed]) -> Sorted:
        tree, prepositions = assemble(words, self._senses.vocabulary)
        words = [
            w for at, w in enumerate(words) if at not in prepositions and not w.token.is_silent
        ]
        tokens = [word.token for word in words]
        return _sorted(tree, tokens, [bool(word.bears_meaning and word.key) for word in words])

    def _given(self, lines: list[list[given_parses.Line]], relation: str | None) -> Sorted:
        in_use = {name: self.space.relations[name] for name in self.relations}
        words = given_parses.analyse(lines, self._senses, in_use, self.settings)
        # A function word needs no vector, so only a word that bears meaning can be unknown.
        words = [
            w._replace(token=w.token._replace(is_silent=True))
            if w.token.is_unknown and not w.bears_meaning
            else w
            for w in words
        ]
        return _agreeing(self._assembled(words), relation)

    def _group(self, group: Group, relation: str | None) -> Sorted:
        if group.relation and len(group.parts) == 2:
            sides = list(map(self._side, group.parts, self.space.classes_in(group.relation)))
            u, v = (side.tree for side in sides)
            tree = Branch(group.relation, u, v) if u and v else u or v
            return _agreeing(Sorted(tree).plus(sides), relation)
        relation = group.relation or relation
        if relation not in (None, *self.space.relations):
            raise InputError(f"{relation}({group.text}) should have two parts. Add brackets.")
        if len(group.parts) == 1 and isinstance(only := group.parts[0], Group):
            return self._group(only, relation)
        if all(isinstance(part, str) for part in group.parts):
            return self._chunks(group.text.split(), relation)
        tokens, inner = [], []
        for part in group.parts:
            if isinstance(part, str) or len(part.text.split()) < 2:
                own = part if isinstance(part, str) else part.text
                tokens += self._tokens(own.split())
            else:
                inner.append(self._group(part, None))
                tokens += self._as_tokens(part, inner[-1])
        return self._joined(tokens, relation).plus(inner)

    def _side(self, part: str | Group, pos: str | None) -> Sorted:
        if isinstance(part, Group):
            return self._group(part, None)
        if key := find_key(part, self.space.vocabulary, pos):
            return Sorted(key)
        found = self._chunks(part.split(), None)
        fitting = [s.key for token in found.kept for s in token.senses if s.pos == pos]
        return found._replace(tree=fitting[0]) if isinstance(found.tree, str) and fitting else found

    def _as_tokens(self, group: Group, found: Sorted) -> list[Token]:
        """A phrase stands as its head, after the function words that say how it is used."""
        if (tree := found.tree) is None:
            return []
        tree = tree.head if isinstance(tree, Branch) and tree.relation == CASE else tree
        words, (pos, *_), _ = flattened(tree, self.space.links)
        tokens = self._tokens(group.text.split())
        own = [(t, s) for t in tokens for s in t.senses if s.key == words[0]]
        token, sense = next(
            (pair for pair in own if pos in (None, pair[1].pos)),
            (Token(words[0]), self._senses.of_key(words[0])[0]._replace(pos=pos)),
        )
        leading = takewhile(lambda each: not (each.is_content or each in found.kept), tokens)
        head = Token(token.text, [sense.as_content()], tree, is_content=True, is_settled=True)
        return [*leading, head] if not group.relation else [head]

    def _lemma_note(self, token: Token, keys: set[str]) -> str:
        key = next((sense.key for sense in token.senses if sense.key in keys), None)
        vocabulary = self._senses.vocabulary
        if not key or token.text in keys:
            return ""
        if vocabulary.plain(key) == vocabulary.fold(token.text) and not (
            vocabulary.tagged and key[-1].isupper()
        ):
            return ""
        return f"took {token.text!r} for {key!r}"


def check_length(text: str, room: int = 1) -> None:
    if len(text) > room * MAX_CHARACTERS:
        raise InputError(
            f"{excerpt(text)} has {len(text):,} characters; the limit is {room * MAX_CHARACTERS:,}."
        )


def _agreeing(found: Sorted, relation: str | None) -> Sorted:
    if relation and isinstance(found.tree, Branch) and found.tree.relation != relation:
        raise InputError(
            f"the text's own structure has the relation {found.tree.relation}, not {relation}."
        )
    return found


def _by_sentences(parser: LearntParser, tokens: Sequence[Token]) -> list[Parsed]:
    """The parser has learnt from one sentence at a time."""
    words: list[Parsed] = []
    start = 0
    for stop, token in enumerate(tokens, 1):
        following = tokens[stop].text if stop < len(tokens) else ""
        ends = token.text in _SENTENCE_ENDS and following[:1].isalpha() and not following.islower()
        if not following or (ends and len(tokens[stop - 2].text) > 1):
            first = len(words)
            for word in parser.parse(tokens[start:stop]):
                parent, marker = (at + first * (at >= 0) for at in (word.parent, word.marker))
                link = word.link if parent >= 0 else ANY_RELATION
                words.append(word._replace(parent=parent, marker=marker, link=link))
            start = stop
    return words


def _sorted(tree: Tree | None, tokens: Sequence[Token], kept: Sequence[bool]) -> Sorted:
    lists: tuple[list[str], list[str], list[str]] = [], [], []
    left_out, unknown, lost = lists
    for place, (token, is_kept) in enumerate(zip(tokens, kept, strict=True), 1):
        if not is_kept:
            is_lost = _is_lost(token, place == len(tokens), is_shouted(tokens))
            (lost if is_lost else unknown if token.is_unknown else left_out).append(token.text)
    return Sorted(
        tree, [token for token, is_kept in zip(tokens, kept, strict=True) if is_kept], *lists
    )


def _is_lost(token: Token, is_last: bool, shouted: bool) -> bool:
    """Whether a word that is not kept would have changed the meaning: "vitamin C", "IT manager"."""
    word = token.text
    if word.isdigit() or fold(word) in _NEGATIONS:
        return True
    if len(word) == 1 and not token.is_unknown:
        return is_last or is_acronym(word)
    return bool(token.senses) and is_acronym(word) and not shouted
