"""Integer-coded tokens with their own dictionaries, in memory and in Parquet."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.store.location import Location
from distcomp.store.tables import read_table, write_table

HEADINGS = "headings.parquet"  # the comments and tags that may describe a document
_COMMONEST = 500  # tags and labels noted for each shard: more than any real tagset needs


def _nothing() -> Array:
    return np.zeros(0, np.int32)


@dataclass
class Shard:
    lexicon: pa.Table  # form, lemma, pos, tag and count of each code in `words`
    label_names: list[str]
    starts: Array  # of each sentence among the tokens, and the end of the last
    words: Array
    heads: Array = field(default_factory=_nothing)  # from 1 within the sentence; 0 is none
    labels: Array = field(default_factory=_nothing)
    writing: Mapping[str, pa.Array] = field(default_factory=dict)  # only `Writing.read` reads it

    def write(self, folder: Location) -> None:
        codes = {"word": self.words, "head": self.heads, "label": self.labels}
        tokens = pa.table({**codes, **self.writing})
        tokens = tokens.replace_schema_metadata({"labels": json.dumps(self.label_names)})
        encodings = {"use_byte_stream_split": list(codes), "use_dictionary": list(self.writing)}
        write_table(folder / "tokens.parquet", tokens, **encodings)
        write_table(folder / "lexicon.parquet", self.lexicon, use_dictionary=["pos", "tag"])
        lengths = np.diff(self.starts).astype(np.int32)
        write_table(folder / "sentences.parquet", pa.table({"length": lengths}))

    @classmethod
    def read(cls, folder: Location, parse: bool = True) -> "Shard":
        names = ["word", "head", "label"] if parse else ["word"]
        tokens = read_table(folder / "tokens.parquet", names)
        return cls(
            read_lexicon(folder),
            json.loads(tokens.schema.metadata[b"labels"]),
            offsets(read_table(folder / "sentences.parquet")["length"].to_numpy()),
            *(tokens[name].to_numpy() for name in names),
        )

    def take(self, sentences: Array) -> "Shard":
        """These sentences, with a lexicon of their own."""
        lengths = np.diff(self.starts)[sentences]
        tokens = ranges(self.starts[sentences], lengths)
        words = self.words[tokens]
        is_used = np.zeros(len(self.lexicon), bool)
        is_used[words] = True
        new_codes = np.cumsum(is_used, dtype=np.int32) - 1
        parse = new_codes[words], self.heads[tokens], self.labels[tokens]
        return Shard(self.lexicon.filter(is_used), self.label_names, offsets(lengths), *parse)

    def histograms(self) -> dict[str, dict[str, int]]:
        """How often each tag and label occurs, from which tagset and scheme are recognised."""
        counts = self.lexicon["count"].to_numpy()
        seen = {"label": _commonest(self.label_names, np.bincount(self.labels))}
        for column in ("pos", "tag"):
            names, codes = encoded(self.lexicon[column])
            seen[column] = _commonest(names, np.bincount(codes, counts))
        return seen


def read_lexicon(folder: Location) -> pa.Table:
    return read_table(folder / "lexicon.parquet")


def encoded(strings: pa.ChunkedArray) -> tuple[list[str], Array]:
    """The distinct strings, and the place of each value among them."""
    coded = strings.combine_chunks().dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def _commonest(names: list[str], counts: Array) -> dict[str, int]:
    order = np.argsort(-counts, kind="stable")[:_COMMONEST]
    return {names[code][:100]: int(counts[code]) for code in order if counts[code]}
