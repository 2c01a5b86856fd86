"""A word's senses, each with its share, collocates, substitutes and examples."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import Array, Matrix, descending, unit
from distcomp.core.errors import InputError, plural
from distcomp.core.phrase import SIDES
from distcomp.core.space import Space
from distcomp.index.uses import Line, Uses, lines, uses
from distcomp.query.answer import Answer
from distcomp.query.contents import RunContents
from distcomp.query.evidence.sense_clusters import cluster, fewest_uses, use_vectors
from distcomp.query.patterns import Patterns

SAMPLE, MOST_SENSES = 1_500, 30
_SHOWN, _COMMON = 8, 12_000
_CANDIDATES = 4  # lines read for each example
_OFTEN = 0.3  # of a substitute's occurrences are in the class
_CLASS_NAMES = dict(enumerate(("noun", "verb", "adjective", "adverb")))


class SenseCollocate(NamedTuple):
    relation: str
    role: str
    collocate: str
    count: int  # type: ignore[assignment]


class WordSense(NamedTuple):
    share: float
    count: int  # type: ignore[assignment]
    part_of_speech: str | None
    collocates: list[SenseCollocate]
    topic: list[str]
    substitutes: list[str]
    examples: list[Line]

    def as_json(self) -> dict[str, Any]:
        nested = {
            n: [each._asdict() for each in getattr(self, n)] for n in ("collocates", "examples")
        }
        return self._asdict() | nested


def word_senses(
    run: RunContents, word: str, k: int, count: int | None, space_name: str | None
) -> Answer[list[WordSense]]:
    if k < 0 or not 0 < (count or 1) <= MOST_SENSES or count == 0:
        raise InputError(f"k should be at least 0, and the number of senses 1 to {MOST_SENSES}.")
    patterns, space, index = Patterns(run), run.space(space_name), run.index
    hits = patterns.of_tree(key := patterns.key(word))
    if not (page := hits.page("random", 0, SAMPLE)):
        raise InputError(f"the index holds no occurrence of {key!r}.")
    found = uses(index, page, [key])
    found = without(found, [space.vocabulary.rows.get(key, -1)])
    vectors = use_vectors(space, index, found)
    labels, senses = _labels(vectors, found.classes, count), []
    for label, size in Counter(labels.tolist()).most_common():
        own = labels == label
        typical = vectors @ (vectors[own].mean(axis=0) - vectors.mean(axis=0) * (size < len(own)))
        merit = typical / (typical[own].std() + 1e-9) - found.ratings / 3
        best = np.flatnonzero(own)[np.argsort(-merit[own], kind="stable")][: _CANDIDATES * k]
        kind = Counter(found.classes[own].tolist()).most_common(1)[0][0]
        senses.append(
            WordSense(
                size / len(own),
                size,
                _CLASS_NAMES.get(kind),
                _collocates(run, found, own),
                _topic(space, found, own),
                _substitutes(space, key, kind, vectors[own].mean(axis=0)),
                _repeats_last(lines(index, [page[at] for at in best.tolist()]))[:k],
            )
        )
    notes = [f"took {word!r} for {key!r}"] * (word != key)
    notes += [f"clustered {len(page):,} of {plural(hits.total, 'occurrence')}"]
    return Answer(senses, notes, trees=[key])


def without(found: Uses, words: list[int]) -> Uses:
    kept = ~np.isin(found.near[1], words)
    arcs = found.arcs[:, ~np.isin(found.arcs[3], words)]
    return found._replace(near=found.near[:, kept], linked=found.linked[kept], arcs=arcs)


def _repeats_last(examples: list[Line]) -> list[Line]:
    """A sentence that has the word twice is two lines."""
    firsts = {line.sentence: line for line in reversed(examples)}
    return sorted(examples, key=lambda line: firsts[line.sentence] is not line)


def _labels(vectors: Matrix, classes: Array, count: int | None) -> Array:
    """Unless their number is given, a noun's senses are kept apart from a verb's."""
    if count:
        return cluster(vectors, count)
    least, sizes = fewest_uses(len(classes)), np.bincount(classes + 1)
    kinds = np.where(sizes[classes + 1] >= least, classes + 1, sizes.argmax())
    labels = np.zeros(len(classes), int)
    for kind in np.unique(kinds):
        labels[kinds == kind] = labels.max() + 1 + cluster(vectors[kinds == kind], None, least)
    return labels


def _telling(items: Array, own: Array, weights: Array) -> list[tuple[int, int]]:
    """The items that are frequent in these rows and not in the others, with their counts."""
    distinct, firsts, places = np.unique(items, True, True)
    inside, every = np.bincount(places, own, len(distinct)), np.bincount(places)
    scores = np.log1p(inside) * (inside / (every + 1)) * weights[firsts] * (inside > 0)
    best = (at for at in islice(descending(scores), _SHOWN) if scores[at] > 0)
    return [(int(distinct[at]), int(inside[at])) for at in best]


def _collocates(run: RunContents, found: Uses, own: Array) -> list[SenseCollocate]:
    owners, _, roles, partners = found.arcs
    best = _telling(roles << 32 | partners, own[owners], run.index.vocabulary.rarities[partners])
    name_of, keys = run.index.name_of, run.index.vocabulary.keys
    found_once: dict[tuple[str, str], SenseCollocate] = {}
    for item, count in best:
        name, key = name_of(item >> 33), keys[item & 0xFFFFFFFF]
        found_once.setdefault((name, key), SenseCollocate(name, SIDES[item >> 32 & 1], key, count))
    return list(found_once.values())


def _topic(space: Space, found: Uses, own: Array) -> list[str]:
    owners, words, classes = found.near[:3]
    weights = space.vocabulary.rarities[words] * ((classes >= 0) | (found.classes < 0).all())
    return [space.vocabulary.keys[word] for word, _ in _telling(words, own[owners], weights)]


def _substitutes(space: Space, key: str, kind: int, centre: Array) -> list[str]:
    """Words of its class that are like it, and like what stands around this sense."""
    vocabulary, pos = space.vocabulary, CLASSES[kind] if kind >= 0 else None
    keys = vocabulary.keys[:_COMMON]
    if space.has_slots and pos:
        units, counts = space.slots.units[: len(keys), kind], np.array(vocabulary.counts)
        is_often = space.slots.counts[units] >= _OFTEN * counts[: len(keys)]
        keys = [keys[row] for row in np.flatnonzero((units >= 0) & is_often)]
    elif pos and vocabulary.parts_of_speech:
        keys = [
            each
            for each, usual in zip(keys, vocabulary.parts_of_speech, strict=False)
            if usual == pos
        ]
    keys = [each for each in keys if not vocabulary.plain(each).startswith(vocabulary.plain(key))]
    vectors = unit(space.lookup(keys, [pos] * len(keys)))
    around, expected = np.split(centre[None], [space.dimensions], axis=1)
    scores = vectors @ unit(around)[0]
    if expected.size:
        scores = 0.5 * scores + vectors[:, : expected.shape[1]] @ unit(expected)[0]
    if key in vocabulary.rows:
        scores += vectors @ unit(space.lookup([key], [pos]))[0]
    return [vocabulary.untagged(keys[at]) for at in islice(descending(scores), _SHOWN)]
