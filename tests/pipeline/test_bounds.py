"""Every numeric setting has bounds. Past them it is refused, and within them the result is finite.

The settings are found in their classes, so a new one needs nothing here.
"""

import math
import random
import shutil
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pytest
from composition.toy_space import WORDS, U, V, fit, small
from pydantic import BaseModel
from scipy.sparse import csr_array

import distcomp
from distcomp.composition.registry import registered
from distcomp.core.errors import FitError, InputError
from distcomp.corpus.generated import write_demo_corpus
from distcomp.pipeline.config import Config
from distcomp.spaces.basis import Basis

# Time or memory grows with these, so they are not run at their greatest.
COSTLY = {"epochs", "rounds", "attempts", "line_searches", "hidden", "transforms", "rank"}
COSTLY |= {"nnse.dimensions", "slots.dimensions"}
FINEST = {"blocks.bytes": 5_000}  # a task for each byte would take minutes
QUICK = {
    "svd.dimensions": 5,
    "nnse.input_dimensions": 5,
    "nnse.rounds": 3,
    "nmf.dimensions": 3,
    "nmf.rounds": 2,
    "nmf.attempts": 2,
    "slots.epochs": 1,
    "reader.tokens": 0,
    "index": False,
    "relations": ["AN"],
    "tasks": ["rank"],
    "models": ["fadd"],
}


class Range(NamedTuple):
    kind: type
    low: float
    high: float

    def within(self, key):
        """Both ends, and a value between them of any magnitude."""
        costly = not COSTLY.isdisjoint({key, key.rpartition(".")[2]})
        low, high = FINEST.get(key, self.low), 4 if costly else self.high
        between = math.exp(random.Random(key).uniform(math.log(low or high / 1e9), math.log(high)))
        return list(dict.fromkeys([low, self.kind(between), high]))

    def beyond(self):
        return [self.low - 1, self.high * 2, math.inf, math.nan, 10**400, True]


def ranges(annotation, key="", limits=()):
    if annotation in (int, float):
        limits = [each for limit in limits for each in getattr(limit, "metadata", [limit])]
        found = {n: [getattr(x, n) for x in limits if hasattr(x, n)] for n in ("ge", "le", "lt")}
        below = [x - 1 if annotation is int else x - 1e-9 for x in found["lt"]]
        assert found["ge"] and found["le"] + below, f"{key} has no bounds"
        yield key, Range(annotation, max(found["ge"]), min(found["le"] + below))
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield from ranges(field.annotation, f"{key}.{name}".lstrip("."), field.metadata)
    else:
        for inner in get_args(annotation):
            yield from ranges(inner, key, getattr(annotation, "__metadata__", ()))


# An entry of `corpus` has the keys of `ingest`.
OF_A_RUN = {key: own for key, own in ranges(Config) if not key.startswith("corpus.")}
OF_MODELS = {name: dict(ranges(kind)) for name, kind in registered().items()}


def settings_with(key, value, folder):
    section = key.partition(".")[0]
    given = {"corpus": folder / "corpus.conllu.gz", **QUICK, key: value}
    if section in ("slots", "joint", "nnse", "nmf"):
        given["spaces"] = section
    if section == "vectors":
        given |= {
            "corpus": [],
            "vectors": {"path": folder / "vectors.txt", "limit": given.pop(key)},
        }
    elif key == "ingest.columns":
        given[key] = {"form": 2, "tag": value}
    elif key == "training.split":
        given[key] = [value, 1, value]
    return given


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bounds")
    write_demo_corpus(folder / "corpus.conllu.gz", sentences=300)
    (folder / "vectors.txt").write_text("old 1 2\ncar 3 1\nman 0 1\n")
    settings = settings_with("seed", 0, folder)
    distcomp.run(output=folder / "run", settings=settings, cluster="inline", until="weight")
    return folder


@pytest.mark.parametrize("key", OF_A_RUN)
@pytest.mark.slow
def test_a_setting_of_a_run(key, folder, tmp_path):
    def run(value, output):
        settings = settings_with(key, value, folder)
        return distcomp.run(output=output, settings=settings, cluster="inline", until="evaluate")

    for value in OF_A_RUN[key].beyond():
        with pytest.raises(InputError, match=key):
            run(value, tmp_path / "none")
        assert not (tmp_path / "none").exists()
    for value in OF_A_RUN[key].within(key):
        output = tmp_path / str(value)
        if not key.startswith("blocks."):  # which would rebuild nothing
            shutil.copytree(folder / "run", output)
        try:
            made = run(value, output)
        except InputError as error:  # the data allow less than the bounds do
            assert any(own.rpartition(".")[2] in str(error) for own in (key, "svd.dimensions"))
            continue
        for vectors in (made.space().vectors, made.space().observed.vectors):
            assert np.isfinite(abs(vectors).sum()), value
        assert all(np.isfinite(row["value"]) for row in made.result_rows() if row["n"]), value


@pytest.mark.parametrize("name", [name for name, own in OF_MODELS.items() if own])
@pytest.mark.slow
def test_the_settings_of_a_model(name):
    for key, own in OF_MODELS[name].items():
        for value in own.beyond():
            with pytest.raises(InputError, match=key):
                small(name, **{key: value})
        for value in own.within(key):
            try:
                optimizer = "cg" if key == "line_searches" else "adam"
                given = {"epochs": 1, "batch_size": 500, "optimizer": optimizer}
                model = small(name, **given | {key: [value] if key == "ridge_grid" else value})
            except InputError as error:
                assert key in str(error)
                continue
            try:
                composed = fit(model).predict(U, V, words=WORDS)[model.covers(WORDS)]
            except FitError as error:  # a grid reports this as a finding
                assert "diverged" in str(error) and key in ("learning_rate", "weight_decay")
            else:
                assert np.isfinite(composed).all(), (key, value)


def test_an_exponent_that_would_overflow_on_these_counts():
    basis, rows = Basis(np.array([1e6]), np.ones((1, 1), np.float32)), csr_array([[1e6]])
    assert basis.project(rows, 2)[0, 0] == pytest.approx(1e12)
    with pytest.raises(InputError, match="too long"):
        basis.project(rows, 4)


def test_the_manual_states_the_bounds():
    def shown(number):
        powers = {2**63 - 1: "2⁶³ − 1", 2**32 - 1: "2³² − 1", 1 - 1e-9: "below 1"}
        return powers.get(number) or f"{number:,.10g}".replace("+", "")

    everything = OF_A_RUN | {key: x for own in OF_MODELS.values() for key, x in own.items()}
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text().partition("## Bounds")[2]
    rows = {row.split(" | ")[0][2:]: row for row in page.splitlines()}
    for key, (_, low, high) in everything.items():
        if high != 2**63 - 1:
            assert f"`{key}`" in rows.get(span := f"{shown(low)} to {shown(high)}", ""), span
