"""Learn the parser from a sample of the corpus's sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from distcomp.core.arcs import ARC_RELATIONS
from distcomp.core.arrays import Array, offsets
from distcomp.core.phrase import ANY_RELATION, Relation
from distcomp.core.vocabulary import Vocabulary, fold
from distcomp.counting.usage import sentence_hashes
from distcomp.grammar.arcs import find_arcs
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.schemes import Annotation
from distcomp.grammar.skeleton import find_skeleton, link_names
from distcomp.grammar.token_classes import ARTICLE, OTHER, TOKEN_CLASSES
from distcomp.store.artefact import Artefact
from distcomp.store.dense import write_arrays
from distcomp.store.shard import Shard, encoded
from distcomp.store.tables import read_table
from distcomp.text.forms import Forms
from distcomp.text.learnt import kernels
from distcomp.text.learnt.features import templates
from distcomp.text.learnt.fragments import Sentences, StandIns, cut, has_own_subject
from distcomp.text.learnt.parser import WEIGHTS
from distcomp.text.learnt.profiles import Profiler, lemma_mixes

_LONGEST = 60  # tokens of a sentence that is learnt from
_RARE = 10  # times as likely to be drawn
_BEAM, _READING_BEAM = 8, 16
_TOKENS_AT_ONCE, _FEWEST_TOKENS, _MOST_PASSES = 10_000, 20_000, 8
_LEARNT = 0.005  # once so few texts are misread, more of them teach nothing
_ONCE_IN = 500_000  # tokens; a rarer use as a function word is taken for a fault of the parse
_COUNTS = (20, 100)


def sample_table(
    shard: Shard, annotation: Annotation, relations: Mapping[str, Relation], share: float
) -> pa.Table | None:
    """A row for each token of a share of the sentences. `parent` counts from it, and 0 is none."""
    draws = (hashes := sentence_hashes(shard)) / 2.0**64
    is_wanted = (draws <= share) | (draws <= _RARE * share) & _may_be_rare(shard, annotation)
    pool = np.flatnonzero(is_wanted & (np.diff(shard.starts) <= _LONGEST))
    if not len(pool):
        return None
    lexicon = Lexicon((shard := shard.take(pool)).lexicon, annotation)
    found, lengths = find_skeleton(shard, lexicon, relations), np.diff(shard.starts)
    is_rare = has_own_subject(found.links, found.parents, link_names(relations))
    chosen = np.logical_or.reduceat(is_rare, shard.starts[:-1]) | (draws[pool] <= share)
    places = np.arange(len(shard.words))
    columns = {
        "order": np.repeat(hashes[pool] % (1 << 32), lengths),
        "is_first": np.isin(places, shard.starts, kind="table"),
        "form": lexicon.table["form"].take(shard.words),
        "lemma": lexicon.lemmas.take(shard.words),
        "class": found.classes.astype(np.int8),
        "parent": np.where(found.parents < 0, 0, found.parents - places).astype(np.int16),
        "link": found.links.astype(np.int8),
    }
    return pa.table(columns).filter(np.repeat(chosen, lengths))


def _may_be_rare(shard: Shard, annotation: Annotation) -> Array:
    """Flag the sentences in which a verb has a subject, and an object that stands before it.

    Only they can have such a clause as "the book that she wrote", and this test is far cheaper.
    """
    arcs = find_arcs(shard, Lexicon(shard.lexicon, annotation))
    has_subject = np.zeros(len(shard.words), bool)
    has_subject[arcs.heads[arcs.kinds == ARC_RELATIONS.index("subject")]] = True
    is_fronted = (arcs.kinds == ARC_RELATIONS.index("object")) & (arcs.dependents < arcs.heads)
    verbs = arcs.heads[is_fronted & has_subject[arcs.heads]]
    flags = np.zeros(len(shard.starts) - 1, bool)
    flags[np.searchsorted(shard.starts, verbs, "right") - 1] = True
    return flags


def train(
    sample: pa.Table,
    vocabulary: Vocabulary,
    forms: Artefact,
    phrases: Artefact,
    relations: Mapping[str, Relation],
    tokens: int,
    into: Artefact,
) -> dict[str, Any]:
    """A small sample is passed over several times, and cut anew each time."""
    names, random = link_names(relations), np.random.default_rng(0)
    mixes = lemma_mixes(read_table(forms / "forms.parquet"), len(vocabulary))
    sample = sample.take(np.argsort(sample["order"].to_numpy(), kind="stable"))
    closed = _closed_classes(sample)
    text = _coded(sample, Forms(vocabulary, forms), Profiler(vocabulary, mixes, closed))
    tokens = min(tokens, max(_MOST_PASSES * len(sample), _FEWEST_TOKENS))
    size = (1 << int(np.clip(np.ceil(np.log2(4 * tokens)), 16, 23))) + kernels.SPARE
    weights, totals = np.zeros(size, np.int16), np.zeros(size)
    (facts, tagging), pairs = templates(), _pairs(phrases, list(relations))
    fitting = np.zeros(len(names), np.int64)
    np.bitwise_or.at(fitting, text.links, 1 << text.classes)
    fitting[names.index(ANY_RELATION)] = -1
    model = weights, pairs, facts, np.array([tagging, _BEAM, *[-1] * len(names)])
    starts, first, clock, done = offsets(np.bincount(text.sentences)), 0, 1, 0
    stand_ins = StandIns(text)
    while done < tokens:
        last = min(int(np.searchsorted(starts, starts[first] + _TOKENS_AT_ONCE)), len(starts) - 1)
        part = cut(_part(text, starts[first], starts[last]), names, stand_ins, random)
        errors = kernels.learn(*part, model, totals, clock)
        clock, done = clock + len(part.starts) - 1, done + starts[last] - starts[first]
        first = last % (len(starts) - 1)
        if (
            done >= _FEWEST_TOKENS
            and len(part.starts) > 500
            and errors < _LEARNT * len(part.starts)
        ):
            break
    averaged = weights - totals / clock
    scaled = (averaged * min(8, 30_000 / max(1, abs(averaged).max()))).round().astype(np.int16)
    sizes = np.array([tagging, _READING_BEAM, *fitting])
    arrays = {"weights": scaled, "pairs": pairs, "templates": facts, "sizes": sizes}
    write_arrays(into / WEIGHTS, {**arrays, "mixes": mixes})
    return {
        "tokens": len(sample),
        "links": names,
        "head_first": _orders(text, names, relations),
        "closed": closed,
    }


def _closed_classes(sample: pa.Table) -> dict[str, int]:
    """For each function word and mark of punctuation, a bit for each of its classes."""
    own = sample.filter(sample["class"].to_numpy() >= OTHER)
    spellings, codes = encoded(own["form"])
    counts = np.zeros((len(spellings), TOKEN_CLASSES))
    np.add.at(counts, (codes, own["class"].to_numpy()), 1)
    masks = (counts > len(sample) // _ONCE_IN) @ (1 << np.arange(TOKEN_CLASSES))
    found: dict[str, int] = {}
    for form, mask in zip(map(fold, spellings), masks.tolist(), strict=True):
        if mask and not form[:1].isdigit():
            found[form] = found.get(form, 0) | mask
    return dict(sorted(found.items()))


def _coded(sample: pa.Table, forms: Forms, profiler: Profiler) -> Sentences:
    spellings, codes = encoded(pa.chunked_array([*sample["form"].chunks, *sample["lemma"].chunks]))
    profiles = [profiler.of(w, forms.recorded(w) or forms.inflected(w)) for w in spellings]
    own = {name: sample[name].to_numpy() for name in ("class", "parent", "link")}
    parents = np.where(own["parent"], own["parent"] + np.arange(len(sample)), -1)
    return Sentences(
        np.array(profiles),
        sample["is_first"].to_numpy().cumsum() - 1,
        codes[: len(sample)],
        codes[len(sample) :],
        own["class"].astype(np.int64),
        parents,
        own["link"].astype(np.int64),
    )


def _part(text: Sentences, start: int, stop: int) -> Sentences:
    part = Sentences(text.profiles, *(column[start:stop] for column in text[1:]))
    parents = np.where(part.parents < 0, -1, part.parents - start)
    return part._replace(parents=parents, sentences=part.sentences - part.sentences[0])


def _pairs(phrases: Artefact, relations: Sequence[str]) -> Array:
    """In order: a dependent and a head, then 7 bits for their commonest relation and its count."""
    table = read_table(phrases / "phrases.parquet")
    names, codes = encoded(table["relation"])
    numbers = np.array([*map(relations.index, names)], int)[codes]
    dependents, heads, counts = (table[n].to_numpy() for n in ("dependent", "head", "count"))
    facts = 1 + 3 * numbers + np.digitize(counts, _COUNTS)
    # Rarer ones are there only because a task or a list names them.
    ids = ((dependents.astype(np.int64) << 28 | heads) << 7 | facts)[
        counts >= phrases.info["min_count"]
    ]
    pairs: Array = ids[np.unique(ids >> 7, return_index=True)[1]]
    return pairs


def _orders(
    text: Sentences, names: Sequence[str], relations: Mapping[str, Relation]
) -> dict[str, float]:
    """How often the head is first, where only an article may stand between the two words."""
    places = np.cumsum(text.classes != ARTICLE)
    steps = np.where(text.parents < 0, 0, places - places[text.parents])
    found = {}
    for name in relations.keys() & names:
        if len(own := steps[(text.links == names.index(name)) & (abs(steps) == 1)]):
            found[name] = round(float((own > 0).mean()), 4)
    return dict(sorted(found.items()))
