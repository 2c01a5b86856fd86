"""Score every variant, and a pretrained encoder, on every task."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from distcomp.composition.registry import make_model
from distcomp.core.errors import plural
from distcomp.core.space import Space
from distcomp.evaluation.encoded import measure_encoder
from distcomp.evaluation.measures import Measure, write_measures
from distcomp.evaluation.rank import RANK, measure_ranks
from distcomp.evaluation.task import Candidate, Task, rows_of
from distcomp.pipeline.plan import Plan, RunStep, Variant
from distcomp.pipeline.session import Session
from distcomp.spaces.encoder import ENCODER, Encoder
from distcomp.spaces.stored import StoredSpace
from distcomp.store.artefact import Artefact
from distcomp.store.dense import read_arrays
from distcomp.store.location import DamagedError
from distcomp.text.reader import Reader


class Scoring(NamedTuple):
    variant: Variant
    tasks: list[Task]
    rivals: Artefact | None  # if `rank` is to be scored


class ScoresStep(RunStep):
    name = "scores"
    stage = "evaluate"

    def declare(self, plan: Plan) -> None:
        config = plan.config
        for space, training in product(config.space_names, config.training_sets):
            # Every model is tested against addition, whether or not the run lists it.
            adding = (
                [make_model("add")],
                config.seed,
                config.compose.normalise,
                plan.context_weights,
            )
            plan.baselines[space, training] = Variant(plan.space(space), training, "(add)", *adding)
        contents = {task.name: task.identity for task in plan.tasks}
        for variant in [*plan.variants, *plan.baselines.values()]:
            self._declare_scores(plan, variant, contents)

    def _declare_scores(self, plan: Plan, variant: Variant, contents: dict[str, str]) -> None:
        inputs = [variant.space.vectors, variant.space.phrase_vectors, *variant.fits.values()]
        inputs += [plan["arc-counts"]] if variant.model.needs_arcs and "arc-counts" in plan else []
        composes = variant.model.name != "obs"  # which would be compared with itself

        def add(task: str, settings: dict[str, Any], sources: list[Artefact]) -> None:
            variant.scores[task] = plan.add(
                self, f"score/{variant.title}/{task}", "scores", settings, sources
            )

        recipe = variant.recipe
        model = variant.model
        weighed = recipe
        if model.fills_slots or model.weights_for_texts(variant.usual):
            weighed = {**recipe, "weights": variant.usual.model_dump()}
        for task in plan.tasks:
            forms = [
                plan[name] for name in ("forms", "reader") if name in plan and task.needs_reader
            ]
            if model.is_baseline_for_sentences and not task.has_sentences:
                continue
            if task.words_only:
                add(task.name, {"task": contents[task.name]}, inputs[:1] + forms)
            elif composes or not task.needs_observed:
                add(task.name, {**weighed, "task": contents[task.name]}, inputs + forms)
        has_rank = composes and model.in_word_space and not model.is_baseline_for_sentences
        if RANK in plan.config.task_entries and has_rank:
            add(RANK, recipe, [*inputs, _rivals(plan, variant)])

    def reads(self, plan: Plan) -> list[Artefact]:
        of_spaces = (
            each for name in plan.config.space_names for each in plan.space(name).artefacts
        )
        return [*of_spaces, *plan.among("forms", "reader")]

    def build(self, plan: Plan, session: Session) -> None:
        plan["comparison"].discard()  # it may be of a time when some fit had failed
        scorings = []
        claimed: set[Artefact] = set()  # variants share the scores that cannot differ
        for variant in [*plan.variants, *plan.baselines.values()]:
            missing = {t for t, s in variant.scores.items() if not s.finished and s not in claimed}
            if missing and all(fit.finished for fit in variant.fits.values()):
                claimed.update(variant.scores.values())
                tasks = [task for task in plan.tasks if task.name in missing]
                scorings.append(
                    Scoring(variant, tasks, _rivals(plan, variant) if RANK in missing else None)
                )
        for number, found in session.each("scoring", partial(_score, plan.reader), scorings):
            for task, outcome in found.items():
                if isinstance(outcome, str):
                    plan.failures[f"score/{scorings[number].variant.title}/{task}"] = outcome
                else:
                    scorings[number].variant.scores[task].commit(outcome)

    def summary(self, plan: Plan) -> list[str]:
        scores = {plan[name] for name in plan.made_by(self)}
        return [plural(sum(each.finished for each in scores), "score")]


def _rivals(plan: Plan, variant: Variant) -> Artefact:
    return plan[f"rivals/{variant.space.name}/{variant.training}"]


class EncoderScoresStep(RunStep):
    name = "encoder-scores"
    stage = "evaluate"

    def declare(self, plan: Plan) -> None:
        for task in plan.tasks:
            if plan.encoder and not task.needs_observed:
                settings = {"encoder": plan.encoder.identity, "task": task.identity}
                plan.encoder_scores[task.name] = plan.add(
                    self, f"score/{ENCODER}/{task.name}", "scores", settings, [plan["words"]]
                )

    def reads(self, plan: Plan) -> list[Artefact]:
        return [*plan.space(plan.config.space_names[0]).artefacts, *plan.among("forms", "reader")]

    def check_ahead(self, plan: Plan) -> None:
        """A wrong name should not come to light after an hour of counting."""
        if plan.encoder:
            plan.encoder.folder()

    def build(self, plan: Plan, session: Session) -> None:
        missing = [
            (task, into)
            for task in plan.tasks
            if (into := plan.encoder_scores.get(task.name)) and not into.finished
        ]
        if plan.encoder and missing:
            score = partial(
                _encoder_scores, plan.encoder, plan.reader, plan.space(plan.config.space_names[0])
            )
            for (_, into), info in zip(
                missing, session.one("encoding", score, missing), strict=True
            ):
                into.commit(info)

    def summary(self, plan: Plan) -> list[str]:
        return [f"the encoder on {', '.join(plan.encoder_scores)}"]


def _encoder_scores(
    encoder: Encoder,
    reader: Callable[[Space], Reader],
    stored: StoredSpace,
    missing: list[tuple[Task, Artefact]],
) -> list[dict[str, Any]]:
    own, infos = reader(stored.open()), []
    for task, into in missing:
        measures, rows = measure_encoder(task, encoder, own)
        infos.append({**write_measures(into, measures), "rows": rows})
    return infos


def _score(reader: Callable[[Space], Reader], scoring: Scoring) -> dict[str, dict[str, Any] | str]:
    """For each task, what its manifest should say, or why it failed."""
    composer = scoring.variant.composer()
    candidate = Candidate(composer, reader(composer.space))
    jobs: dict[str, tuple[Callable[[], list[Measure]], Task | None]] = {
        task.name: (partial(task.measure, candidate), task) for task in scoring.tasks
    }
    if scoring.rivals:
        rivals = read_arrays(scoring.rivals / "rivals.safetensors.zst")
        jobs[RANK] = partial(measure_ranks, composer, rivals["rows"], rivals["cosines"]), None
    found: dict[str, dict[str, Any] | str] = {}
    for name, (measure, task) in jobs.items():
        try:
            measures = measure()
        except (OSError, DamagedError):
            raise
        except Exception as error:  # whatever one model does, the others go on
            found[name] = repr(error)
        else:
            stored = write_measures(scoring.variant.scores[name], measures)
            found[name] = {**stored, "rows": rows_of(measures, candidate, task)}
    return found
