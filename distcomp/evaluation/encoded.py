"""Score an encoder as one more model. It reads each word or phrase whole, as text."""

from collections.abc import Sequence

import numpy as np

from distcomp.composition.composer import Composer
from distcomp.composition.registry import make_model
from distcomp.core.arrays import Array, Matrix
from distcomp.evaluation.measures import Measure, Row
from distcomp.evaluation.task import Candidate, Task
from distcomp.spaces.encoder import Encoder
from distcomp.text.reader import Reader


def measure_encoder(
    task: Task, encoder: Encoder, reader: Reader
) -> tuple[list[Measure], list[Row]]:
    """The space only decides which questions are asked, so that all models get the same ones."""
    known: dict[str, Array] = {}

    def encode(texts: Sequence[str]) -> Matrix:
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encoder(new), strict=True))
        return np.array([known[text] for text in texts]) if texts else encoder([])

    candidate = Candidate(Composer(reader.space, make_model("add"), {}, False), reader, encode)
    encode(list(map(candidate.text_of, task.terms())))  # in large batches, which is far faster
    measures = task.measure(candidate)
    return measures, [{**m.row(), "words_only": task.words_only} for m in measures]
