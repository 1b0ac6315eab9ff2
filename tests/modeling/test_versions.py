"""The versions that are declared, checked and documented are the ones in use."""

import json
import re
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

from modeling import cli
from modeling.versions import OLDEST, require_supported_versions

ROOT = Path(__file__).parents[2]
FORMATS = {
    "`keys.json`": "pairveil.core.data_folder.KEYS_FORMAT_VERSION",
    "A run's `metrics.json`": "modeling.experiment.run_folder.FORMAT_VERSION",
    "PrivLEX's `model.json`": "modeling.privlex.classifier.FORMAT_VERSION",
    "An audit's JSON report": "audits.report.FORMAT_VERSION",
    "[Release](releases.md)": "modeling.release.FORMAT_VERSION",
    "[Backup](backups.md)": "pairveil.site.operations.backup.FORMAT_VERSION",
    "Filter": "modeling.defences.filters.FORMAT_VERSION",
    "A filter's `.attacker`": "modeling.attacks.saved.FORMAT_VERSION",
    "Training checkpoint": "modeling.defences.tgap.training.CHECKPOINT_VERSION",
}


def test_the_ml_extras_lower_bounds_are_the_versions_that_are_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extra = project["optional-dependencies"]["ml"]
    bounds = dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in extra)
    pins = dict(re.findall(r"(\S+)==(\S+)", (ROOT / "constraints.txt").read_text().lower()))
    assert bounds == {name: pins[name] for name in bounds}
    assert OLDEST.items() <= bounds.items()


@pytest.mark.parametrize("old", [{"transformers": "5.22.2"}, {"torch": "2.9.1+cu128"}])
@pytest.mark.parametrize("method", ["tgap", "privlex"])
def test_an_old_package_is_named_before_any_work(old, method, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(metadata, "version", (OLDEST | old).get)
    assert cli.main(["train", method, "release", "--out", str(tmp_path / "run"), "--json"]) == 1
    ((package, version),) = old.items()
    assert f"{package} {version} is installed" in json.loads(capsys.readouterr().out)["error"]
    assert not (tmp_path / "run").exists()


def test_an_old_torch_does_not_stop_a_command_that_needs_none(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(metadata, "version", lambda package: "0.1")
    cli.main(["score", "endpoint", str(tmp_path), "--model", "m", "--out", str(tmp_path)])
    assert "is not a release" in capsys.readouterr().err


@pytest.mark.parametrize("torch", ["2.13.0+cpu", "2.100.0a0+git1", "3.0"])
def test_newer_and_local_builds_pass(torch, monkeypatch):
    monkeypatch.setattr(metadata, "version", (OLDEST | {"torch": torch}).get)
    assert require_supported_versions() is None


@pytest.mark.parametrize(("name", "constant"), FORMATS.items())
def test_the_manual_gives_each_formats_version(name, constant):
    module, _, variable = constant.rpartition(".")
    # Read as text, since importing some of these needs torch.
    source = (ROOT / f"{module.replace('.', '/')}.py").read_text()
    (version,) = re.findall(rf"^{variable} = (\d+)$", source, re.M)
    assert f"| {name} | {version} |" in (ROOT / "docs/api.md").read_text()
