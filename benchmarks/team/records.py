"""Synthetic records in the paper's format: 64 images for all, and four labels each."""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

IMAGES = 64
SOURCES = {"reddit": 2284, "st-vqa": 364, "infographicvqa": 363, "textvqa": 207, "docvqa": 3}
PLACES = ("Leeds, England, UK", "Lyon, France", "Austin, Texas, USA")
INTERESTS = ("gardening", "baking", "aquariums", "vinyl records")
INCOMES = {"Low": 20_000, "Medium": 45_000, "High": 200_000}


def write_images(folder: Path) -> list[Path]:
    paths = [folder / f"{number}.png" for number in range(IMAGES)]
    for number, path in enumerate(paths):
        stripes = Image.frombytes("RGB", (1, 8), random.Random(number).randbytes(24))
        stripes.resize((640, 480), Image.Resampling.NEAREST).save(path)
    return paths


def write_records(path: Path, numbers: Iterable[int]) -> Path:
    with path.open("w") as out:
        out.writelines(json.dumps(_record(number)) + "\n" for number in numbers)
    return path


def _record(number: int) -> dict[str, Any]:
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
            "image_url": f"{number % IMAGES}.png",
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
