"""What a run's folder records of a plan, and how it differs from the one before."""

from collections.abc import Iterator
from typing import Any

from distcomp.pipeline.plan import Plan
from distcomp.store.record import EncoderRecord, InputFile, Planned, RunRecord, VariantRecord

_PREFERRED = ("context", "cexpect", "cadapt", "cadd", "add")


def record_of(plan: Plan) -> RunRecord:
    config = plan.config
    names = {artefact: name for name, artefact in reversed(list(plan.items()))}
    variants = [
        VariantRecord(
            space=variant.space.name,
            training=variant.training,
            label=variant.label,
            seed=variant.seed,
            **{**variant.recipe, "settings": variant.model.model_dump()},
            fits={relation: names[fit] for relation, fit in variant.fits.items()},
            scores={task: names[score] for task, score in variant.scores.items()},
        )
        for variant in plan.variants
    ]
    labels = [variant.label for variant in plan.variants]
    composing = [v.label for v in plan.variants if v.model.name != "obs" and v.model.in_word_space]
    first = {variant.label for variant in plan.variants if variant.space == plan.variants[0].space}
    usual = [label for label in _PREFERRED if label in first or label != "cexpect"]
    default = next((x for x in (config.recommend, *usual, *composing) if x in labels), None)
    encoded = {task: names[score] for task, score in plan.encoder_scores.items()}
    return RunRecord(
        given=plan.given,
        settings=config.model_dump(mode="json"),
        corpus=[corpus.path for corpus in config.corpus],
        files=[InputFile(**vars(file)) for file in plan.files],
        lists=[InputFile(**vars(file)) for file in plan.list_files],
        relations=config.known_relations,
        relations_in_use=list(plan.relations),
        spaces=config.space_names,
        artefacts={n: Planned(plan.maker(n).stage, a.kind, a.key) for n, a in plan.items()},
        variants=variants,
        encoder=EncoderRecord(label=plan.encoder.label, scores=encoded) if plan.encoder else None,
        default=labels.index(default) if default else None,
        warnings=plan.warnings,
        failures=plan.failures,
    )


def changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    """The dotted key of each setting that differs, with both values if they are simple."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**old, **new}:
            yield from changes(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        plain = not any(isinstance(value, dict | list) for value in (old, new))
        yield f"{key} from {old} to {new}" if plain else key
