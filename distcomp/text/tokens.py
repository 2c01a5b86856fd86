"""Cut typed text into words, each with what it may be."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from distcomp.core.links import PARTICLE
from distcomp.core.phrase import ANY_RELATION, COMPOUND, nominal_relation
from distcomp.core.spelling import plain_spelling
from distcomp.core.vocabulary import PREPOSITION, fold
from distcomp.grammar.tree import Branch, Tree
from distcomp.text.compounds import segment, split_compound
from distcomp.text.senses import Sense, Senses

_CLITIC = re.compile(r"(?<=\w)['’](s|re|ve|ll|d|m)\b", re.IGNORECASE)
_SYLLABLE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")
_NEGATED = re.compile(r"(\w+)n['’]t", re.IGNORECASE)
_MARKS, _CONJUNCTIONS = ".,;:!?\"'“”„«»()", ("und", "oder", "en", "of", "és")


class Token(NamedTuple):
    text: str
    senses: Sequence[Sense] = ()
    tree: Tree | None = None  # of a compound that was split
    note: str = ""
    is_content: bool = False
    is_settled: bool = False  # its key and its place in the tree are not in doubt
    is_silent: bool = False  # punctuation or a clitic, which only a parser has a use for

    @property
    def is_unknown(self) -> bool:
        return not (self.senses or self.is_silent or _is_letter(self.text) or self.text == "not")


def _is_letter(text: str) -> bool:
    return len(text) == 1 and not _SYLLABLE.match(text)


class Tokeniser:
    def __init__(self, senses: Senses, relations: Sequence[str]) -> None:
        self._senses, self._relations = senses, relations
        self.tokens = lru_cache(1 << 17)(lambda chunk: list(self._find(chunk)))

    def of(self, chunks: Sequence[str]) -> list[Token]:
        """Chunks that together are one word of the corpus become one token."""
        senses, tokens, at = self._senses, list[Token](), 0
        while at < len(chunks):
            first, size = chunks[at].lstrip(_MARKS + "="), 1
            for length in range(senses.spaced.get(senses.vocabulary.fold(first), 1), 1, -1):
                own = " ".join(chunks[at : at + length]).strip(_MARKS + "=")
                if size == 1 and at + length <= len(chunks) and senses.recorded(own):
                    size = length
            tokens += self.tokens(" ".join(chunks[at : at + size]))
            at += size
        return self._with_particles(tokens) if senses.vocabulary.language.particles else tokens

    def _with_particles(self, tokens: list[Token]) -> list[Token]:
        """A verb takes in a later particle, if the corpus has the two as one key."""
        is_prefix = self._senses.vocabulary.language.particles == "prefix"
        for at in reversed(range(1, len(tokens))):
            is_last = at + 1 == len(tokens) or tokens[at + 1].is_silent
            is_last = is_last or fold(tokens[at + 1].text) in _CONJUNCTIONS
            for verb in reversed(range(at)) if is_last or not is_prefix else ():
                if found := self._phrasal_verb(tokens[verb], tokens[at].text, is_prefix):
                    text = f"{tokens[verb].text} {tokens[at].text}"
                    joined = Token(text, [found], is_content=True, is_settled=True)
                    rest = [*tokens[:verb], joined, *tokens[verb + 1 : at], *tokens[at + 1 :]]
                    return self._with_particles(rest)
        return tokens

    def _phrasal_verb(self, verb: Token, particle: str, is_prefix: bool) -> Sense | None:
        senses = self._senses
        lemmas = [senses.vocabulary.plain(s.key) for s in verb.senses if s.pos == "v"]
        is_particle = not any(s.pos in ("n", "v") for s in senses.recorded(particle)[:1])
        keys = (
            particle + own if is_prefix else f"{own} {particle}" for own in lemmas * is_particle
        )
        found = [
            *senses.recorded(f"{verb.text} {particle}"),
            *(s for k in keys for s in senses.of_key(k)),
        ]
        return next((sense for sense in found if sense.pos == "v"), None)

    def _find(self, chunk: str) -> Iterator[Token]:
        """What stands between two spaces: a key such as C++, or words among punctuation."""
        senses, chunk = self._senses, plain_spelling(chunk)
        if not chunk:
            return
        if chunk.startswith("=") and (exact := senses.of_key(chunk[1:])):
            yield Token(exact[0].key, [exact[0].as_content()], is_content=True, is_settled=True)
        elif any(map(str.isalnum, chunk)) and (found := self._whole(chunk)):
            if senses.is_function_word(found[0]):
                yield Token(chunk, found)
            else:
                yield Token(chunk, [found[0].as_content(), *found[1:]], is_content=True)
        elif negated := _NEGATED.fullmatch(chunk):
            yield Token(negated[1], is_silent=True)
            yield Token("not")
        elif phrasal := self._phrasal(chunk):
            yield phrasal
        elif (pieces := _pieces(chunk)) != [chunk]:
            for piece in filter(None, pieces):
                if _CLITIC.fullmatch(f"x{piece}", 1) or not _letters(piece).strip():
                    yield Token(piece.replace("’", "'"), is_silent=True)
                else:
                    yield from self.tokens(piece)
        elif len(words := segment(chunk, senses)) > 1:
            yield from (token for word in words for token in self.tokens(word))
        elif found := senses.inflected(chunk):
            note = f"guessed that {chunk!r} is a form of {found[0].key!r}"
            yield Token(chunk, found, None, note, True)
        elif parts := split_compound(chunk, senses):
            note = f"split {chunk!r} into {' + '.join(part.key for part in parts)}"
            yield Token(chunk, parts[-1:], self._compound(parts), note, True, True)
        else:
            yield Token(chunk)

    def _whole(self, chunk: str) -> list[Sense]:
        """A tokeniser that cuts off clitics misses a few."""
        found = self._senses.recorded(chunk)
        if found and (mark := _NEGATED.fullmatch(chunk) or _CLITIC.search(chunk)):
            clitic = chunk[-3:] if mark.re is _NEGATED else mark[0]
            apart = self._senses.recorded(clitic.replace("’", "'"))
            return [] if apart and apart[0].frequency > found[0].frequency else found
        return found

    def _phrasal(self, chunk: str) -> Token | None:
        """Such as "spin-off", which is a verb or a noun as its first part is."""
        if len(parts := chunk.split("-")) != 2 or not all(map(str.isalpha, parts)):
            return None
        first, second = map(self._senses.recorded, parts)
        if any(s.pos == "v" for s in first) and second and second[0].pos == PREPOSITION:
            own = [s for s in first if s.key == first[0].key and s.is_content]
            tree = Branch(PARTICLE, second[0].key, first[0].key)
            return Token(chunk, own, tree, "", True, True) if own else None
        return None

    def _compound(self, parts: list[Sense]) -> Tree:
        def joined(tree: Tree, pair: tuple[Sense, Sense]) -> Tree:
            fitting = (COMPOUND, nominal_relation(pair[0].pos))
            relation = next((name for name in fitting if name in self._relations), ANY_RELATION)
            return Branch(relation, tree, pair[1].key)

        first: Tree = parts[0].key
        return reduce(joined, pairwise(parts), first)


def _pieces(chunk: str) -> list[str]:
    """The punctuation at its ends apart; or, if it has none there, cut at what it has inside."""
    if re.fullmatch(r"\w[#+]+", chunk := unicodedata.normalize("NFC", chunk)):  # C#
        return [chunk]
    if not (spaced := _letters(chunk)).strip():
        return ["", *chunk]
    start, stop = len(spaced) - len(spaced.lstrip()), len(spaced.rstrip())
    if stop - start < len(chunk):
        return [*chunk[:start], chunk[start:stop], *chunk[stop:]]
    if (clitic := _CLITIC.search(chunk)) and clitic.end() == len(chunk):
        return [chunk[: clitic.start()], clitic[0]]
    return [chunk[slice(*piece.span())] for piece in re.finditer(r"\S+| ", spaced)]


def _letters(chunk: str) -> str:
    """Anything else as a space. Not by \\w, which leaves out the vowel signs of many scripts."""
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in chunk)
