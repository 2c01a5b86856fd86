"""Note on each verb the particle that stands apart from it: "lehnt den Antrag ab"."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.grammar.lexicon import Lexicon
from distcomp.store.shard import Shard

_LABELS = ("compound:prt", "compound:preverb", "prt", "svp", "SVP", "PRT")
# A "particle" with such a dependent is a phrase, as in Dutch "in gebruik nemen".
_PHRASE_LABELS = ("fixed", "mwe", "flat", "case", "det", "amod")
_PARTICLE_COLUMNS = {"particle": "form", "particle_pos": "pos", "particle_tag": "tag"}
_PARTICLE_TAG, _FINITE_TAG = "PTKVZ", "^V[VAM](FIN|IMP)"  # of German with no parse


def with_particles(shard: Shard) -> Shard:
    """Such a verb gets an entry of its own, so that keys can be made without the tokens."""
    particles, verbs = _by_parse(shard) if shard.heads.any() else _by_tags(shard)
    verbs, firsts = np.unique(verbs, return_index=True)
    size, words = len(shard.lexicon), shard.words.copy()
    pairs = words[verbs].astype(np.int64) * size + words[particles[firsts]]
    pairs, places = np.unique(pairs, return_inverse=True)
    counts = shard.lexicon["count"].to_numpy() - np.bincount(words[verbs], minlength=size)
    words[verbs] = size + places
    lexicon = pa.concat_tables([shard.lexicon, shard.lexicon.take(pairs // size)])
    counts = np.append(counts, np.bincount(places)).astype(np.int64)
    lexicon = lexicon.set_column(lexicon.schema.get_field_index("count"), "count", [counts])
    for name, column in _PARTICLE_COLUMNS.items():
        values = shard.lexicon[column].take(pairs % size).combine_chunks()
        lexicon = lexicon.append_column(name, [pa.concat_arrays([pa.repeat("", size), values])])
    return replace(shard, lexicon=lexicon, words=words)


def absorbed(shard: Shard, lexicon: Lexicon) -> Array:
    """Tell which tokens of a parse are particles that the key of their verb has taken in."""
    is_absorbed = np.zeros(len(shard.words), bool)
    if lexicon.takes_particle.any():
        particles, verbs = _by_parse(shard)
        verbs, firsts = np.unique(verbs, return_index=True)
        is_absorbed[particles[firsts]] = lexicon.takes_particle[shard.words[verbs]]
    return is_absorbed


def _sentence_starts(shard: Shard, tokens: Array) -> Array:
    starts: Array = shard.starts[np.searchsorted(shard.starts, tokens, "right") - 1]
    return starts


def _by_parse(shard: Shard) -> tuple[Array, Array]:
    particles, verbs = _arcs(shard, _LABELS)
    heads_phrase = np.isin(particles, _arcs(shard, _PHRASE_LABELS)[1], kind="table")
    return particles[~heads_phrase], verbs[~heads_phrase]


def _arcs(shard: Shard, labels: tuple[str, ...]) -> tuple[Array, Array]:
    """Return the tokens that have one of these labels, and their heads."""
    is_wanted = np.array([name in labels for name in shard.label_names], bool)
    tokens = np.flatnonzero(is_wanted.take(shard.labels))
    tokens = tokens[shard.heads[tokens] > 0]
    return tokens, _sentence_starts(shard, tokens) + shard.heads[tokens] - 1


def _by_tags(shard: Shard) -> tuple[Array, Array]:
    """The nearest finite verb before it."""
    tags = shard.lexicon["tag"]
    if not (is_particle := pc.equal(tags, _PARTICLE_TAG).to_numpy()).any():
        return np.zeros(0, int), np.zeros(0, int)
    particles = np.flatnonzero(is_particle[shard.words])
    finite = np.flatnonzero(pc.match_substring_regex(tags, _FINITE_TAG).to_numpy()[shard.words])
    verbs = np.append(finite, -1)[np.searchsorted(finite, particles) - 1]
    is_own = verbs >= _sentence_starts(shard, particles)
    return particles[is_own], verbs[is_own]
