"""What is read from stored things, both when a fixture is written and when it is checked."""

import shutil
from pathlib import Path

from modeling.release import Release

FIXTURES = sorted(path for path in Path(__file__).parent.glob("v*") if path.is_dir())
WIDTH = 8


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    return folder


def read_site(site):
    report = site.run("audit", "report", "first")
    return {
        "stats": site.run("stats"),
        "audit": {name: report[name] for name in ("attributes", "total")},
        "people": site.run("user", "list"),
    }


def read_own_dataset(site):
    """What v4 added: a second dataset with a lab's scheme, and the campaign's figures."""
    return {
        "scheme": site.run("scheme", "show", "--dataset", "own")["attributes"],
        "stats": site.run("stats", "--dataset", "own"),
        "alpha": {name: row["alpha"] for name, row in site.run("agreement")["attributes"].items()},
        "work": site.run("work")["people"],
    }


def read_targets(folder):
    split = Release(folder).split(0)
    return {
        each.id: {name: [it.value, [*map(list, it.regions)]] for name, it in each.targets.items()}
        for each in split.train + split.validation
    }


def tokens():
    import torch

    return torch.arange(4.0 * WIDTH).sin().view(4, WIDTH)


def read_filter(path):
    from modeling.tgap.filters import load_filter

    return load_filter(path)(tokens()).flatten().tolist()


def read_edge_files(folder):
    """What v5 added: the other kinds of filter, a saved attacker, and tokens for a server."""
    from PIL import Image

    from modeling.attacks.saved import saved_guesses
    from modeling.edge.wire import Sent
    from modeling.tgap.filters import load_filter

    finder = load_filter(folder / "redact.safetensors")
    perturber = load_filter(folder / "perturbation.safetensors")
    return [
        *read_filter(folder / "clamp.safetensors"),
        *finder.logits(tokens()[None], 2)[0, 0].tolist(),
        *perturber.change(Image.new("RGB", (8, 8), "teal"), (2, 2)).flatten().tolist(),
        saved_guesses(folder / "clamp.attacker", tokens())["location"]["probability"],
        *Sent.loads((folder / "sent.safetensors").read_bytes()).tokens[0].tolist(),
    ]


def read_classifier(path):
    import numpy

    from modeling.privlex.classifier import Classifier

    return Classifier.load(path).probabilities(numpy.array([[0.0], [0.3]])).tolist()


def small_trainer(epochs):
    """One step an epoch, on a stand-in for the language model."""
    from types import SimpleNamespace

    from modeling.defences.tgap.training import Trainer
    from modeling.evaluation.records import Record
    from modeling.settings import PRESETS
    from modeling.vlm.packing import EncodedImage
    from tests.modeling.records import context, example

    source = SimpleNamespace(width=WIDTH, device="cpu", name="tiny")
    source.losses = lambda image, pairs: image.tokens.square().mean()[None]
    image = EncodedImage(tokens(), None, None, None)
    settings = PRESETS["paper"].changed({"bottleneck": 4, "probe_hidden": 4, "epochs": epochs})
    return Trainer(context(source, [Record(example(), image, {"location": 0})], settings))


def holds(found, expected):
    """A later version may add keys, and nothing else."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], each) for key, each in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected
