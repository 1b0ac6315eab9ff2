"""What earlier versions stored still opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from modeling.release import Release
from tests import needs
from tests.compatibility import readings
from tests.compatibility.readings import holds, read_site, unpacked
from tests.site import Site


@pytest.fixture(params=readings.FIXTURES, ids=lambda folder: folder.name)
def stored(request):
    return request.param


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_text())


# v2 and v3 hold the same database as v1, and v5 as v4. They differ only in their filters.
each_database = pytest.mark.parametrize(
    "stored",
    [each for each in readings.FIXTURES if each.name not in ("v2", "v3", "v5")],
    ids=lambda folder: folder.name,
)


def check_site(site, expected):
    assert holds(read_site(site), expected["site"])
    if "own" in expected:
        assert holds(readings.read_own_dataset(site), expected["own"])


def test_there_is_a_fixture():
    assert readings.FIXTURES[0].name == "v1"


@each_database
def test_a_site_opens_and_gives_its_release_unchanged(stored, expected, tmp_path):
    with Site(unpacked(stored / "site.zip", tmp_path / "site"), postgres="") as site:
        check_site(site, expected)
        site.run("export", "first", "--out", tmp_path / "again")
    before = Release(unpacked(stored / "release.zip", tmp_path / "before"))
    assert Release(tmp_path / "again").manifest["files"] == before.manifest["files"]


@each_database
def test_a_backup_is_restored(stored, expected, site):
    site.run("restore", stored / "backup.zip")
    check_site(site, expected)


def test_a_release_is_verified_read_and_imported(stored, expected, cli, tmp_path):
    folder, stats = unpacked(stored / "release.zip", tmp_path / "v1"), expected["site"]["stats"]
    cli("verify", folder)
    split = Release(folder).split(0)
    assert len(split.train + split.validation) == stats["eligible"]
    cli("import", folder / "dataset.jsonl", "--reviewed")
    assert cli("stats")["by_attribute"] == stats["by_attribute"]


@pytest.mark.parametrize("stored", readings.FIXTURES[3:], ids=lambda folder: folder.name)
def test_a_release_with_a_labs_scheme_is_verified_and_read(stored, expected, cli, tmp_path):
    folder = unpacked(stored / "own-release.zip", tmp_path / "own")
    cli("verify", folder)
    assert readings.read_targets(folder) == expected["own_release"]


@pytest.mark.ml
def test_models_give_the_same_outputs(stored, expected):
    needs.module("torch")
    found = readings.read_filter(stored / "filter.safetensors")
    assert found == pytest.approx(expected["filter"], abs=1e-5)
    if "edge" in expected:
        assert readings.read_edge_files(stored) == pytest.approx(expected["edge"], abs=1e-4)
    assert readings.read_classifier(stored / "model.json") == pytest.approx(expected["classifier"])


@pytest.mark.ml
def test_training_resumes_from_a_checkpoint(stored, expected, tmp_path):
    needs.module("torch")
    checkpoint = Path(shutil.copy(stored / "checkpoint.pt", tmp_path))
    finished = readings.small_trainer(epochs=1).train(checkpoint)
    assert finished.up.weight.flatten().tolist() == expected["checkpoint"]

    trainer = readings.small_trainer(epochs=2)
    weights = trainer.train(checkpoint).up.weight
    assert trainer.history[0] == {"total": 1.0} and "utility" in trainer.history[1]
    assert trainer.optimizer.state[weights]["step"] == 2
    assert 0 < (weights - finished.up.weight).abs().max() < 1e-4
