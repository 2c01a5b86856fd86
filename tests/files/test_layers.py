"""Layers of YAML, for configurations and cluster profiles alike."""

import pytest

from distcomp import InputError
from distcomp.cluster.profile import load_profile
from distcomp.pipeline.config_files import load_config, parse_assignments
from distcomp.pipeline.model_list import list_models

BOMB = ["&n0 [w, w, w, w]", *(f"&n{n + 1} [*n{n}, *n{n}, *n{n}, *n{n}]" for n in range(30))]
MERGES = ["&n0 {w: 1}", *(f"&n{n + 1} {{<<: [*n{n}, *n{n}]}}" for n in range(60))]
FAULTY = [f"[{', '.join(BOMB)}]", f"[{', '.join(MERGES)}]", "&me [1, *me]", "&me {a: *me}"]
FAULTY += ["!!int x", "!!bool maybe", "!!timestamp x", "!!binary abcd", "[!mine x]", "{[a]: 1}"]
FAULTY += ["a\x07b"]


@pytest.fixture
def load(tmp_path):
    def config(content, *assignments):
        (tmp_path / "c.yaml").write_text(content)
        return load_config(tmp_path / "c.yaml", parse_assignments(assignments))[0]

    return config


@pytest.mark.parametrize("value", FAULTY, ids=lambda value: ascii(value[:15]))
def test_faulty_yaml_gets_one_message(load, tmp_path, value):
    with pytest.raises(InputError, match=r"c\.yaml, line 2: "):
        load(f"# mine\nseed: {value}\n")
    with pytest.raises(InputError):
        load("", f"seed={value}")
    (tmp_path / "p.yaml").write_text(f"extends: slurm\nworkers.max: {value}\n")
    with pytest.raises(InputError, match=r"p\.yaml, line 2: "):
        load_profile(tmp_path / "p.yaml")


@pytest.mark.parametrize("line", ["seed: " + "[" * n + "]" * n for n in (200, 5000)], ids=len)
def test_endless_nesting_is_refused(load, line):
    with pytest.raises(InputError):
        load(line)


def test_aliases_and_plain_tags_work(load):
    config = load("svd: &a {dimensions: !!int 7}\nnnse: {<<: *a}\nrecommend: !!str null\n")
    assert (config.svd.dimensions, config.nnse.dimensions, config.recommend) == (7, 7, "null")


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("encoder: mini", "encoder"),
        ("cache: here", "cache"),
        ("corpus: a.gz", "corpus"),
        ("seed: 4", "seed"),
        ("models: add", "models"),
        ("training.sets: balanced", "training.sets"),
        ("svd: {dimensions: 4}", "svd"),
        ("svd: {dimensions: 4}", "svd.dimensions"),
        ("model_settings: {rect.bld: {hidden: 4}}", "model_settings.rect.bld"),
        ("model_settings: {rect.bld: {hidden: 4}}", "model_settings.rect.bld.hidden"),
        ("relations: {my.rel: {head: noun, dependent: noun, labels: x}}", "relations.my.rel"),
        ("relations.NN.head: name", "relations.NN"),
        ("tagsets.my.tags.classes.noun: N", "tagsets.my.tags"),
    ],
)
def test_null_unsets(load, tmp_path, line, key):
    (tmp_path / "base.yaml").write_text(line)
    assert load(line) != load("")
    assert load(line, f"{key}=null") == load(f"extends: base.yaml\n{key}: null") == load("")
    assert load("", f"{key}=null") == load("")


def test_an_empty_section_unsets_nothing(load):
    assert load("extends: demo\nsvd:\ncount:\ntasks:\n") == load("extends: demo")
    assert [*load("relations:\n  AdvA:\n").relations][-1] == "AdvA"
    with pytest.raises(InputError, match=r"Did you mean 'svd\.dimensions'"):
        load("", "svd.dimension=null")


def test_files_are_described_in_any_order(load):
    for given in (["vectors.limit=9", "vectors=/b"], ["vectors=[/b]", "vectors.limit=9"]):
        assert [(v.path, v.limit) for v in load("vectors: a", *given).vectors] == [("/b", 9)]
    assert load("vectors.limit: 9", "vectors=b").vectors[0].limit == 9
    assert load("vectors: [{path: a, limit: 9}]", "vectors.limit=null").vectors[0].limit is None


@pytest.mark.parametrize(
    "assignment",
    [
        "model_settings.rect.bld.hidden=5",
        "model_settings.rect.bld={hidden:\u00a05}",
        "model_settings={rect.bld: {hidden: 5}}",
        "model_settings={rect.bld.hidden: 5}",
        "model_settings.rect={bld: {hidden: 5}}",
    ],
)
def test_a_name_may_hold_dots(load, assignment):
    assert list_models(load("", assignment))["rect.bld"][0].hidden == 5


def test_so_may_relations_and_tagsets(load):
    config = load(
        "relations.v1.0: {head: noun, dependent: verb, labels: x}\n"
        "tagsets.v1.0: {classes: {noun: N}, lemmas: {z.B.: x}}"
    )
    assert config.relations["v1.0"].head == ["noun"]
    assert config.tagsets["v1.0"].lemmas == {"z.B.": ["x"]}
