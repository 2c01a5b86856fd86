"""A run's stored parser."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array
from distcomp.core.links import OBLIQUE
from distcomp.core.vocabulary import Vocabulary, fold
from distcomp.files.shipped import shipped_data
from distcomp.grammar.token_classes import AUXILIARY, OTHER, POSTPOSITION, PREPOSITION
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.text.assembly import Parsed
from distcomp.text.parser.profiles import ALLOWED, MEANINGFUL, Profiler, key_for
from distcomp.text.tokens import Token

WEIGHTS = "weights.safetensors.zst"
_VERB, _WORDS = CLASSES.index("v"), shipped_data("grammar/arc_words")
_COPULAS, _AGENTIVE = _WORDS["copula"]["lemmas"], _WORDS["agentive"]["lemmas"]
_MISTAGGED = 0.02  # of an auxiliary's uses, as a main verb
_ADJECTIVE, _MOST_TRIES, _MOST_REMEMBERED = CLASSES.index("j"), 3, 1 << 17


class LearntParser:
    def __init__(self, learnt: Artefact, vocabulary: Vocabulary) -> None:
        self._learnt, self._vocabulary = learnt, vocabulary
        self._links, self._closed = learnt.info["links"], learnt.info["closed"]
        self._profiles: dict[tuple[str, bool], list[int]] = {}

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return read_arrays(self._learnt / WEIGHTS)

    @cached_property
    def _model(self) -> tuple[Array, Array, Array, Array]:
        weights, pairs, templates, sizes = (
            self._arrays[name] for name in ("weights", "pairs", "templates", "sizes")
        )
        return weights, pairs, templates, sizes

    def parse(self, tokens: Sequence[Token]) -> list[Parsed]:
        from distcomp.text.parser.kernels import parse

        tokens = [
            t for t in tokens if t.text[0].isalnum() or t.senses or fold(t.text) in self._closed
        ]
        if not tokens:
            return []
        words = np.array([*map(self._profile, tokens)])
        classes, parents, links = parse(words, self._model).tolist()
        if (at := _idle_auxiliary(tokens, classes)) is not None and words[at, ALLOWED] & MEANINGFUL:
            is_verb = sum(s.share for s in tokens[at].senses if s.pos == "v") > _MISTAGGED
            words[at, ALLOWED] &= MEANINGFUL if is_verb else MEANINGFUL & ~(1 << _VERB)
            words[at, ALLOWED] = words[at, ALLOWED] or 1 << CLASSES.index("n")
            classes, parents, links = parse(words, self._model).tolist()
        for at in self._hidden_verbs(tokens, words, classes, parents, links):
            (tried := words.copy())[at, ALLOWED] = 1 << _VERB
            found = parse(tried, self._model).tolist()
            own = {self._links[n] for parent, n in zip(*found[1:], strict=True) if parent == at}
            if own >= {"SV", "VO"}:
                classes, parents, links = found
                break
        keys = list(map(self._key, tokens, classes))
        for place, token in enumerate(tokens):
            if len(token.senses) > 1 and classes[place] < OTHER and not token.is_settled:
                keys[place] = self._in_company(place, token, classes[place], keys, parents)
        names = [self._links[link] for link in links]
        markers = _markers(tokens, classes, parents, names)
        return [
            Parsed(token, kind <= OTHER, key, parent, name, marker)
            for token, kind, key, parent, name, marker in zip(
                tokens, classes, keys, parents, names, markers, strict=True
            )
        ]

    def _hidden_verbs(
        self,
        tokens: Sequence[Token],
        words: Array,
        classes: list[int],
        parents: list[int],
        links: list[int],
    ) -> list[int]:
        """Unseen compounds around an adjective may hide a rare verb: "hot water lap outer wall"."""
        if _VERB in classes or _ADJECTIVE not in classes[2:-1]:
            return []
        keys = list(map(self._key, tokens, classes))
        unseen = [
            range(at, head)
            for at, head in enumerate(parents)
            if self._links[links[at]] == "NN" and not self._is_seen(keys[at], keys[head])
        ]
        inner = {at for span in unseen for at in span[1:] if classes[at] == _ADJECTIVE}
        near = sorted({at - step for at in inner for step in (0, 1)})
        return [at for at in near if words[at, ALLOWED] >> _VERB & 1][:_MOST_TRIES]

    def _is_seen(self, dependent: str | None, head: str | None) -> bool:
        if not (dependent and head):
            return False
        first = (self._vocabulary.rows[dependent] << 28 | self._vocabulary.rows[head]) << 7
        return bool(np.diff(np.searchsorted(self._model[1], [first, first + 128]))[0])

    def _key(self, token: Token, kind: int) -> str | None:
        if token.is_settled:
            return token.senses[0].key
        return key_for(token.text, token.senses, kind, self._vocabulary)

    def _in_company(
        self, place: int, token: Token, kind: int, keys: list[str | None], parents: list[int]
    ) -> str | None:
        """Of two lemmas in one class, as `giants` and `giant`, the one that was seen there."""
        own = [sense.key for sense in token.senses if sense.pos == CLASSES[kind]]
        for key in own if len(own) > 1 else ():
            tried = [*keys[:place], key, *keys[place + 1 :]]
            for dependent, head in enumerate(parents):
                is_own = place in (dependent, head) and head >= 0
                if is_own and self._is_seen(tried[dependent], tried[head]):
                    return key
        return keys[place]

    def _profile(self, token: Token) -> list[int]:
        if (known := self._profiles.get((token.text, token.is_settled))) and not token.is_settled:
            return known
        found = Profiler(self._vocabulary, self._arrays["mixes"], self._closed).of(
            token.text, token.senses
        )
        classes = {CLASSES.find(sense.pos or "?") for sense in token.senses}
        if token.is_settled:
            found[ALLOWED] = MEANINGFUL if -1 in classes else sum(1 << kind for kind in classes)
        elif (token.is_unknown or token.is_content) and fold(token.text) not in self._closed:
            found[ALLOWED] &= MEANINGFUL
        if len(self._profiles) > _MOST_REMEMBERED:
            self._profiles.clear()
        self._profiles[token.text, token.is_settled] = found
        return found


def _idle_auxiliary(tokens: Sequence[Token], classes: list[int]) -> int | None:
    """One that has no verb to help is something else: "can opener", "have an effect"."""
    if AUXILIARY not in classes or _VERB in classes:
        return None
    places = [at for at, kind in enumerate(classes) if kind == AUXILIARY]
    lemmas = {s.key.rsplit("-", 1)[0] for at in places for s in tokens[at].senses}
    return places[-1] if lemmas.isdisjoint(_COPULAS) and places[-1] + 1 < len(tokens) else None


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
