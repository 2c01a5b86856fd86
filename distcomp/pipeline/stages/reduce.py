"""reduce: fit each space to the words, then project words and phrases alike."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from distcomp.core.arrays import Matrix
from distcomp.core.errors import SettingError
from distcomp.pipeline.decomposition import truncated_svd
from distcomp.pipeline.dictionary import learn_dictionary
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.session import Session
from distcomp.pipeline.stages import encoding
from distcomp.spaces.encoder import ENCODER
from distcomp.spaces.nnse import import_spams
from distcomp.spaces.stored import read_basis, read_dictionary
from distcomp.store.artefact import Artefact
from distcomp.store.dense import map_matrix, read_arrays, write_arrays, write_matrix
from distcomp.store.location import Location
from distcomp.store.sparse import BlockMatrix, Span

_USUAL_DIMENSIONS = 300
_CODED_AT_ONCE = 4_096
_SETTING_OF = {"svd": "svd.dimensions", "nnse-input": "nnse.input_dimensions"}


def declare(plan: Plan) -> None:
    config = plan.config
    if "svd" in config.space_names:
        _declare_svd(plan, "svd", config.svd.dimensions, config.svd.exponent)
    if ENCODER in config.space_names:
        encoding.declare(plan)
    if "nnse" in config.space_names:
        if config.nnse.solver == "spams":
            import_spams()
        source = "vectors" if config.vectors else "nnse-input"
        if not config.vectors:
            _declare_svd(plan, source, config.nnse.input_dimensions, 1.0)
        settings = {**config.nnse.model_dump(exclude={"input_dimensions"}), "seed": config.seed}
        dictionary = plan.add("reduce", "nnse/dictionary", "dictionary", settings, [plan[source]])
        plan.add("reduce", "nnse", "nnse", {}, [plan[source], dictionary])
        plan.add(
            "reduce", "nnse/phrases", "phrase-nnse", {}, [plan[f"{source}/phrases"], dictionary]
        )


def _declare_svd(plan: Plan, name: str, dimensions: int | str, exponent: float) -> None:
    words, phrases = plan["ppmi"], plan["ppmi/phrases"]
    basis = plan.add("reduce", f"{name}/basis", "basis", {"dimensions": dimensions}, [words])
    plan.add("reduce", name, "svd", {"exponent": exponent}, [words, basis])
    plan.add("reduce", f"{name}/phrases", "phrase-svd", {"exponent": exponent}, [phrases, basis])


def check(plan: Plan) -> None:
    """Refuse too many dimensions as soon as the matrix's shape is known."""
    for name in _SETTING_OF:
        if name in plan and plan["contexts"].finished:
            rows, columns = plan["words"].info["words"], plan["contexts"].info["contexts"]
            asked = plan[f"{name}/basis"].recipe["settings"]["dimensions"]
            if asked != "auto" and asked > min(rows, columns):
                cause = f"the matrix has only {rows:,} words and {columns:,} contexts"
                raise _too_many(name, asked, cause, min(rows, columns))


def _too_many(name: str, asked: int, cause: str, most: int) -> SettingError:
    return SettingError(
        f"{_SETTING_OF[name]} is {asked:,}, but {cause}.\n"
        f"Set it to {most} or less, or to auto; finished work is kept."
    )


def build(plan: Plan, session: Session) -> None:
    for name in plan.unfinished("reduce"):
        if not all(source.finished for source in plan[name].inputs):
            plan[name].scratch.remove()  # made from a source that has since been lost
    for name in plan.unfinished("reduce"):
        if (into := plan[name]).finished:  # under another name
            continue
        label = f"{name.split('/')[0]} of {'phrases' if '/' in name else 'words'}"
        source, *fitted = into.inputs
        if into.kind == "basis":
            _fit_basis(name.split("/")[0], BlockMatrix(source), into, session)
        elif into.kind == "dictionary":
            _fit_dictionary(plan, source, into, session)
        elif into.kind in encoding.KINDS:
            _encode(plan, label, into, session)
        elif fitted[0].kind == "basis":
            rows, exponent = BlockMatrix(source), into.recipe["settings"]["exponent"]
            project = partial(_onto_basis, fitted[0], exponent, rows)
            _project(label, project, rows.spans, fitted[0].info["dimensions"], into, session)
        else:
            spans = _spans(source.info["shape"][0])
            project = partial(_onto_dictionary, fitted[0], source)
            _project(label, project, spans, fitted[0].info["dimensions"], into, session)


def _spans(rows: int) -> list[Span]:
    return [(start, min(start + _CODED_AT_ONCE, rows)) for start in range(0, rows, _CODED_AT_ONCE)]


def _encode(plan: Plan, label: str, into: Artefact, session: Session) -> None:
    assert plan.encoder
    rows, width = plan["words"].info["words"], 0
    if of_phrases := into != plan[ENCODER]:
        rows, width = sum(plan["phrases"].info["phrases"].values()), plan[ENCODER].info["shape"][1]
    project = partial(encoding.encode, plan.encoder, plan.space(ENCODER), of_phrases)
    _project(label, project, _spans(rows), width, into, session)


def usual_dimensions(rows: int, columns: int) -> int:
    return min(_USUAL_DIMENSIONS, max(2, min(rows, columns) // 8), rows, columns)


def _fit_basis(name: str, matrix: BlockMatrix, into: Artefact, session: Session) -> None:
    if not matrix.artefact.info["cells"]:
        raise SettingError(
            "weighting left no value above 0, so there is nothing to reduce.\n"
            "Lower weighting.shift, or use a larger corpus."
        )
    asked = into.recipe["settings"]["dimensions"]
    k = usual_dimensions(*matrix.shape) if asked == "auto" else asked
    basis = truncated_svd(matrix, k, into.scratch, session)
    if basis.rank < k and asked != "auto":
        raise _too_many(name, k, f"the matrix has only {basis.rank:,} independent ones", basis.rank)
    basis = basis.leading(basis.rank)
    arrays = {"singular_values": basis.singular_values, "vectors": basis.vectors.astype(np.float32)}
    write_arrays(into / "basis.safetensors.zst", arrays)
    into.commit({"dimensions": basis.rank})


def _fit_dictionary(plan: Plan, source: Artefact, into: Artefact, session: Session) -> None:
    settings = plan.config.nnse
    atoms = source.info["shape"][1] if settings.dimensions == "auto" else settings.dimensions
    learnt, history = learn_dictionary(
        source / "vectors.npy", atoms, settings, plan.config.seed, into.scratch, session
    )
    write_arrays(into / "dictionary.safetensors.zst", {"atoms": learnt.atoms})
    into.commit({"dimensions": atoms, "lambda": learnt.strength, "history": history})


def _onto_basis(basis: Artefact, exponent: float, rows: BlockMatrix, span: Span) -> Matrix:
    return read_basis(basis).project(rows.read(span), exponent)


def _onto_dictionary(dictionary: Artefact, source: Artefact, span: Span) -> Matrix:
    return read_dictionary(dictionary).project(map_matrix(source / "vectors.npy")[slice(*span)])


def _project(
    label: str,
    project: Callable[[Span], Matrix],
    spans: Sequence[Span],
    width: int,
    into: Artefact,
    session: Session,
) -> None:
    parts = session.map(label, partial(_store_block, project, into), spans)
    into.commit(session.one("joining blocks", partial(_join, parts, width), into / "vectors.npy"))


def _store_block(project: Callable[[Span], Matrix], into: Artefact, span: Span) -> Location:
    place = into.scratch / f"rows-{span[0]}-{span[1]}"
    if not place.exists():
        write_arrays(place, {"vectors": project(span)})
    return place


def _join(parts: list[Location], width: int, place: Location) -> dict[str, object]:
    shape = write_matrix(place, width, (read_arrays(part)["vectors"] for part in parts))
    return {"shape": shape, "cells": int(np.count_nonzero(map_matrix(place)))}


def summary(plan: Plan) -> list[str]:
    dense = [name for name in ("svd", ENCODER) if name in plan]
    lines = [f"{name}: {plan[name].info['shape'][1]:,} dimensions" for name in dense]
    if "nnse" in plan:
        (rows, atoms), source = plan["nnse"].info["shape"], plan["nnse"].inputs[0]
        density, wanted = (
            plan["nnse"].info["cells"] / (rows * atoms),
            plan.config.nnse.target_density,
        )
        lines.append(
            f"nnse: {atoms:,} dimensions from {source.info['shape'][1]:,}, "
            f"lambda {plan['nnse/dictionary'].info['lambda']:.3g}, {density:.1%} non-zero"
            + f", which is as near to {wanted or 0:.1%} as any lambda came"
            * bool(wanted and abs(density / wanted - 1) > 0.1)
        )
    return lines
