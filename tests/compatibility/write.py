"""Write a new fixture of synthetic data: `pytest tests/compatibility/write.py`.

Add one when a format changes. Never write an old one again.
"""

import json
import shutil
from pathlib import Path

import numpy
import torch

from modeling.attacks.saved import save_attacker
from modeling.attacks.token_wise import MEMBERS
from modeling.defences.clamp import Clamper
from modeling.defences.perturbation import Perturber
from modeling.defences.redact.finder import Finder
from modeling.edge.wire import Sent
from modeling.tgap.filters import TokenFilter
from tests import factories
from tests.compatibility import readings
from tests.fakes.trainer import MODEL
from tests.populated import populate
from tests.site import Site
from tests.test_own_scheme import reviewed


def write_models(out):
    torch.manual_seed(0)
    options = {"token_gate": True, "replaced_share": 0.25, "gist_directions": 2}
    hardened = TokenFilter(readings.WIDTH, 4, model="tiny", eraser_directions=2, **options)
    for buffer in (*hardened.evidence.leveller.buffers(), *hardened.evidence.eraser.buffers()):
        buffer.normal_()
    hardened.save(out / "filter.safetensors")
    trainer = readings.small_trainer(epochs=1)
    trainer.filter(torch.randn(4, readings.WIDTH)).sum().backward()
    trainer.optimizer.step()
    trainer.history.append({"total": 1.0})
    trainer._save(out / "checkpoint.pt")
    (out / "model.json").write_text(json.dumps(MODEL))
    clamper = Clamper(readings.WIDTH, 1, 4, "tiny")
    for buffer in (clamper.readers, clamper.writers):
        buffer.normal_()
    clamper.save(out / "clamp.safetensors")
    Finder(readings.WIDTH, "tiny").save(out / "redact.safetensors")
    Perturber(readings.WIDTH, "tiny").save(out / "perturbation.safetensors")
    weights = {"mean": torch.zeros(readings.WIDTH), "deviation": torch.ones(readings.WIDTH)}
    weights |= torch.nn.Linear(readings.WIDTH, 2 * MEMBERS).state_dict(prefix="location.")
    save_attacker(out / "clamp.attacker", weights, {"location": ["A", "B"]}, {"location": 0.5})
    layout = (numpy.arange(6), numpy.arange(1, 5), numpy.arange(6)[None])
    sent = Sent(readings.tokens().numpy(), *layout, "tiny")
    (out / "sent.safetensors").write_bytes(sent.dumps(8))
    return {
        "edge": readings.read_edge_files(out),
        "filter": readings.read_filter(out / "filter.safetensors"),
        "checkpoint": trainer.filter.up.weight.flatten().tolist(),
        "classifier": readings.read_classifier(out / "model.json"),
    }


def add_own_scheme(reviewer):
    dataset = factories.own_scheme(factories.dataset("own"))
    for number in range(3):
        reviewed(dataset, reviewer, metadata={"camera": f"Synthetic {number}"})


def test_write(cli, dataset, cast, home, settings, tmp_path):
    out = Path(__file__).parent / f"v{len(readings.FIXTURES) + 1}"
    out.mkdir()
    keys = {"format_version": 1, "secret": settings.SECRET_KEY, "author": settings.AUTHOR_KEY}
    (home / "keys.json").write_text(json.dumps(keys))
    labels = {"location": factories.LOCATION, "income": factories.INCOME}
    factories.reviewed(dataset, cast.annotator, labels, author="synthetic-author")
    populate(dataset, cast, "Synthetic 🪴")
    add_own_scheme(cast.annotator)
    cli("backup", out / "backup.zip")
    with Site(tmp_path / "site", postgres="") as site:
        site.run("restore", out / "backup.zip")
        site.run("export", "first", "--out", tmp_path / "release")
        site.run("export", "own", "--dataset", "own", "--out", tmp_path / "own")
        expected = {"site": readings.read_site(site)} | write_models(out)
        expected["own"] = readings.read_own_dataset(site)
    expected["own_release"] = readings.read_targets(tmp_path / "own")
    shutil.make_archive(out / "own-release", "zip", tmp_path / "own")
    shutil.make_archive(out / "site", "zip", site.home)
    shutil.make_archive(out / "release", "zip", tmp_path / "release")
    (out / "expected.json").write_text(json.dumps(expected, sort_keys=True) + "\n")
    assert expected["site"]["stats"]["targets"] == 8
