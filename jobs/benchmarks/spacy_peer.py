"""Parse the lines of a file with spaCy's own `pipe` on every core, and save each token's marks.

    python spacy_peer.py MODEL TEXTS OUTPUT

It has distcomp's tokeniser, and leaves out the same components.
"""

import json
import os
import sys
from pathlib import Path

from distcomp.corpus.raw.prefixes import Prefixes
from distcomp.corpus.raw.spacy_conllu import load_model

MARKS = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP", "HEAD"]

if __name__ == "__main__":
    model, texts, output = sys.argv[1:]
    nlp = load_model(model)
    Prefixes(nlp).keep_whole()
    lines = Path(texts).read_text(encoding="utf-8").splitlines()
    rows = []
    for doc in nlp.pipe(lines, batch_size=32, n_process=os.cpu_count()):
        rows += doc.to_array(MARKS).astype("int64").tolist()
    codes = {code for row in rows for code in row[:-1]}
    names = {code: nlp.vocab.strings[code % 2**64] for code in codes}
    Path(output).write_text(json.dumps({"names": list(names.items()), "rows": rows}))
