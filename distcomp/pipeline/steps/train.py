"""Fit the models, with one Dask task and one artefact for each fit."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from distcomp.composition.composer import inputs_of
from distcomp.composition.gradient import GradientModel
from distcomp.composition.protocol import Inputs, Model
from distcomp.core.arrays import dense, unit
from distcomp.core.errors import DistcompError, FitError, SettingError, plural
from distcomp.core.phrase import ANY_RELATION, EVERY_RELATION
from distcomp.core.space import Space
from distcomp.native.devices import CPU, using
from distcomp.pipeline.memory_scheduling import each_within_memory, most_memory, pool_for
from distcomp.pipeline.plan import Plan, RunStep, Variant, model_recipe
from distcomp.pipeline.progress import Sizes
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps import selection
from distcomp.spaces.stored import StoredSpace
from distcomp.store.artefact import Artefact
from distcomp.store.location import DamagedError

MIN_EXAMPLES = 3
WORKER_ITSELF = 600 << 20  # Python and torch


class Fit(NamedTuple):
    name: str
    model: Model
    space: StoredSpace
    normalise: bool
    training: Artefact
    relation: str
    into: Artefact
    in_grid: bool

    @property
    def sizes(self) -> tuple[int, int, int]:
        """Dimensions, examples and distinct words."""
        examples, words = (
            self.training.info[n].get(self.relation, 0) for n in ("examples", "words")
        )
        return self.space.vectors.info["shape"][1], examples, words


class FitsStep(RunStep):
    """It also declares the variants, with or without fits, which later steps score."""

    name = "fits"
    stage = "train"

    def declare(self, plan: Plan) -> None:
        config = plan.config
        for space, training, label in product(
            config.space_names, config.training_sets, plan.models
        ):
            grid = plan.models[label]
            lacks_slots = grid[0].needs_slots and not plan.space(space).expectations
            if lacks_slots or (space == "ppmi" and grid[0].trained):
                continue
            seeded = "seed" in type(grid[0]).model_fields
            for seed in dict.fromkeys(config.seeds if seeded and config.seeds else [config.seed]):
                points = [
                    model.model_copy(update={"seed": seed} if seeded else {}) for model in grid
                ]
                variant = Variant(
                    plan.space(space),
                    training,
                    label,
                    points,
                    seed,
                    config.compose.normalise,
                    plan.context_weights,
                )
                plan.variants.append(variant)
                if grid[0].trained or len(grid) > 1:
                    for relation in plan.relations if grid[0].supervised else [EVERY_RELATION]:
                        self._declare_fits(plan, variant, relation)

    def _declare_fits(self, plan: Plan, variant: Variant, relation: str) -> None:
        """With a grid, each point is a fit of its own, and another artefact records the choice."""
        name, space = f"fit/{variant.title}/{relation}", variant.space
        inputs = [space.vectors, space.phrase_vectors, plan[f"training/{variant.training}"]]
        fits, in_grid = [], len(variant.grid) > 1
        for number, model in enumerate(variant.grid):
            settings = {**model_recipe(model, variant.normalise), "relation": relation}
            fits.append(plan.add(self, name + f"/{number}" * in_grid, "fit", settings, inputs))
        variant.fits[relation] = plan.add(self, name, "choice", {}, fits) if in_grid else fits[0]

    def reads(self, plan: Plan) -> list[Artefact]:
        return [each for variant in plan.variants for each in variant.space.artefacts]

    def build(self, plan: Plan, session: Session) -> None:
        missing = {fit.into: fit for fit in fits_of(plan) if not fit.into.finished}
        # The longest first, so that no worker is left with one at the end.
        fits = sorted(
            missing.values(), key=lambda fit: -fit.model.effort * fit.sizes[0] * fit.sizes[1]
        )
        needs = [fit.model.memory_needed(*fit.sizes) + WORKER_ITSELF for fit in fits]
        on_gpu = plan.config.device != CPU
        pools = [pool_for(session, on_gpu and isinstance(fit.model, GradientModel)) for fit in fits]
        for fit, need, pool in zip(fits, needs, pools, strict=True):
            if need > (most := most_memory(session, pool)):
                problem = fit.model.too_large(*fit.sizes, most)
                advice = " Fewer --workers also leave each one more memory." * (session.workers > 1)
                advice = f" Or raise cluster.{pool}.memory." if session.pools else advice
                raise SettingError(f"{problem}{advice}")
        work = Sizes([fit.model.effort * max(1, fit.sizes[0] * fit.sizes[1]) for fit in fits], "")
        fitting = partial(_fit, plan.config.device)
        for number, outcome in each_within_memory(
            session, "fitting", fitting, fits, needs, pools, work
        ):
            fit = fits[number]
            # That a point diverges is a finding of its grid, and is kept like any other.
            if "failure" not in outcome or (fit.in_grid and outcome["diverged"]):
                fit.into.commit(outcome)
            else:
                plan.failures[fit.name] = outcome["failure"]
        for name in plan.unfinished(self):
            if plan[name].kind == "choice":
                _choose(plan, name)

    def summary(self, plan: Plan) -> list[str]:
        fits = [fit for fit in fits_of(plan) if fit.into.finished]
        done = {fit.relation for fit in fits if fit.into.info["examples"]}
        lines = [plural(len({fit.into for fit in fits if fit.into.info["examples"]}), "fit")]
        if on_gpu := sum(fit.into.info.get("device", CPU) != CPU for fit in fits):
            lines.append(f"{on_gpu:,} of them on a GPU")
        untrained = sorted({fit.relation for fit in fits} - done - {ANY_RELATION, EVERY_RELATION})
        if untrained and ANY_RELATION not in done:
            lines.append(
                f"too few phrases with a non-zero vector to train on in {', '.join(untrained)}"
            )
        if idle := sorted(
            {fit.name[4:] for fit in fits if fit.into.info.get("untrained") and not fit.in_grid}
        ):
            count = plural(len(idle), "fit")
            lines.append(f"no epoch beat the starting weights of {count}, such as {idle[0]}")
        for variant in plan.variants:
            lines += _choices(variant) if len(variant.grid) > 1 else []
        return lines


def fits_of(plan: Plan) -> Iterator[Fit]:
    for v in plan.variants:
        training, in_grid = plan[f"training/{v.training}"], len(v.grid) > 1
        for relation, (number, model) in product(v.fits, enumerate(v.grid)):
            into = plan[(name := f"fit/{v.title}/{relation}") + f"/{number}" * in_grid]
            yield Fit(name, model, v.space, v.normalise, training, relation, into, in_grid)


def _choose(plan: Plan, name: str) -> None:
    """The first point with the best mean cosine on the dev split."""
    points = plan[name].inputs
    if not all(point.finished for point in points):
        plan.failures.setdefault(name, "a point of its grid could not be fitted.")
    elif not (sound := [point for point in points if "failure" not in point.info]):
        plan.failures[name] = points[0].info["failure"]
    else:
        best = max(sound, key=lambda point: point.info.get("dev_cosine") or -1)
        tried = [
            {"fit": point.key, "dev_cosine": None, "diverged": False, **point.info}
            for point in points
        ]
        plan[name].commit(
            {**best.info, "chosen": best.key, "place": points.index(best), "grid": tried}
        )


def _fit(device: str, fit: Fit) -> dict[str, Any]:
    """What the fit's manifest should say, or why it failed."""
    started, space = time.time(), fit.space.open()
    u, v, p, words = _examples(fit, space, "train")
    if len(p) < MIN_EXAMPLES and fit.model.trained:
        return {"examples": 0}
    model, dev = fit.model.model_copy(deep=True), _examples(fit, space, "dev")
    own = space.unit() if fit.normalise and model.needs_space else space
    kept = (fit.into.scratch / "checkpoint").url
    try:
        with using(device):
            given = {"words": words, "space": own, "relation": fit.relation}
            model.fit(u, v, p, validation=dev, checkpoint=kept, **given)
        merit = model.merit(Inputs(dev[0], dev[1], dev[3]), dev[2]) if len(dev[2]) else None
    except (OSError, DamagedError):
        raise
    except Exception as error:  # whatever one model does, the others go on
        cause = str(error) if isinstance(error, DistcompError) else repr(error)
        return {"examples": 0, "failure": cause, "diverged": isinstance(error, FitError)}
    model.save(fit.into.folder.url)
    curve = model.facts_.get("curve")
    return {
        "examples": max(len(p), 1),
        "dev_cosine": merit,
        "untrained": bool(curve and min(curve) == curve[0]),
        "seconds": time.time() - started,
        "device": model.facts_.get("device", CPU),
    }


def _examples(fit: Fit, space: Space, split: str) -> tuple[Any, ...]:
    observed = space.observed
    rows = selection.read_split(fit.training, split, fit.relation)
    rows = rows[observed.scales[rows] > 0]
    u, v, words = inputs_of(space, [observed.phrases[row] for row in rows], fit.normalise)
    p = dense(observed.vectors[rows])
    return u, v, unit(p) if fit.normalise else p, words


def _choices(variant: Variant) -> list[str]:
    points = [model.model_dump() for model in variant.grid]
    varied = [key for key in points[0] if any(point[key] != points[0][key] for point in points)]
    lines = []
    for relation, choice in variant.fits.items():
        if choice.finished and choice.info["examples"]:
            chosen = ", ".join(f"{key} {points[choice.info['place']][key]}" for key in varied)
            lost = sum(point["diverged"] for point in choice.info["grid"])
            remarks = f" ({lost} diverged)" * bool(lost)
            remarks += " (the first: there are no dev phrases)" * (
                choice.info["dev_cosine"] is None
            )
            lines.append(f"{variant.title}/{relation}: chose {chosen}{remarks}")
    return lines
