"""The same word counts from Arrow's CSV reader and a SciPy product, in one process.

    python arrow_peer.py PREFIX MIN_COUNT CONTEXTS FILE...

It finds no phrases and repairs no lemmas, and its time ends before anything is written.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from scipy import sparse

from distcomp.core.spelling import plain_spelling


def read(path: str) -> tuple[pa.Array, np.ndarray]:
    """The lemmas, and which tokens start a sentence."""
    names = ["id", "form", "lemma", *"4567890"]
    table = csv.read_csv(
        path,
        csv.ReadOptions(column_names=names, use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=lambda row: "skip"),
        csv.ConvertOptions(
            include_columns=names[:3], column_types=dict.fromkeys(names, pa.string())
        ),
    )
    table = table.filter(pc.utf8_is_digit(table["id"]))
    lacking = pc.is_in(table["lemma"], pa.array(["", "_", "<unknown>"]))
    lemmas = pc.if_else(lacking, table["form"], table["lemma"]).combine_chunks()
    marked = pc.and_not(
        *(pc.match_substring(each, "_") for each in (lemmas, table["form"].combine_chunks()))
    )
    joined = pc.replace_substring(lemmas.filter(marked), "_", "")
    return pc.replace_with_mask(lemmas, marked, joined), pc.equal(table["id"], "1").to_numpy()


def commonest(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`keys` are in alphabetical order, which breaks ties."""
    return keys[np.argsort(-counts, kind="stable")]


def main() -> None:
    started = time.perf_counter()
    prefix, least, width, *files = sys.argv[1:]
    lemmas, firsts = zip(*map(read, files), strict=True)
    coded = pa.concat_arrays(lemmas).dictionary_encode()
    composed = (plain_spelling(lemma) for lemma in coded.dictionary.to_pylist())
    folded = [lemma.lower().replace("i\u0307", "i") for lemma in composed]
    keys = sorted({key for key in folded if len(key) > 1 and any(map(str.isalnum, key))})
    places = pc.index_in(pa.array(folded), pa.array(keys)).fill_null(-1).to_numpy()
    words, sentences = places[coded.indices.to_numpy()], np.cumsum(np.concatenate(firsts)) - 1
    words, sentences = words[words >= 0], sentences[words >= 0]
    counts = np.bincount(words)
    frequent = np.flatnonzero(counts >= int(least))
    rows = commonest(frequent, counts[frequent])
    bags = sparse.csr_array((np.ones(len(words), np.int32), (sentences, words)))
    in_rows = bags[:, rows]
    company = bags.T @ in_rows.sum(axis=1) - counts
    columns = commonest(frequent, company[frequent])[: int(width)]
    matrix = in_rows.T.tocsr() @ bags[:, columns]
    _, own_rows, own_columns = np.intersect1d(rows, columns, return_indices=True)
    matrix -= sparse.csr_array((counts[rows[own_rows]], (own_rows, own_columns)), matrix.shape)
    Path(f"{prefix}.seconds").write_text(str(time.perf_counter() - started))
    sparse.save_npz(f"{prefix}.npz", matrix, compressed=False)
    for name, chosen in (("rows", rows), ("cols", columns)):
        Path(f"{prefix}.{name}").write_text("\n".join(keys[place] for place in chosen))


if __name__ == "__main__":
    main()
