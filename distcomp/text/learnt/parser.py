"""The parser that a run has learnt from its own corpus."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, offsets
from distcomp.core.links import OBLIQUE, WH_ADVERB
from distcomp.core.phrase import ANY_RELATION
from distcomp.core.space import Space
from distcomp.core.vocabulary import fold
from distcomp.files.shipped import shipped_data
from distcomp.grammar.token_classes import (
    ADVERB,
    FUNCTION,
    OTHER,
    POSTPOSITION,
    PREPOSITION,
    PRONOUN,
)
from distcomp.native.compiled import kernels_for
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.text.forms import Lemma, key_for
from distcomp.text.learnt.constraints import constrain
from distcomp.text.learnt.features import HEAD_BITS
from distcomp.text.learnt.profiles import ALLOWED, MEANINGFUL, Profiler
from distcomp.text.parsing import Parsed
from distcomp.text.tokens import Token

WEIGHTS = "weights.safetensors.zst"
KERNELS = "distcomp.text.learnt.kernels"
_FEW_TOKENS = 8  # so many in a process are not worth loading numba for
_AGENTIVE = shipped_data("grammar/arc_words")["agentive"]["lemmas"]
_SELDOM = 0.1  # a word with a smaller share of uses as a function word is never taken for one
_MOST_REMEMBERED = 1 << 17
_SENTENCES_IN_BLOCK = 2_000


class LearntParser:
    """An averaged perceptron, which tags and parses in one pass. `kernels` has the search."""

    def __init__(self, learnt: Artefact, space: Space) -> None:
        self._learnt, self._space, self._vocabulary = learnt, space, space.vocabulary
        self._links = [*learnt.info["links"], ANY_RELATION]  # the last is that of -1
        self._closed = learnt.info["closed"]
        self._profiles: dict[str, Array] = {}
        self._choices: dict[tuple[str, int], tuple[Sequence[Lemma], Sequence[str | None]]] = {}

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return read_arrays(self._learnt / WEIGHTS)

    @cached_property
    def _model(self) -> tuple[Array, Array, Array, Array]:
        """The stored arrays. The head of a relation of phrases is held to the relation's class."""
        arrays, any_class = self._arrays, (1 << HEAD_BITS) - 1
        sizes = arrays["sizes"].copy()
        fitting = sizes[2:]
        for number, name in enumerate(self._learnt.info["links"]):
            head = self._space.classes_in(name)[1] if name in self._space.relations else None
            heads = 1 << CLASSES.index(head) if head else any_class
            fitting[number] = fitting[number] & any_class | heads << HEAD_BITS
        return arrays["weights"], arrays["pairs"], arrays["templates"], sizes

    def parse(self, sentences: Sequence[Sequence[Token]]) -> Iterator[list[Parsed]]:
        """A sentence of one word needs no search, so a query of one word loads no weights."""
        sentences = [list(filter(self._is_read, tokens)) for tokens in sentences]
        parses = self._search([tokens for tokens in sentences if len(tokens) > 1])
        for tokens in sentences:
            yield next(parses) if len(tokens) > 1 else list(map(self._alone, tokens))

    def _is_read(self, token: Token) -> bool:
        """A mark that the corpus never had would only mislead the parser."""
        return not token.is_silent or fold(token.text) in self._closed

    def _alone(self, token: Token) -> Parsed:
        word_class = FUNCTION if token.is_silent else OTHER
        return Parsed(token, word_class, token.lemmas[0].key if token.lemmas else None)

    def _search(self, sentences: Sequence[Sequence[Token]]) -> Iterator[list[Parsed]]:
        """The kernel frees the interpreter, so it searches a list's later blocks meanwhile."""
        if len(sentences) <= _SENTENCES_IN_BLOCK:
            profiles, starts = self._profiled(sentences)
            yield from self._parses(sentences, profiles, self._table(profiles, starts))
            return
        with ThreadPoolExecutor(1) as searcher:
            searches = []
            for first in range(0, len(sentences), _SENTENCES_IN_BLOCK):
                block = sentences[first : first + _SENTENCES_IN_BLOCK]
                profiles, starts = self._profiled(block)
                searches.append((block, profiles, searcher.submit(self._table, profiles, starts)))
            for block, profiles, search in searches:
                yield from self._parses(block, profiles, search.result())

    def _profiled(self, sentences: Sequence[Sequence[Token]]) -> tuple[Array, Array]:
        """Give a row for each token, and where each sentence's rows start."""
        profiles = np.array([self._profile(token) for tokens in sentences for token in tokens])
        return profiles, offsets(np.array([*map(len, sentences)]))

    def _parses(
        self, sentences: Sequence[Sequence[Token]], profiles: Array, table: list[list[int]]
    ) -> Iterator[list[Parsed]]:
        """Read the result of a search. A sentence that breaks a constraint is searched again."""
        start = 0
        for tokens in sentences:
            span = slice(start, start + len(tokens))
            classes, parents, links = table[0][span], table[1][span], table[2][span]
            if constrain(tokens, classes, profiles[span]):
                alone = offsets(np.array([len(tokens)]))
                classes, parents, links = self._table(profiles[span], alone)
            yield self._parsed(tokens, classes, parents, links)
            start = span.stop

    def _table(self, profiles: Array, starts: Array) -> list[list[int]]:
        """Give a row of the tokens' classes, one of their parents, and one of their links."""
        with kernels_for(KERNELS, len(profiles), _FEW_TOKENS) as kernels:
            table: list[list[int]] = kernels.parse(profiles, starts, self._model).tolist()
        return table

    def _parsed(
        self, tokens: Sequence[Token], classes: list[int], parents: list[int], links: list[int]
    ) -> list[Parsed]:
        choices = list(map(self._keys, tokens, classes))
        keys = [choice[0] for choice in choices]
        for place, choice in enumerate(choices):
            if len(choice) > 1:
                keys[place] = self._in_company(place, choice, keys, parents)
        names = [self._links[link] for link in links]
        markers = _markers(tokens, classes, parents, names)
        return list(map(Parsed, tokens, classes, keys, parents, names, markers))

    def _is_seen(self, dependent: str | None, head: str | None) -> bool:
        if not (dependent and head):
            return False
        first = (self._vocabulary.rows[dependent] << 28 | self._vocabulary.rows[head]) << 7
        return bool(np.diff(np.searchsorted(self._model[1], [first, first + 128]))[0])

    def _keys(self, token: Token, kind: int) -> Sequence[str | None]:
        """The keys that a token may have in a class, the likeliest first."""
        if token.is_settled:
            return [token.lemmas[0].key if token.lemmas else None]
        lemmas, keys = self._choices.get((token.text, kind), (None, ()))
        if lemmas is token.lemmas:  # a clitic is spelt as another token may be
            return keys
        keys = [key_for(token.text, token.lemmas, kind, self._vocabulary)]
        if kind < OTHER:
            keys = [lemma.key for lemma in token.lemmas if lemma.pos == CLASSES[kind]] or keys
        if len(self._choices) > _MOST_REMEMBERED:
            self._choices.clear()
        self._choices[token.text, kind] = token.lemmas, keys
        return keys

    def _in_company(
        self, place: int, choice: Sequence[str | None], keys: list[str | None], parents: list[int]
    ) -> str | None:
        """Of two lemmas in one class, as `giants` and `giant`, the one that was seen there."""
        for key in choice:
            tried = [*keys[:place], key, *keys[place + 1 :]]
            for dependent, head in enumerate(parents):
                is_own = place in (dependent, head) and head >= 0
                if is_own and self._is_seen(tried[dependent], tried[head]):
                    return key
        return keys[place]

    def _profile(self, token: Token) -> Array:
        """The numbers that describe a token to the search, with the classes that it may have."""
        if not token.is_settled and token.text in self._profiles:
            return self._profiles[token.text]
        profiler = Profiler(self._vocabulary, self._arrays["mixes"], self._closed)
        profile = np.array(profiler.of(token.text, token.lemmas))
        if token.is_settled:
            parts_of_speech = {lemma.pos for lemma in token.lemmas} or {"n"}
            allowed = sum(1 << n for n, pos in enumerate(CLASSES) if pos in parts_of_speech)
            profile[ALLOWED] = allowed or MEANINGFUL
            return profile
        if token.is_silent:
            profile[ALLOWED] = profile[ALLOWED] & ~MEANINGFUL or 1 << FUNCTION
        elif token.operator == WH_ADVERB:
            profile[ALLOWED] = profile[ALLOWED] & 1 << ADVERB | 1 << FUNCTION
        elif fold(token.text) not in self._closed:
            if token.is_content or (token.is_letter and token.text.isupper()):
                profile[ALLOWED] = profile[ALLOWED] & MEANINGFUL or MEANINGFUL
        elif token.is_content and _function_share(token) < _SELDOM:
            # The shares miss a pronoun whose lemma has no vector, as "I" for "me".
            possible = MEANINGFUL | 1 << PREPOSITION
            if not token.text.isupper():
                possible |= 1 << PRONOUN
            profile[ALLOWED] = profile[ALLOWED] & possible or MEANINGFUL
        if len(self._profiles) > _MOST_REMEMBERED:
            self._profiles.clear()
        self._profiles[token.text] = profile
        return profile


def _function_share(token: Token) -> float:
    return sum(lemma.share for lemma in token.lemmas if not lemma.is_content)


def _markers(
    tokens: Sequence[Token], classes: list[int], parents: list[int], links: list[str]
) -> list[int]:
    """A preposition marks the largest phrase that begins after it, and so for a postposition."""
    markers = [-1] * len(classes)
    for place, kind in enumerate(classes):
        if kind in (PREPOSITION, POSTPOSITION):
            step = 1 if kind == PREPOSITION else -1
            onwards = range(place, len(classes) if step > 0 else -1, step)
            if (word := next((at for at in onwards if classes[at] <= OTHER), -1)) < 0:
                continue
            ends = (
                (OBLIQUE, "SV", "subject") if fold(tokens[place].text) in _AGENTIVE else (OBLIQUE,)
            )
            while (
                links[word] not in ends and parents[word] >= 0 and (parents[word] - word) * step > 0
            ):
                word = parents[word]
            markers[word] = place if markers[word] < 0 or step > 0 else markers[word]
    return markers
