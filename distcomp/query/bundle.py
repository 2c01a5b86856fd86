"""Choose what a bundle holds: spaces, their models and scores, and no text or path."""

from collections.abc import Sequence

from distcomp.composition.registry import model_class
from distcomp.core.errors import InputError, suggest
from distcomp.files.compression import check_packing
from distcomp.files.output import Output
from distcomp.query.contents import RunContents
from distcomp.spaces.encoder import ENCODER
from distcomp.spaces.registry import SPACES
from distcomp.store.artefact import MANIFEST, Artefact
from distcomp.store.bundles import write_bundle
from distcomp.store.location import STORE, Location
from distcomp.store.record import RunRecord, VariantRecord

_SETTINGS = (
    "vocabulary",
    "count",
    "weighting",
    "compose",
    "model_settings",
    "senses",
    "idioms",
    "sketch",
    "recommend",
    "language",
)


def bundle(
    run: RunContents, output: Output, spaces: Sequence[str], models: Sequence[str], examples: bool
) -> None:
    check_packing(output.checked().name, possible=(".zip",))
    stored = [run.stored(name) for name in dict.fromkeys(spaces)] or [run.stored(None)]
    names = [space.name for space in stored]
    variants = _variants(run, names, models)
    whole = ["words", "phrases", "forms", "reader", *names]
    if examples:
        whole += ["examples", "documents"]
    whole += [f"{name}/{part}" for name in names for part in ("phrases", "expectations")]
    counting = (model_class(variant.model).needs_arcs for variant in variants if not variant.code)
    whole += ["arc-counts"] * (any(counting) or any(space.expectations for space in stored))
    whole += [name for name in run.artefacts if name.startswith("training/")]
    whole += [name for variant in variants for name in variant.fits.values()]
    whole += ["contexts"] * any("blocks" in space.vectors.info for space in stored)
    scores = [each.scores for each in [*variants, run.record.encoder] if each]
    figures = ["comparison", *(name for each in scores for name in each.values())]

    files: dict[str, Location] = {}
    for artefact in filter(None, map(run.built, whole)):
        chosen = artefact.info.get("chosen")  # of a grid
        for each in [artefact, *([Artefact(artefact.store, "fit", chosen)] if chosen else [])]:
            files |= {f"{STORE}/{each.name}/{name}": each / name for name in each.folder.files()}
    for artefact in filter(None, map(run.built, figures)):
        files[f"{STORE}/{artefact.name}/{MANIFEST}"] = artefact / MANIFEST
    record = _record(run, names, variants, {*whole, *figures})
    write_bundle(output, record, files, run.inputs.fingerprints())


def _variants(run: RunContents, spaces: list[str], models: Sequence[str]) -> list[VariantRecord]:
    labels = list(dict.fromkeys(label for space in spaces for label in run.labels(space)))
    usual = [run.default_label(spaces[0])]
    wanted = [label for name in models for label in (usual if name == "default" else [name])]
    for name in models:
        if name not in ("default", *labels):
            raise InputError(f"{spaces[0]} has no trained model {name!r}. {suggest(name, labels)}")
    return [
        variant
        for variant in run.record.variants
        if variant.space in spaces
        and variant.label in (wanted or labels)
        and all(map(run.built, variant.fits.values()))
    ]


def _record(
    run: RunContents, spaces: list[str], variants: list[VariantRecord], kept: set[str]
) -> RunRecord:
    record, labels = run.record, [(v.label, v.space) for v in variants]
    preferred = run.default_label(spaces[0]), spaces[0]
    composing = (n for n, (label, _) in enumerate(labels) if label != "obs")
    shaping = {*_SETTINGS, "seed", "seeds", *SPACES} - {ENCODER}  # whose name may be a path
    return RunRecord(
        settings={key: value for key, value in record.settings.items() if key in shaping},
        relations=record.relations,
        relations_in_use=record.relations_in_use,
        spaces=spaces,
        artefacts={name: own for name, own in record.artefacts.items() if name in kept},
        unbuilt=[name for name in record.artefacts if name in kept and not run.built(name)],
        variants=variants,
        encoder=record.encoder and record.encoder.model_copy(update={"against": run.encoder_rival}),
        default=labels.index(preferred) if preferred in labels else next(composing, None),
    )
