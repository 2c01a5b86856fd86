"""Substitutes for a word of a phrase, and the plausibility of phrases."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from distcomp.composition.context.substituting import most_alike
from distcomp.composition.context.uses import substitute_scores, unit_of
from distcomp.composition.plausibility import arcs_of, plausibility
from distcomp.core.arrays import descending
from distcomp.core.errors import InputError, excerpt
from distcomp.core.links import OPERATORS
from distcomp.core.space import Space
from distcomp.grammar.tree import Tree, branches, typed_words
from distcomp.query.answer import Answer, Value
from distcomp.query.contents import RunContents
from distcomp.query.meaning.embedder import Embedder
from distcomp.query.meaning.search import texts_of
from distcomp.text.texts import Text, words_of

_CANDIDATES_SHOWN = 3  # times as many as are averaged, since a list may go further down


class Substitute(NamedTuple):
    key: str
    score: float


class Plausible(NamedTuple):
    text: str
    score: float
    count: int  # type: ignore[assignment]


def _embedder(
    run: RunContents, space: str | None, relation: str | None, parser: str | None
) -> Embedder:
    """In the recommended space, or else in any that knows slots."""
    names = [space] if space else [run.stored(None).name, *reversed(run.record.spaces)]
    if slotted := next((name for name in names if run.stored(name).expectations), None):
        return Embedder(run, "add", slotted, relation, parser=parser)
    spaces = ",".join([*run.record.spaces, "slots"])
    remedy = f"Add it with `distcomp run -o {run.folder.shown} --set spaces={spaces}`"
    remedy = f"{'Bundle a run that has it' if run.bundle else remedy}, or use `distcomp run best`"
    if own := [name for name in run.record.spaces if run.stored(name).expectations]:
        remedy = f"Use --space {own[0]}"
    raise InputError(
        f"this needs the space slots or joint, and {space or run.folder.shown} has no slots.\n"
        f"{remedy}."
    )


def _answer(run: RunContents, embedder: Embedder, value: Value, *texts: Text) -> Answer[Value]:
    """With a warning for each pair of words that no arc joins."""
    space, found = embedder.space, embedder.answer(value, *texts)
    phrases = (
        space.links.upright(b.phrase) for text in texts for b in branches(embedder.tree(text))
    )
    unused = [
        f"no arc joins {dependent!r} to {head!r}, so neither tells of the other"
        for relation, dependent, head in phrases
        if space.arc_in(relation) < 0
    ]
    if not run.finished("arc-counts").info["distinct"]:
        unused = ["the corpus had no parse, so this run knows nothing of slots"]
    return replace(found, notes=[*found.notes, *unused], warnings=[*found.warnings, *unused])


def substitutes(
    run: RunContents,
    text: Text,
    word: str,
    k: int,
    space_name: str | None,
    relation: str | None,
    parser: str | None,
) -> Answer[list[Substitute]]:
    if k < 1:
        raise InputError(f"k is {k}, but should be at least 1.")
    embedder = _embedder(run, space_name, relation, parser)
    space, weights, use = embedder.space, run.context_weights, embedder.use(text, word)
    own_words = typed_words(embedder.known_part(text), space.links)
    if use.key not in space.vocabulary.rows:
        raise space.vocabulary.unknown(word)
    if (target := unit_of(space, weights, use)) < 0:
        raise InputError(f"the corpus has {use.key!r} as no noun, verb, adjective or adverb.")
    count = max(_CANDIDATES_SHOWN * weights.candidates, 2 * k)
    alike = most_alike(space, np.array([target]), count + len(own_words), weights.pool)[target]
    keys = [space.vocabulary.keys[row] for row in space.slots.words[alike].tolist()]
    keys = [key for key in keys if key not in own_words][:count]
    scores, plain = substitute_scores(space, weights, use, keys), space.vocabulary.untagged
    best = [Substitute(plain(keys[n]), float(scores[n])) for n in islice(descending(scores), k)]
    return _answer(run, embedder, best, text)


def plausible(
    run: RunContents,
    given: Sequence[Text | Iterable[Text]],
    space_name: str | None,
    relation: str | None,
    parser: str | None,
) -> Answer[list[Plausible]]:
    embedder = _embedder(run, space_name, relation, parser)
    space, found = embedder.space, []
    texts: list[Text] = []
    for each in given:
        texts += [each] if embedder.reader.is_one(each) else texts_of(each)
    for text, tree in zip(map(words_of, texts), map(embedder.tree, texts), strict=True):
        scores = plausibility(space, arcs_of(space, tree))
        if np.isnan(scores).all():
            raise InputError(
                f"{excerpt(text)} holds no two words in a relation, such as a verb and its object."
            )
        found.append(Plausible(text, float(np.nanmean(scores)), _count(space, tree)))
    return _answer(run, embedder, found, *texts)


def _count(space: Space, tree: Tree) -> int:
    """Of its rarest arc."""

    def of(relation: str, *words: str) -> int:
        dependent, head = space.vocabulary.rows_of(words).tolist()
        if (role := 2 * space.arc_in(relation)) < 0 or not space.arc_counts:
            return 0
        partners, counts = space.arc_counts.partners(dependent, role)
        return int(counts[partners == head].sum())

    phrases = (branch.phrase for branch in branches(tree) if branch.relation not in OPERATORS)
    return min(of(*space.links.upright(phrase)) for phrase in phrases)
