"""The hook that upgrades what was stored, and each migration, on what the releases wrote."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import distcomp
from distcomp.composition.registry import model_class, registered
from distcomp.core.links import USUAL
from distcomp.core.settings import Settings
from distcomp.grammar.tree import Branch
from distcomp.pipeline.config import Config
from distcomp.pipeline.parse_folder import ParseFolder
from distcomp.query.patterns import Patterns
from distcomp.store import upgrade
from distcomp.store.artefact import Artefact, read_as_stored, read_stamped, sealed
from distcomp.store.bundles import unpack
from distcomp.store.dense import read_arrays, write_arrays
from distcomp.store.drafts import content_hash
from distcomp.store.keys import digest, keyed
from distcomp.store.location import DamagedError, Location
from distcomp.store.run_folder import RUN_FILE, RunFolder
from distcomp.store.tables import read_table, write_table
from distcomp.store.upkeep import verify

RELEASES = Path(__file__).parent.parent / "release"
each_run = pytest.mark.parametrize("name", ["1/run", "2/run", "2/plain", "2/best"])


@pytest.fixture
def stored(tmp_path):
    def unpacked_run(name):
        with tarfile.open(RELEASES / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return RunFolder(tmp_path / Path(name).name)

    return unpacked_run


@pytest.fixture
def migration(monkeypatch):
    """The decorator, for migrations that last one test."""
    monkeypatch.setattr(upgrade, "_MIGRATIONS", [])
    return upgrade.migration


def artefact(folder, kind, version):
    return Artefact.derive(Location(str(folder)) / "artefacts", kind, version, {}, [])


def artefacts_of(folder):
    return folder.artefacts(folder.read().completed)


def test_a_table_is_migrated_in_order_before_its_columns_are_chosen(migration, tmp_path):
    @migration("forms/*/forms.parquet")
    def add_doubles(table, place):
        return table.append_column("double", [2 * table["count"].to_numpy()])

    @migration("forms/*/forms.parquet")
    def rename_doubles(table, place):
        return table.rename_columns({"double": "twice"})

    forms, index = (artefact(tmp_path, kind, 1) / "forms.parquet" for kind in ("forms", "index"))
    for place in (forms, index):
        write_table(place, pa.table({"count": [1, 2]}))
    assert read_table(forms, ["twice"]).to_pydict() == {"twice": [2, 4]}
    assert read_table(index).column_names == ["count"]


@pytest.mark.parametrize(("version", "is_finished", "expected"), [(1, 1, 8), (2, 1, 7), (2, 0, 7)])
def test_a_migration_may_be_for_older_versions(migration, tmp_path, version, is_finished, expected):
    @migration("index/*/segment-*/words.safetensors.zst", before_version=2)
    def count_from_one(arrays, place):
        return {"roles": arrays["roles"] + 1}

    index = artefact(tmp_path, "index", version)
    write_arrays(place := index / "segment-0/words.safetensors.zst", {"roles": np.array([7])})
    if is_finished:
        index.commit({})
    assert read_arrays(place)["roles"].tolist() == [expected]


@pytest.mark.parametrize("content", [{}, {"latest": 3}, {"latest": {}, "completed": {"a": 1}}])
def test_what_no_release_wrote_is_damage(tmp_path, content):
    (tmp_path / RUN_FILE).write_text(json.dumps({"format": 1, **content}))
    with pytest.raises(DamagedError, match=RUN_FILE):
        RunFolder(tmp_path).read()


@each_run
def test_a_stored_run_is_whole_and_reading_it_writes_nothing(stored, name):
    def contents():
        return {path: path.stat().st_mtime_ns for path in folder.root.path.rglob("*")}

    folder = stored(name)
    before = contents()
    assert verify(folder)["damaged"] == []
    assert distcomp.open(folder.root.path).neighbours("old car")
    assert contents() == before


@each_run
def test_every_manifest_has_todays_keys_and_is_migrated_once(stored, name):
    folder = stored(name)
    for each in artefacts_of(folder).values():
        assert each.manifest.keys() >= {"kind", "version", "settings", "inputs", "files", "info"}
        again = upgrade.upgraded(each / "manifest.json", json.loads(json.dumps(each.manifest)))
        assert again == each.manifest


def test_what_the_first_release_did_not_record(stored):
    folder = stored("1/run")
    artefacts = artefacts_of(folder)
    assert folder.read().completed.settings["index"] is True
    assert artefacts["training/unbalanced"].info["left_out"] is None
    weighted = artefacts["ppmi"].info
    assert len(weighted["block_cells"]) == len(weighted["blocks"])
    point = artefacts["fit/nnse/unbalanced/rect.bld/0/SV/1"]
    assert (point.manifest["version"], point.manifest["settings"], point.inputs) == (1, None, [])


@pytest.mark.parametrize("is_cached", [False, True])
def test_the_first_releases_lost_artefacts_are_told_from_unbuilt_ones(stored, tmp_path, is_cached):
    folder = stored("1/run")
    if is_cached:
        (tmp_path / "cache").mkdir()
        (folder.root.path / "artefacts").rename(tmp_path / "cache/artefacts")
        content = (folder.root / RUN_FILE).read_json()
        content["completed"]["settings"]["cache"] = str(tmp_path / "cache")
        (folder.root / RUN_FILE).write_json(content)
    artefacts = artefacts_of(folder)
    artefacts["examples"].discard()
    assert folder.read().completed.unbuilt == ["report"]
    artefacts["comparison"].discard()
    assert set(folder.read().completed.unbuilt) == {"examples", "comparison"}


def test_a_zipped_run_never_looks_into_its_cache(stored, tmp_path):
    folder = stored("1/run")
    content = (folder.root / RUN_FILE).read_json()
    content["completed"]["settings"]["cache"] = folder.root.url
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr(RUN_FILE, json.dumps(content))
    record = RunFolder(unpack(tmp_path / "run.zip")).read().completed
    assert record.unbuilt == list(record.artefacts)


def test_an_old_listing_vouches_only_for_unedited_files(tmp_path):
    folder = Location(str(tmp_path / "tables"))
    names = ["same.csv", "edited.csv", "gone.csv", "../outside.csv"]
    listing = folder / ".distcomp-report.json"
    listing.write_json(sealed({"files": dict.fromkeys(names, digest(b"old".hex()))}))
    for name, content in {"same.csv": b"old", "edited.csv": b"new", names[3]: b"old"}.items():
        (folder / name).write_bytes(content)
    expected = {"same.csv": [content_hash(folder / "same.csv")], "edited.csv": []}
    assert read_stamped(listing)["xxh3"] == expected
    assert "xxh3" not in read_as_stored(listing)


def test_an_old_parse_is_untraced_until_it_is_recognised(tmp_path):
    lists = {"inputs": ["/a.txt"], "files": ["a.conllu.gz"]}
    (Location(str(tmp_path)) / ".distcomp-parse/record.json").write_json({"format": 1, **lists})
    folder = ParseFolder(tmp_path)
    record = folder.read()
    assert record.model_dump() == {"groups": [], "untraced": lists}
    folder.write(record)
    assert folder.read() == record


def test_each_added_setting_exists():
    def descendants(group):
        for child in group.__subclasses__():
            yield child
            yield from descendants(child)

    registered()
    ours = [group for group in descendants(Settings) if group.__module__.startswith("distcomp.")]
    fields = {(group.__name__, name) for group in ours for name in group.model_fields}
    listed = {(group, name) for group, added in upgrade.ADDED_SETTINGS.items() for name in added}
    assert listed - fields == set()


@each_run
def test_stored_fits_and_spaces_keep_their_keyed_settings(stored, name):
    """This fails for a new setting until `ADDED_SETTINGS` says what stored artefacts had."""
    recipes = []
    for each in artefacts_of(stored(name)).values():
        settings = each.manifest["settings"]
        if each.kind == "fit" and settings:
            recipes.append((model_class(settings["model"]), settings["settings"]))
        elif section := {"weighted": "weighting", "joint": "joint"}.get(each.kind):
            recipes.append((Config.model_fields[section].annotation, settings))
    assert len(recipes) > 1
    for group, settings in recipes:
        assert keyed(group(**upgrade.restored_settings(group, settings))) == settings


def test_a_stored_model_keeps_the_value_that_it_had_before_a_setting_existed(stored, monkeypatch):
    folder = stored("2/best")
    content = (folder.root / RUN_FILE).read_json()
    variant = next(v for v in content["completed"]["variants"] if v["model"] == "cexpect")
    fit = artefacts_of(folder)[variant["fits"]["AN"]]
    description = read_stamped(fit / "model.json")
    for settings in (variant["settings"], description["settings"]):
        del settings["strength"]
    (folder.root / RUN_FILE).write_json(content)
    (fit / "model.json").write_json(sealed(description))
    monkeypatch.setitem(upgrade.ADDED_SETTINGS, "Expectation", {"strength": 0.125})
    assert distcomp.open(folder.root.path).model("cexpect", "AN").strength == 0.125
    assert distcomp.load_model(fit.folder.path).strength == 0.125


def test_an_index_without_spacing_says_that_its_lines_are_rejoined(stored):
    run = distcomp.open(stored("2/plain").root.path)
    answer = run.ask(run.concordance, "car")
    assert all(line.sentence.endswith(".") and " ." not in line.sentence for line in answer.value)
    assert any("rejoined" in note and "repeat the run's command" in note for note in answer.notes)


@pytest.mark.parametrize("name", ["2/plain", "2/best"])
def test_an_index_without_types_keeps_its_phrases_and_all_its_arcs(stored, name):
    run = distcomp.open(stored(name).root.path)
    index, observed = run.contents.index, run.space().observed
    patterns = Patterns(run.contents)
    counts = [patterns.observed(Branch(*phrase)).total for phrase in observed.phrases]
    assert counts == observed.counts.tolist()
    for row in np.random.default_rng(0).choice(len(index.vocabulary), 30).tolist():
        collocates = run.sketch(f"={index.vocabulary.keys[row]}", k=10**6)
        assert sum(each.count for each in collocates) == index.arcs[row]
        assert not {each.relation for each in collocates} & USUAL.keys()


def test_an_index_without_tags_answers_for_forms_and_says_how_to_get_the_rest(stored):
    run = distcomp.open(stored("2/plain").root.path)
    forms = [line.in_context()[1] for line in run.concordance("=car", 0)]
    assert run.concordance('[word="cars"]').total == forms.count("cars") > 0
    answer = run.ask(run.concordance, "old car")
    assert answer.value and any("Repeat the run's command" in note for note in answer.notes)
    with pytest.raises(distcomp.InputError, match="Repeat the run's command"):
        run.concordance('[pos="NOUN"]')
