"""One contract for every model in the registry."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from composition.toy_space import (
    GATES,
    INPUTS,
    KEYS,
    PAIRS,
    SPACE,
    VECTORS,
    WORDS,
    D,
    N,
    P,
    U,
    V,
    fit,
    small,
)
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from distcomp import InputError, Space, load_model, make_model
from distcomp.composition.catalogue import as_markdown, describe_models
from distcomp.composition.formulas import Backend
from distcomp.composition.networks import local_winners
from distcomp.composition.registry import is_built_in, registered
from distcomp.core.arrays import cosines

MODELS = [name for name, kind in registered().items() if is_built_in(kind)]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return fit(small(request.param))


def unit(x):
    return x / np.linalg.norm(x)


def relu(x):
    return np.maximum(x, 0)


def lwta(x):
    out = np.zeros_like(x)
    for start in range(0, len(x), 5):
        winner = max(range(start, start + 5), key=lambda place: (x[place], place))
        out[winner] = x[winner]
    return out


def kintsch(u, v, pair):
    def nearest(rows, to):
        return sorted(rows, key=lambda row: -unit(VECTORS[row]) @ unit(to))

    near = nearest([row for row in range(60) if KEYS[row] != pair[0]], u)[:20]
    return u + v + VECTORS[nearest([row for row in near if KEYS[row] != pair[1]], v)[0]]


def adaptation(vector, pair, side):
    others = [w[side] for w in WORDS if w[1 - side] == pair[1 - side] and w[side] != pair[side]]
    company = np.array([unit(SPACE[word]) for word in others])
    weights = np.exp(company @ unit(vector) / 0.1)
    return 0.5 * np.linalg.norm(vector) * weights @ company / weights.sum()


def formula(name, w, facts, u, v, pair):
    """One phrase, by the manual's table."""

    def affine(key, *parts):
        return w[f"W{key}"] @ np.concatenate(parts) + w[f"b{key}"]

    def own(table, side):
        return w[table][facts["words"].index(pair[side])]

    def low_rank(side):
        return own("U", side) @ own("V", side) + np.diag(own("a", side))

    def lexfunc(centred=True):
        rows = [row for row, words in enumerate(WORDS) if words[0] == pair[0]]
        x_mean, y_mean = V[rows].mean(0) * centred, P[rows].mean(0) * centred
        x, y = V[rows] - x_mean, P[rows] - y_mean
        strength = facts["ridge"][facts["predicates"][pair[0]]]
        matrix = np.linalg.solve(x.T @ x + strength * np.eye(D), x.T @ y)
        return (v - x_mean) @ matrix + y_mean

    def expect():
        first, second = map(KEYS.index, pair)
        of_u, of_v = GATES[6] * INPUTS[first], GATES[7] * INPUTS[second] + (second == 0)
        return u + v + 0.3 * (np.linalg.norm(u) * unit(of_v) + np.linalg.norm(v) * unit(of_u))

    s, a, b = facts.get("scale", 1), unit(u), unit(v)
    if name.endswith((".dir", ".bld")):
        units = {"tanh": np.tanh, "rect": relu, "lwta": lwta, "rect+lwta": lambda x: lwta(relu(x))}
        f = affine(2, units[name[:-4]](affine(1, u / s, v / s)))
        f = np.tanh(f) if name.startswith("tanh") else f
        return unit(f) if name.endswith("dir") else (u + v) / 2 + s * f
    return {
        "obs": lambda: P[WORDS.index(pair)],
        "head": lambda: v,
        "dependent": lambda: u,
        "add": lambda: u + v,
        "mul": lambda: u * v,
        "tensor": lambda: np.kron(u, v),
        "conv": lambda: [sum(u[j] * v[(i - j) % D] for j in range(D)) for i in range(D)],
        "kintsch": lambda: kintsch(u, v, pair),
        "wadd": lambda: w["alpha"] * u + w["beta"] * v,
        "mixed": lambda: w["alpha"] * u + w["beta"] * v + w["gamma"] * u * v,
        "dilation": lambda: (u @ u) * v + (w["stretch"] - 1) * (u @ v) * u,
        "fadd": lambda: w["A"] @ u + w["B"] @ v + w["b"],
        "lexfunc": lexfunc,
        "plf": lambda: u + lexfunc(centred=False),
        "kronecker": lambda: u * v,
        "relational": lambda: v * sum(SPACE[head] for word, head in WORDS if word == pair[0]),
        "expect": expect,
        "cexpect": lambda: expect() + np.linalg.norm(expect()) * (w["A"] @ a + w["B"] @ b + w["b"]),
        "cadd": lambda: unit(a + b) + 1.2 * (w["A"] @ a + w["B"] @ b + w["b"]),
        "context": lambda: unit(a + b) + 1.3 * (w["A"] @ a + w["B"] @ b + w["b"]),
        "add.weighted": lambda: a + b,
        "cadapt": lambda: (
            unit(a + b + adaptation(a, pair, 0) + adaptation(b, pair, 1))
            + 1.4 * (w["A"] @ a + w["B"] @ b + w["b"])
        ),
        "adapt": lambda: u + v + adaptation(u, pair, 0) + adaptation(v, pair, 1),
        "matrix": lambda: affine("", a, b),
        "bilinear": lambda: np.einsum("i,kij,j", a, w["E"].reshape(D, D, D), b) + affine("", a, b),
        "transweight": lambda: affine("", relu(affine("_t", a, b))),
        "rae": lambda: s * np.tanh(affine("", u / s, v / s)),
        "rae.deep": lambda: s * np.tanh(affine("", np.tanh(affine(1, u / s, v / s)))),
        "fulllex": lambda: affine("", own("A", 1) @ a, own("A", 0) @ b),
        "mvrnn": lambda: np.tanh(affine("", low_rank(1) @ a, low_rank(0) @ b)),
        "addmask": lambda: a * own("m", 0) + b * own("h", 1),
        "wmask": lambda: affine("", a * own("m", 0), b * own("h", 1)),
    }[name]()


def expected(model, rows):
    w = model.parameters_
    return np.array([formula(model.name, w, model.facts_, U[n], V[n], WORDS[n]) for n in rows])


def test_the_formula(model):
    assert_allclose(
        model.predict(U[:40], V[:40], words=WORDS[:40]), expected(model, range(40)), atol=1e-5
    )


def test_shapes(model):
    width = D if model.in_word_space else D * D
    assert model.predict(U[:0], V[:0], words=[]).shape == (0, width)
    assert model.predict(U[0], V[0], words=WORDS[:1]).shape == (width,)
    before = U.copy(), V.copy()
    assert model.predict(U, V, words=WORDS).shape == (N, width)
    assert_array_equal((U, V), before)


def test_save_and_load(model, tmp_path):
    model.save(tmp_path)
    loaded = load_model(tmp_path, SPACE)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.predict(U, V, words=WORDS), model.predict(U, V, words=WORDS))
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    with pytest.raises(InputError, match="another space"):
        load_model(tmp_path, Space(KEYS, VECTORS[::-1]))


@pytest.mark.slow
def test_seeds(model):
    first = model.predict(U, V, words=WORDS)
    again = pickle.loads(pickle.dumps(clone(model)))  # as on its way to a worker
    assert_array_equal(fit(again).predict(U, V, words=WORDS), first)
    if "seed" in model.get_params():
        assert not np.allclose(fit(again.set_params(seed=1)).predict(U, V, words=WORDS), first)


def test_unseen_words(model):
    words = [("w55", "w56"), WORDS[0]]
    composed = model.predict(VECTORS[[55, PAIRS[0, 0]]], VECTORS[[56, PAIRS[0, 1]]], words=words)
    abstains = model.name in ("obs", "lexfunc", "relational")
    assert model.covers(words).tolist() == [not abstains, True]
    assert np.isfinite(composed).all(axis=1).tolist() == [not abstains, True]
    w, joined = model.parameters_, np.concatenate([unit(VECTORS[55]), unit(VECTORS[56])])
    if model.name in ("fulllex", "wmask", "mvrnn"):
        plain = w["W"] @ joined + w["b"]
        assert_allclose(composed[0], np.tanh(plain) if model.name == "mvrnn" else plain, atol=1e-6)


def test_zero_vectors(model):
    u, v, p = U.copy(), V.copy(), P.copy()
    u[:50], v[25:75], p[60:90] = 0, 0, 0
    fitted = clone(model).fit(u, v, p, words=WORDS, space=SPACE, relation="AN")
    assert np.isfinite(fitted.predict(u, v, words=WORDS)).all()


def count_by_formula(name, words):
    """From the manual's table, with the 20 hidden units and 3 transforms of `small`."""

    def layer(inputs, outputs):
        return (inputs + 1) * outputs

    if name.endswith((".dir", ".bld")):
        return layer(2 * D, 20) + layer(20, D)
    joining, rank = layer(2 * D, D), 3
    untrained = ["obs", "head", "dependent", "add", "mul", "tensor", "conv", "kintsch", "adapt"]
    return {
        **dict.fromkeys([*untrained, "kronecker", "relational", "expect", "add.weighted"], 0),
        **dict.fromkeys(["fadd", "cadd", "cadapt", "cexpect", "context", "matrix"], joining),
        "dilation": 1,
        "wadd": 2,
        "mixed": 3,
        "lexfunc": words * layer(D, D),
        "plf": words * D * D,
        "bilinear": joining + D**3,
        "transweight": 3 * joining + layer(3 * D, D),
        "rae": joining + layer(D, 2 * D),
        "rae.deep": joining + layer(D, 2 * D) + 2 * layer(2 * D, 2 * D),
        "fulllex": joining + words * D * D,
        "mvrnn": joining + 2 * D * D + words * (2 * rank + 1) * D,
        "addmask": words * 2 * D,
        "wmask": joining + words * 2 * D,
    }[name]


def test_the_stated_count_is_the_real_one(model):
    for words in (7, 50):
        assert model.parameter_count(D, words) == count_by_formula(model.name, words)
    held = {name: w.size for name, w in model.parameters_.items()}
    if model.name in ("lexfunc", "plf"):  # a matrix is stored as two factors, square at full rank
        held = {name: held[name] for name in ["image", *["intercept"] * model.intercept]}
    assert sum(held.values()) == count_by_formula(model.name, 50)


@pytest.mark.parametrize(
    ("name", "count"), [("matrix", 80_200), ("wmask", 120_200), ("fulllex", 4_080_200)]
)
def test_published_counts(name, count):
    assert make_model(name).parameter_count(200, 100) == count


def test_cexpect_learns_what_expect_misses():
    wanted = P / np.linalg.norm(P, axis=1, keepdims=True)
    plain = fit(small("expect")).predict(U, V, words=WORDS)
    lengths = np.linalg.norm(plain, axis=1, keepdims=True)
    design = np.array([[*unit(u), *unit(v), 1] for u, v in zip(U, V, strict=True)])
    shift = design @ np.linalg.lstsq(design, wanted - plain / lengths)[0]
    found = fit(small("cexpect", ridge=0)).predict(U, V, words=WORDS)
    assert_allclose(found, plain + lengths * shift, atol=1e-6)


SUPERVISED = [n for n in MODELS if registered()[n].trained and registered()[n].supervised]


@pytest.mark.parametrize("name", [name for name in SUPERVISED if name != "cexpect"])
@pytest.mark.slow
def test_a_planted_function_is_recovered(name):
    teacher, rng = fit(small(name, hidden=5, epochs=1)), np.random.default_rng(1)
    u, v, words = U, V, WORDS
    if name == "lwta.dir":  # it jumps where the winner changes, and many points must show where
        (u, v), words = rng.normal(size=(2, 4 * N, D)), WORDS * 4
    if name in ("lexfunc", "plf"):
        matrices, biases = rng.normal(size=(50, D, D)), rng.normal(size=(50, D))
        p = (
            np.einsum("nij,nj->ni", matrices[PAIRS[:, 0]], V)
            + biases[PAIRS[:, 0]] * teacher.intercept
        )
    else:
        planted = {k: w + 0.3 * rng.normal(size=w.shape) for k, w in teacher.parameters_.items()}
        rows = zip(u, v, words, strict=True)
        p = np.array([formula(name, planted, teacher.facts_, *row) for row in rows])
    settings = {
        "hidden": 60,
        "transforms": 20,
        "dropout": 0,
        "share": 1,
        "epochs": 150,
        "patience": 15,
    }
    if name in ("cadd", "cadapt", "context"):
        # Targets are scaled to length 1, which only a turn of the sum survives.
        turn = np.linalg.qr(rng.normal(size=(D, D)))[0]
        p = np.array([unit(a) for a in u]) @ turn
        v, settings["strength"] = 3 * u, 0
    student = small(name, learning_rate=0.01, **settings)
    student.fit(u[200:], v[200:], p[200:], words=words[200:], space=SPACE)
    composed = student.predict(u[:200], v[:200], words=words[:200])
    if "epochs" in student.get_params():
        miss, untrained = (1 - cosines(x, p[:200]).mean() for x in (composed, (u + v)[:200]))
        assert miss < min(0.02, untrained / 4)
    else:
        assert_allclose(composed, p[:200] + u[:200] * (name == "plf"), atol=1e-5)


@pytest.mark.parametrize("name", ["rae", "rae.deep"])
def test_an_autoencoder_rebuilds_its_input(name):
    rng = np.random.default_rng(0)
    joined = rng.normal(size=(N, D - 1)) @ rng.normal(size=(D - 1, 2 * D))
    u, v = np.hsplit(joined, 2)
    model = make_model(name, learning_rate=0.01).fit(u[200:], v[200:])
    assert np.mean((model.rebuild(u[:200], v[:200]) - joined[:200]) ** 2) < 0.02 * np.mean(
        joined**2
    )


def test_the_last_unit_wins_a_tie():
    values = np.array([[2.0, 0, 2, 1, -1, -3, -2, -2, -5, -4]])
    assert local_winners(Backend(np), values, 5).tolist() == [[0, 0, 2, 0, 0, 0, 0, -2, 0, 0]]


@pytest.mark.parametrize(
    ("base", "start"),
    [("mean", (U + V) / 2), ("product", U * V), ("unit-sum", [unit(x) for x in U + V])],
)
def test_a_blend_starts_at_its_base(base, start):
    model = fit(small("rect.bld", base=base, learning_rate=1e-12))
    assert_allclose(model.predict(U, V), start, atol=1e-5)


@pytest.mark.parametrize("name", ["fulllex", "wmask"])
def test_an_unseen_word_can_borrow(name):
    model = fit(small(name, borrow=True))
    assert_array_equal(
        model.predict(U[0], V[0], words=[("new", "newer")]),
        model.predict(U[0], V[0], words=WORDS[:1]),
    )


def test_tensor_cosines_factorise():
    from distcomp.composition.protocol import Inputs

    model = make_model("tensor")
    direct = cosines(model.predict(U, V), model.predict(P, U))
    assert_allclose(model.similarity(Inputs(U, V), Inputs(P, U)), direct, atol=1e-12)


def test_a_phrase_of_mvrnn_has_a_matrix():
    model = fit(small("mvrnn"))
    assert_allclose(model.phrase_matrices(U[:1], V[:1], [("x", "y")])[0], np.eye(D))


def test_the_verb_is_the_predicate_of_its_object():
    model = make_model("lexfunc").fit(U, V, P, words=WORDS, relation="VO")
    assert model.covers([("new", "w1"), ("w1", "new")]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: make_model("fad"), "Did you mean 'fadd'"),
        (lambda: make_model("fadd", rigde=1), "Did you mean 'ridge'"),
        (lambda: make_model("fadd", ridge=-1), "ridge is '-1'"),
        (lambda: make_model("lwta.dir", hidden=7), "multiple of block"),
        (lambda: make_model("fadd").predict(U, V), "not been fitted"),
        (lambda: make_model("fadd").fit(U, V, P[1:]), "p has shape"),
        (lambda: make_model("fadd").fit(U, V, P * np.nan), "row 0 of p"),
        (lambda: make_model("fadd").fit(U, V, P).predict(U[:, 1:], V[:, 1:]), "4 dimensions"),
        (lambda: make_model("obs").fit(U, V, P), "space="),
        (lambda: make_model("wmask").fit(U, V, P), "needs words="),
    ],
)
def test_misuse_is_explained(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_the_manual_has_the_registrys_table():
    rows = [row for row in describe_models(200, 100) if row["name"] in MODELS]
    assert all(row["formula"] and row["use"] and row["citation"] for row in rows)
    assert as_markdown(rows) in (Path(__file__).parents[2] / "docs/models.md").read_text()
