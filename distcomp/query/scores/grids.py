"""What each point of a run's grids scored."""

from collections.abc import Iterator
from typing import Any

from distcomp.query.contents import RunContents
from distcomp.store.artefact import Artefact, read_stamped


def grid_rows(run: RunContents) -> Iterator[dict[str, Any]]:
    """With a column for each setting that the grid varies."""
    for variant in run.record.variants:
        for relation, name in variant.fits.items():
            if not (choice := run.built(name)) or "grid" not in choice.info:
                continue
            points = choice.info["grid"]
            settings = [_settings(Artefact(choice.store, "fit", point["fit"])) for point in points]
            known = [each for each in settings if each]
            varied = [key for key in variant.settings if len({str(s.get(key)) for s in known}) > 1]
            line: dict[str, Any] = {
                "model": variant.label,
                "space": variant.space,
                "training": variant.training,
            }
            line |= {"seed": variant.seed, "relation": relation}
            for place, (point, own) in enumerate(zip(points, settings, strict=True)):
                outcome = {key: point.get(key) for key in ("dev_cosine", "diverged", "seconds")}
                chosen = place == choice.info["place"] and bool(point["examples"])
                yield {**line, **{key: own.get(key) for key in varied}, **outcome, "chosen": chosen}


def _settings(fit: Artefact) -> dict[str, Any]:
    """A bundle holds only the chosen fit, and one that diverged saved no model."""
    if (fit / "model.json").exists():
        return dict(read_stamped(fit / "model.json")["settings"])
    recipe = fit.manifest["settings"] if fit.finished else None
    return dict(recipe["settings"]) if recipe else {}
