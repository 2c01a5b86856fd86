"""What a run's folder records of a plan, and how it differs from the one before."""

from collections.abc import Iterator
from typing import Any

from distcomp.pipeline.plan import Plan

_PREFERRED = ("cadapt", "cadd", "add")  # chosen on development data; see docs/defaults.md


def record_of(plan: Plan) -> dict[str, Any]:
    """All that opening the run needs to know."""
    config = plan.config
    names = {artefact: name for name, artefact in reversed(list(plan.items()))}
    variants = [
        {
            "space": variant.space.name,
            "training": variant.training,
            "label": variant.label,
            "seed": variant.seed,
            **variant.recipe,
            "fits": {relation: names[fit] for relation, fit in variant.fits.items()},
            "scores": {task: names[score] for task, score in variant.scores.items()},
        }
        for variant in plan.variants
    ]
    labels = [variant.label for variant in plan.variants]
    composing = [v.label for v in plan.variants if v.model.name != "obs" and v.model.in_word_space]
    default = next(
        (label for label in (config.recommend, *_PREFERRED, *composing) if label in labels), None
    )
    return {
        "given": plan.given,
        "settings": config.model_dump(mode="json"),
        "corpus": [corpus.path for corpus in config.corpus],
        "files": [vars(file) for file in plan.files],
        "relations": {name: r.model_dump() for name, r in config.known_relations.items()},
        "relations_in_use": list(plan.relations),
        "spaces": config.space_names,
        "artefacts": {n: [plan.stages[n], a.kind, a.key] for n, a in plan.items()},
        "variants": variants,
        "encoder": plan.encoder
        and {
            "label": plan.encoder.label,
            "scores": {task: names[score] for task, score in plan.encoder_scores.items()},
        },
        "default": labels.index(default) if default else None,
        "warnings": plan.warnings,
        "failures": plan.failures,
    }


def changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**old, **new}:
            yield from changes(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        plain = not any(isinstance(value, dict | list) for value in (old, new))
        yield f"{key} from {old} to {new}" if plain else key
