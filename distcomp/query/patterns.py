"""Turn a typed text into what the index looks for, choosing the reading that the corpus has."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.links import INVERSES, LINKS, USUAL
from distcomp.core.phrase import ANY_RELATION, COMPOUND
from distcomp.core.vocabulary import KeyStyle
from distcomp.grammar.tree import Branch, Tree, bracketed, flattened
from distcomp.index.matching import GAP, Adjacent, ArcPattern, Hits
from distcomp.query.contents import RunContents
from distcomp.text.texts import Text, check_length, is_conllu, words_of

_GAPS, _MOST_WORDS = ("*", "_", "…", "..."), 12
_PIECES = re.compile(r"([^\s()\[\]]+)")
_CLITIC = re.compile(r"(\w+?)(n['’]t|['’](?:s|re|ve|ll|d|m))", re.IGNORECASE)


class Found(NamedTuple):
    hits: Hits
    tree: Tree | None  # None for words in a row
    notes: list[str]


class Patterns:
    def __init__(self, run: RunContents, parser: str | None = None) -> None:
        self.index, self._space = run.index, run.space()
        self._reader = run.reader(self._space.name, parser)
        own = run.record.settings["vocabulary"]
        self._style = KeyStyle(
            own["key"], own["lowercase"], self._space.vocabulary.language.dotless
        )

    def key(self, word: str) -> str:
        """Of one word, which need not have a vector."""
        if not isinstance(word, str):
            raise InputError(f"{excerpt(words_of(word))} should be one word.")
        check_length(word)
        if (keys := self._keys(word.strip())) and keys[0] not in self._space.vocabulary.rows:
            if keys == [GAP]:
                raise InputError(f"{excerpt(word)} holds no word. Type one.")
            return keys[0]
        if not isinstance(tree := self._reader.read(word).tree, str):
            if len(word.split()) == 1:  # a compound that the corpus lacks
                raise self._space.vocabulary.unknown(word)
            raise InputError(f"{excerpt(word)} should be one word.")
        return tree

    def relation(self, name: str) -> str:
        """Check the name of a relation, a kind of arc or a preposition, and give its usual one."""
        names = self.index.names
        known = [*self.index.relations, *(link for link in LINKS if link in names)]
        if match := next((each for each in known if each.lower() == name.lower()), None):
            return names.usual(match)
        if name != ANY_RELATION and not (self._is_marker(name) and name in names):
            raise InputError(f"unknown relation {name!r}. {suggest(name, known)} Or a preposition.")
        return name

    def of_tree(self, tree: Tree) -> Hits:
        """Find all the arcs of a tree's relations, as a sketch or a concordance counts them."""
        flat = flattened(self._closed(tree), self._space.links)
        arcs = list(map(self._space.links.upright, flat.arcs))
        if any(flat.words[dependent] == flat.words[head] == GAP for _, dependent, head in arcs):
            raise InputError("two gaps cannot be joined. Give a word for one of them.")
        return Hits(self.index, ArcPattern(flat.words, arcs))

    def observed(self, tree: Tree) -> Hits:
        """Find the occurrences that make an observed vector.

        For two words these are the phrases, as training counts them. Where there are none, as
        for "New York", and for a longer tree, all the arcs serve.
        """
        hits = self.of_tree(tree)
        is_pair = isinstance(tree, Branch) and not tree.is_nested and tree.relation not in INVERSES
        if is_pair and isinstance(hits.pattern, ArcPattern):
            return Hits(self.index, hits.pattern._replace(phrases_only=True)) or hits
        return hits

    def find(self, text: Text, relation: str | None = None) -> Found:
        relation = self.relation(relation) if relation else None
        if tree := self._exact(text):
            return Found(self.of_tree(tree), tree, [])
        words: list[str] = []
        typed = words_of(text)
        if isinstance(text, str) and not is_conllu(text):
            check_length(text)
            if not re.search(r"[(\[].*[)\]]", text):
                words = text.split()
        if len(words) > _MOST_WORDS:
            raise InputError(
                f"{excerpt(typed)} has {len(words)} words; the limit is {_MOST_WORDS}."
            )
        if len(words) > 1 and self.index.count(self._style.normalise(" ".join(words))):
            words = [" ".join(words)]
        if len(words) == 1 and relation:
            words.append(GAP)
        if words and all(word in _GAPS for word in words):
            raise InputError(f"{excerpt(typed)} holds no word. Type one, or a phrase.")
        if len(words) == 1 and self._keys(words[0]):
            key = self.key(words[0])
            return Found(self.of_tree(key), key, [f"took {text!r} for {key!r}"] * (key != words[0]))
        readings = [*dict.fromkeys(self._readings(text, words, relation))]
        found = [Found(self.of_tree(tree), tree, []) for tree in readings]
        seen, row = [each for each in found if each.hits], None
        # An arc of a function word is mostly a fault of the parse: "the war", "a lot of".
        is_grammatical = any(map(self._is_marker, words)) or any(map(_CLITIC.fullmatch, words))
        if relation in (None, ANY_RELATION) and (
            not seen or (is_grammatical and not set(words) & {*_GAPS})
        ):
            row = self._in_a_row(text, words)
        if row and all(row.outnumbers(each.hits) for each in seen):
            others = [f"{self._shown(each)} {each.hits.total:,}" for each in seen]
            notes = [f"other readings: {', '.join(others)}"] * bool(others)
            return Found(row, None, ["looked for the words side by side", *notes])
        if seen:
            # The reader has seen no gap, and otherwise knows best.
            is_first = found[0] is seen[0] and not set(words) & {*_GAPS}
            chosen = seen[0] if is_first else max(seen, key=lambda each: each.hits.total)
            others = [f"{self._shown(e)} {e.hits.total:,}" for e in seen if e is not chosen]
            notes = [
                f"read as {self._shown(chosen)}",
                *[f"other readings: {', '.join(others)}"] * bool(others),
            ]
            return chosen._replace(notes=notes)
        if not found:
            tree = self._reader.read(text).tree  # which says what is wrong
            found = [Found(self.of_tree(tree), tree, [])]
        return found[0]._replace(notes=[f"read as {self._shown(found[0])}"])

    def _closed(self, tree: Tree) -> Tree:
        """A compound that is written as one word is looked for as that word."""
        if isinstance(tree, str) or tree.relation != COMPOUND or tree.is_nested:
            return tree
        row = self._space.observed.row_of(tree.phrase)
        return tree if row < 0 else self._space.phrase_text(row)

    def _shown(self, found: Found) -> str:
        return bracketed(found.tree or "", self._space.links)

    def _exact(self, text: Text) -> Tree | None:
        """A tree whose words are all keys or gaps."""

        def own(part: Text, depth: int) -> Tree | None:
            if isinstance(part, str):
                return part if part == GAP or self.index.count(part) else None
            if not (isinstance(part, tuple | list) and len(part) == 3 and depth < _MOST_WORDS):
                return None
            name, dependent, head = part[0], own(part[1], depth + 1), own(part[2], depth + 1)
            if isinstance(name, str) and name in self.index.names and dependent and head:
                return Branch(name, dependent, head)
            return None

        if isinstance(text, str):
            return text[1:] if text[:1] == "=" and self.index.count(text[1:]) else None
        return own(text, 0)

    def _keys(self, word: str) -> list[str]:
        if word in _GAPS:
            return [GAP]
        if word[:1] == "=" and self.index.count(word[1:]):
            return [word[1:]]
        if known := self._reader.keys_for(word):
            return known
        plain = self._style.normalise(word)
        rare = [f"{plain}-{pos}" for pos in "nvjrx"] if self._style.tagged else [plain]
        if found := [key for key in rare if self.index.count(key)]:
            return found
        return next(filter(None, (each.keys_of(word) for each in self.index.segments)), [])

    def _is_marker(self, word: str) -> bool:
        return any(map(self._reader.is_function_word, self._reader.keys_for(word)))

    def _readings(self, text: Text, words: Sequence[str], relation: str | None) -> Iterator[Tree]:
        links = self._space.links
        with suppress(InputError):
            tree = self._read(text, relation if relation in self.index.relations else None)
            if relation in (None, tree.relation) if isinstance(tree, Branch) else not words:
                yield tree
        likely = map(self.index.names.usual, [*self.index.relations, *USUAL, "adverb-modifier"])
        names = [relation] if relation else list(dict.fromkeys(likely))
        if len(words) == 3 and self._is_marker(words[1]):
            marker = self._style.normalise(words[1])
            names, words = [marker] if relation is None else names, words[::2]
        if len(words) == 2:
            for name, first, second in product(names, *map(self._keys, words)):
                sides = links[name].in_typed_order(first, second)
                yield Branch(name, *sides)
                if relation or name in self._reader.other_orders:
                    yield Branch(name, *sides[::-1])

    def _read(self, text: Text, relation: str | None) -> Tree:
        """A gap, or a word with no vector, is read as a noun would be."""
        if not isinstance(text, str) or is_conllu(text):
            return self._reader.read(text, relation).tree
        pieces, vocabulary = _PIECES.split(text), self._space.vocabulary
        typed = {key for word in pieces[1::2] for key in self._reader.keys_for(word)}
        tagged = zip(vocabulary.keys, vocabulary.parts_of_speech or (), strict=False)
        nouns = (key for key, pos in tagged if pos == "n" and key not in typed and key.isalpha())
        meant = {}
        for place in range(1, len(pieces), 2):
            keys = [] if pieces[place + 1][:1] == "(" else self._keys(pieces[place])
            if keys and keys[0] not in vocabulary.rows and (noun := next(nouns, None)):
                meant[noun], pieces[place] = keys[0], f"={noun}"

        def restored(tree: Tree) -> Tree:
            if isinstance(tree, str):
                return meant.get(tree, tree)
            return Branch(tree.relation, restored(tree.dependent), restored(tree.head))

        return restored(self._reader.read("".join(pieces), relation).tree)

    def _in_a_row(self, text: Text, words: Sequence[str]) -> Hits | None:
        if not words:
            return None
        pieces = [piece for word in words for piece in self._pieces(word)]
        choices = [[] if not piece or piece in _GAPS else self._keys(piece) for piece in pieces]
        if len(pieces) > _MOST_WORDS * 2 or not any(choices):
            return None
        is_known = all(own or not p or p in _GAPS for own, p in zip(choices, pieces, strict=True))
        return Hits(self.index, Adjacent(choices)) if is_known else None

    def _pieces(self, word: str) -> list[str]:
        """Punctuation is not indexed, so a hyphen stands for any token."""
        if (cut := _CLITIC.fullmatch(word)) and all(map(self._keys, cut.groups())):
            return list(cut.groups())
        if self._keys(word):
            return [word]
        parts = re.split(r"([-/])", word.strip('.,;:!?"“”'))
        return ["" if place % 2 else part for place, part in enumerate(parts)]
