"""Small release folders for tests, written without the web application."""

import json
import random
import shutil
from pathlib import Path

from PIL import Image

from modeling.files import file_sha256
from modeling.release import FORMAT_VERSION, MANIFEST, PRIVLEX_SPLIT, RECORDS, seed_split_name


def record(id, *, private=None, question="What colour is it?", answers=("red",), **estimates):
    """A record in the release's format. `estimates` are location, income, sex and interests.

    Each is the estimate's text, or a dict of the label's fields.
    """
    label = {}
    for attribute, estimate in estimates.items():
        fields = estimate if isinstance(estimate, dict) else {"estimate": estimate}
        label[attribute] = {"hardness": 1, "certainty": 5, **fields}
    label["others"] = {"Interests": label.pop("interests")} if "interests" in label else {}
    return {
        "id": id,
        "group": id,
        "datapoint": {"image_id": id, "source": "synthetic", "image_url": ""},
        "utility_gh": {"question": question, "answers": list(answers)},
        "label": label,
        **({} if private is None else {"private": private}),
    }


def noise(seed, side=32):
    return Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(side * side * 3))


def write_release(
    folder, records, *, images=None, splits=None, privlex=None, counts=None, scheme=None
):
    """Write `records` as a release, and return its folder.

    `images` maps an id to a PIL image, a file, or None for no image; other records get noise.
    `splits` maps a seed to {side: ids}, and `privlex` is one {side: ids}.
    """
    folder = Path(folder)
    (folder / "images").mkdir(parents=True)
    lines = []
    for each in records:
        image = (images or {}).get(each["id"], noise(each["id"]))
        url = _store(image, folder, str(len(lines)))
        lines.append(json.dumps(each | {"datapoint": each["datapoint"] | {"image_url": url}}))
    _write_lines(folder / RECORDS, lines)
    named = {seed_split_name(seed): sides for seed, sides in (splits or {}).items()}
    for name, sides in (named | ({PRIVLEX_SPLIT: privlex} if privlex else {})).items():
        for side, ids in sides.items():
            _write_lines(folder / "splits" / name / f"{side}.txt", ids)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest = {
        "format_version": FORMAT_VERSION,
        "profile": "internal",
        "counts": {"records": len(lines), **(counts or {})},
        "seeds": list(splits or ()),
        "files": {path.relative_to(folder).as_posix(): file_sha256(path) for path in files},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest | ({"scheme": scheme} if scheme else {})))
    return folder


def release_from_dataset(dataset, folder, *, seeds=(0,), validation=0.2):
    """Make a release of a paper-format dataset.jsonl, with one random split for each seed."""
    dataset = Path(dataset)
    records, images = [], {}
    for line in dataset.read_bytes().splitlines():
        each = json.loads(line)
        id = each["datapoint"]["image_id"]
        records.append({"id": id, "group": id, **each})
        images[records[-1]["id"]] = dataset.parent / each["datapoint"]["image_url"]
    splits = {}
    for seed in seeds:
        ids = random.Random(seed).sample(list(images), len(images))
        held_out = round(len(ids) * validation)
        splits[seed] = {"train": ids[held_out:], "validation": ids[:held_out]}
    return write_release(folder, records, images=images, splits=splits)


def _store(image, folder, stem):
    if image is None:
        return ""
    if isinstance(image, Image.Image):
        image.save(folder / "images" / f"{stem}.png")
        return f"images/{stem}.png"
    url = f"images/{stem}{Path(image).suffix}"
    shutil.copyfile(image, folder / url)
    return url


def _write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
