import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

import distcomp
from distcomp.spaces.encoder import Encoder

PAIRS = [
    (f"{a} {b}", f"{c} {d}")
    for a, c in (("red", "blue"), ("old", "big"), ("rusty", "purple"))
    for b, d in (
        ("car", "van"),
        ("violin", "dog"),
        ("pot", "pan"),
        ("cat", "kitten"),
        ("bus", "cello"),
        ("zebra", "car"),
    )
]
RATINGS = np.random.default_rng(0).integers(1, 8, len(PAIRS))


@pytest.fixture(scope="module")
def encode(encoder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(Encoder(encoder).folder())).encode


@pytest.fixture(scope="module")
def ratings(tmp_path_factory):
    path = tmp_path_factory.mktemp("ratings") / "mine.csv"
    path.write_text("".join(f"{a},{b},{n}\n" for (a, b), n in zip(PAIRS, RATINGS, strict=True)))
    return path


@pytest.fixture(scope="module")
def expected(encode):
    first, second = (encode(list(side)) for side in zip(*PAIRS, strict=True))
    return spearmanr(np.sum(first * second, axis=1), RATINGS).statistic


@pytest.fixture(scope="module")
def encoded_run(encoder, ratings, small_corpus):
    return distcomp.run(
        corpus=small_corpus,
        output=ratings.parent / "run",
        encoder=encoder,
        spaces=["svd", "encoder"],
        models=["add", "cadd"],
        tasks=["rank", {"kind": "phrase-similarity", "path": str(ratings)}],
        cluster="inline",
    )


def test_it_is_one_more_model_in_the_results(cli, encoded_run, encoder, expected):
    (row,) = (row for row in encoded_run.result_rows() if row["model"] == encoder)
    assert (row["task"], row["coverage"]) == ("mine", 1)  # it needs no word of the corpus
    assert row["value"] == pytest.approx(expected, abs=1e-4)
    assert row["common_n"] == 15 and row["p"] is not None
    for form in ([], ["--csv"], ["--latex"]):
        assert encoder in cli("results", encoded_run.path, *form).stdout
    assert encoder in (encoded_run.path / "report.html").read_text()


def test_it_joins_a_finished_run_from_a_folder(
    cli, small_run, encoder, ratings, expected, tmp_path
):
    shutil.copytree(Encoder(encoder).folder(), tmp_path / "mine")
    arguments = ratings, "--kind", "phrase-similarity", "--encoder", tmp_path / "mine", "--json"
    row = json.loads(cli("evaluate", small_run.path, *arguments).stdout)[-1]
    assert (row["model"], row["value"]) == ("mine", pytest.approx(expected, abs=1e-4))


def test_it_supplies_the_vectors_of_words_and_phrases(encoded_run, encode):
    space = encoded_run.space("encoder")
    assert_allclose(space["violin"], encode("violin"), atol=1e-5)
    observed = encoded_run.compose("red tape", model="obs", space="encoder")
    assert_allclose(observed, encode("red tape"), atol=1e-5)
    scores = encoded_run.results().query("space == 'encoder' and metric == 'cosine'")
    scores = scores[scores.subset == "all"].set_index("model").value
    assert scores["cadd"] > scores["add"]


def test_a_wrong_name_is_refused_before_any_work(build, small_corpus, tmp_path):
    with pytest.raises(distcomp.InputError, match="could not be downloaded"):
        build(small_corpus, encoder="nobody/nothing", spaces="encoder")
    assert not list(tmp_path.rglob("tokens"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no model"),
        ({"config.json": "{}", "pytorch_model.bin": ""}, "reads no pickle"),
        ({"modules.json": '[{"type": "mine.Module"}]', "model.safetensors": ""}, "code of its own"),
        ({"modules.json": "{", "model.safetensors": ""}, "not a list of modules"),
    ],
)
def test_a_folder_may_hold_only_weights(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(distcomp.InputError, match=message):
        Encoder(str(tmp_path))(["car"])
