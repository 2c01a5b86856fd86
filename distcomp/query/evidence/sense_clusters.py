"""Divide the vectors of a word's uses into senses."""

import numpy as np

from distcomp.composition.context.uses import UseVectors
from distcomp.composition.weights import ContextWeights
from distcomp.core.arrays import Array, Matrix, sum_by, unit
from distcomp.core.evidence_settings import SenseSettings


def sense_labels(
    parts: UseVectors,
    classes: Array,
    count: int | None,
    usual: Array,
    weights: ContextWeights,
    settings: SenseSettings,
) -> Array:
    """Number each use by its sense: `count` of them, or as many as differ.

    Each word class is divided apart from the others. One that gets no sense joins the commonest.
    `usual` is the direction of the words around any word of the corpus.
    """
    fewest = max(settings.fewest_uses, round(settings.smallest_share * len(classes)))
    kinds, sizes = np.unique(classes, return_counts=True)
    commonest = np.argsort(-sizes, kind="stable")[:count]
    is_common = sizes >= max(fewest, settings.smallest_class * len(classes))
    kept = commonest[: max(1, is_common.sum())]
    kinds = kinds[kept]
    classes = np.where(np.isin(classes, kinds), classes, kinds[0])
    counts = _shared_out(count, sizes[kept]) if count else [settings.clusters] * len(kinds)

    vectors = parts.joined(weights)
    # All uses share the word itself, so only their contexts tell whether two clusters differ.
    # What the whole corpus is about would make them all alike, above all in a single genre.
    topics = parts.topics - np.outer(parts.topics @ usual, usual)
    contexts = UseVectors(parts.words[:, :0], topics, parts.slots).joined(weights)
    labels = np.full(len(classes), -1)
    for kind, wanted in zip(kinds, counts, strict=True):
        members = classes == kind
        clusters = _k_means(vectors[members], wanted, settings)
        if not count:
            clusters = _merged(clusters, contexts[members], settings.same, fewest)
        labels[members] = labels.max() + 1 + np.unique(clusters, return_inverse=True)[1]
    return labels


def _shared_out(count: int, sizes: Array) -> list[int]:
    """Give each class one sense, and each further one to the class whose senses are largest."""
    counts = np.ones(len(sizes), int)
    for _ in range(count - len(sizes)):
        counts[(sizes / counts).argmax()] += 1
    return [int(each) for each in counts]


def _merged(labels: Array, contexts: Matrix, same: float, fewest: int) -> Array:
    """Merge the most alike clusters while they are the same, and then any that is too small."""
    while True:
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if len(sizes) == 1:
            return labels
        centres = unit(sum_by(labels, contexts, len(sizes)))
        cosines = centres @ centres.T
        np.fill_diagonal(cosines, -np.inf)
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[first, second] < same:
            if sizes.min() >= fewest:
                return labels
            first = sizes.argmin()
            second = cosines[first].argmax()
        labels[labels == first] = second


def _k_means(vectors: Matrix, count: int, settings: SenseSettings) -> Array:
    """Cluster by direction from the vectors' mean, and keep the best of some attempts."""
    vectors, count = unit(vectors - vectors.mean(axis=0)), min(count, len(vectors))
    random, best = np.random.default_rng(0), (-np.inf, np.zeros(len(vectors), int))
    for _ in range(settings.attempts):
        centres = vectors[random.choice(len(vectors), count, replace=False)]
        for _ in range(settings.rounds):
            cosines = vectors @ centres.T
            labels = cosines.argmax(axis=1)
            centres = unit((labels == np.arange(count)[:, None]).astype(np.float32) @ vectors)
        best = max(best, (cosines.max(axis=1).sum(), labels), key=lambda pair: pair[0])
    return best[1]
