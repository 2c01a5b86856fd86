"""Note on each verb the particle that stands apart from it: "lehnt den Antrag ab"."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.store.shard import Shard

_LABELS = ("compound:prt", "compound:preverb", "prt", "svp", "SVP", "PRT")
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
    own = shard.lexicon["form"].take(pairs % size).combine_chunks()
    counts = np.append(counts, np.bincount(places)).astype(np.int64)
    lexicon = lexicon.set_column(lexicon.schema.get_field_index("count"), "count", [counts])
    lexicon = lexicon.append_column("particle", [pa.concat_arrays([pa.repeat("", size), own])])
    return replace(shard, lexicon=lexicon, words=words)


def _sentence_starts(shard: Shard, tokens: Array) -> Array:
    starts: Array = shard.starts[np.searchsorted(shard.starts, tokens, "right") - 1]
    return starts


def _by_parse(shard: Shard) -> tuple[Array, Array]:
    is_particle = np.array([name in _LABELS for name in shard.label_names], bool)
    particles = np.flatnonzero(is_particle.take(shard.labels))
    particles = particles[shard.heads[particles] > 0]
    return particles, _sentence_starts(shard, particles) + shard.heads[particles] - 1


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
