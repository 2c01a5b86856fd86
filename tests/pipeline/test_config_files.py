import pytest

from distcomp import InputError
from distcomp.files.shipped import shipped
from distcomp.pipeline.config_files import load_config, presets
from distcomp.pipeline.model_list import list_models

CLEAN = "seed: 300\nsvd:\n  dimensions: 10\nweighting:\n  shift: 0.001\nmodels: [add, fadd]\n"


@pytest.fixture
def load(tmp_path):
    def config(content, **overrides):
        (tmp_path / "c.yaml").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return load_config(tmp_path / "c.yaml", overrides)[0]

    return config


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-16"),
        ("# réglages\n" + CLEAN).replace("\n", " \r\n").encode("cp1252"),
        f"```yaml\n{CLEAN}```\n".replace(": ", ":\u00a0"),
        CLEAN.replace("  ", "\t").replace("300", "0300").replace("0.001", "1e-3"),
        "seed: '300'\nsvd.dimensions: 10\nweighting.shift: .001\nmodels: add, fadd\ncount:\n",
    ],
)
def test_how_it_was_saved_changes_nothing(load, content):
    assert load(content) == load(CLEAN)


def test_a_repeated_key_is_refused(load):
    with pytest.raises(InputError, match="line 7: 'svd' was already set on line 2"):
        load(CLEAN + "svd:\n  exponent: 0\n")


def test_paths_start_from_the_file_and_later_settings_win(load, tmp_path):
    config = load("extends: demo\ncorpus: a.gz\nsvd:\n  exponent: 0.5\n", svd={"exponent": 2})
    assert config.corpus[0].path == str(tmp_path / "a.gz")
    assert (config.svd.dimensions, config.svd.exponent) == (50, 2)


@pytest.mark.parametrize("name", presets())
def test_every_preset_is_valid(name):
    assert list_models(load_config(shipped(f"{name}.yaml"), {})[0])
