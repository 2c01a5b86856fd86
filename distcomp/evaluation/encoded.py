"""Score an encoder as one more model. It reads each word or phrase whole, as text."""

from distcomp.composition.composer import Composer
from distcomp.composition.registry import make_model
from distcomp.evaluation.measures import Measure, Row
from distcomp.evaluation.task import Candidate, Task
from distcomp.spaces.encoder import Encoder
from distcomp.text.reader import Reader


def measure_encoder(
    task: Task, encoder: Encoder, reader: Reader
) -> tuple[list[Measure], list[Row]]:
    """The space only decides which questions are asked, so that all models get the same ones."""
    measures = task.measure(
        Candidate(Composer(reader.space, make_model("add"), {}, False), reader, encoder)
    )
    return measures, [{**m.row(), "words_only": task.words_only} for m in measures]
