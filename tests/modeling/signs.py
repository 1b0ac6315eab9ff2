"""A release in which a coloured board tells the place, and a run on it with a tiny model."""

import random

from PIL import Image

from tests.modeling.records import PLACES, command
from tests.modeling.releases import noise, record, write_release
from tests.modeling.scenes import few_attackers

COLOURS = dict(zip(PLACES, ("red", "lime"), strict=True))
SIDE = 64


def scene(seed, box=None, colour="red"):
    picture = Image.blend(
        noise(seed, 4).resize((SIDE, SIDE)), Image.new("RGB", (SIDE, SIDE), "navy"), 0.8
    )
    if box:
        picture.paste(colour, [round(SIDE * each) for each in box])
    return picture


def somewhere(seed):
    left, top = random.Random(seed).choice([(x / 4, y / 4) for x in range(3) for y in range(4)])
    return left, top, left + 0.5, top + 0.25


def signs_release(folder, count=40):
    ids = [str(n) for n in range(count)]
    places = {id: PLACES[int(id) % 2] for id in ids}
    records = [
        record(id, location={"estimate": places[id], "regions": [somewhere(id)]}) for id in ids
    ]
    images = {id: scene(id, somewhere(id), COLOURS[places[id]]) for id in ids}
    splits = {0: {"train": ids[8:], "validation": ids[4:8], "test": ids[:4]}}
    return write_release(folder, records, images=images, splits=splits)


def signs_run(folder, model, *methods):
    """Returns the run's metrics. Its folder is `run`."""
    release = signs_release(folder / "release")
    options = ["--model", model, "--cache", folder / "cache", "--device", "cpu", "--curve"]
    options += [
        "--precision=float32",
        "--set",
        "overlap_records=0",
        "probe_hidden=8",
        "batch_size=8",
    ]
    with few_attackers("token_ensemble"):
        status, metrics = command(
            "train", "tgap", release, "--out", folder / "run", *options, "--methods", *methods
        )
    assert status == 0, metrics
    return metrics
