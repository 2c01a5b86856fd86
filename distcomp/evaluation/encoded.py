"""Score an encoder as one more model. It reads each word or phrase whole, as text."""

from distcomp.composition.composer import Composer
from distcomp.composition.registry import make_model
from distcomp.core.space import Space
from distcomp.evaluation.measures import Measure, Row
from distcomp.evaluation.task import Task
from distcomp.spaces.encoder import Encoder


def measure_encoder(task: Task, encoder: Encoder, space: Space) -> tuple[list[Measure], list[Row]]:
    """The space only decides which questions are asked, so that all models get the same ones."""
    measures = task.measure(Composer(space, make_model("add"), {}, False, encoder))
    return measures, [{**m.row(), "words_only": task.words_only} for m in measures]
