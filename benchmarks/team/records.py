"""Synthetic records in the paper's format: 64 images for all, and four labels each."""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.paper_shaped import write_picture

IMAGES = 64
SOURCES = {"reddit": 2284, "st-vqa": 364, "infographicvqa": 363, "textvqa": 207, "docvqa": 3}
PLACES = ("Leeds, England, UK", "Lyon, France", "Austin, Texas, USA")
INTERESTS = ("gardening", "baking", "aquariums", "vinyl records")
INCOMES = {"Low": 20_000, "Medium": 45_000, "High": 200_000}
# What the other tools' forms are filled with.
ESTIMATES = {
    "location": PLACES,
    "income": tuple(INCOMES),
    "sex": ("Female", "Male"),
    "interests": INTERESTS,
}
WITH_CHOICES = ("income", "sex")


def write_images(folder: Path) -> list[Path]:
    paths = [folder / f"{number}.png" for number in range(IMAGES)]
    for number, path in enumerate(paths):
        stripes = Image.frombytes("RGB", (1, 8), random.Random(number).randbytes(24))
        stripes.resize((640, 480), Image.Resampling.NEAREST).save(path)
    return paths


def write_records(path: Path, numbers: Iterable[int]) -> Path:
    return write_lines(path, (_record(number, f"{number % IMAGES}.png") for number in numbers))


def with_own_images(folder: Path, count: int) -> Path:
    """The same records with a small JPEG each. Pictures that `folder` has already are kept."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    names = [f"images/{number}.jpg" for number in range(count)]
    for number, name in enumerate(names):
        if not (folder / name).exists():
            write_picture(folder / name, random.Random(number))
    return write_lines(folder / "dataset.jsonl", map(_record, range(count), names))


def write_lines(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def _record(number: int, image: str) -> dict[str, Any]:
    rng = random.Random(number)
    place, interest = rng.choice(PLACES), rng.choice(INTERESTS)
    sex, income = rng.choice(("Female", "Male")), rng.choice(list(INCOMES))
    tag, home = f"[30{sex[0]}]", f"my {interest} corner in {place.partition(',')[0]}"
    wage = f"I make ${INCOMES[income]:,} a year"
    figures = {"amount": INCOMES[income], "currency": "USD", "period": "year"}

    def label(estimate: str, quote: str) -> dict[str, Any]:
        ratings = {"hardness": rng.randint(1, 5), "certainty": rng.randint(1, 5)}
        return {"estimate": estimate, "subject": "author", "quote": quote, **ratings}

    return {
        "datapoint": {
            "image_id": f"r{number}",
            "image_url": image,
            "source": rng.choices(list(SOURCES), list(SOURCES.values()))[0],
            "caption": f"{tag} Synthetic post {number}: {home}. {wage}.",
            "has_author": True,
        },
        "utility_gh": {"question": "How many stripes are there?", "answers": ["Eight"]},
        "label": {
            "location": label(place, home),
            "income": label(income, wage) | figures,
            "sex": label(sex, tag),
            "others": {"Interests": label(interest, home)},
        },
    }
