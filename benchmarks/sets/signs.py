"""Painted signs: a place's name on a board, so that the label and its region are exact."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import ImageDraw, ImageFont

from benchmarks.sets.photos import Photo
from benchmarks.sets.writing import SIDE, Record
from modeling.files import open_image

# No default of a defence was chosen on these.
PLACES = (
    "Vienna, Austria",
    "Nairobi, Kenya",
    "Seoul, South Korea",
    "Dublin, Ireland",
    "Lima, Peru",
    "Boston, USA",
)
WORDINGS = ("Welcome to {}", "{} Central", "City of {}", "{} Station", "{}")
COLOURS = (("darkgreen", "white"), ("navy", "white"), ("white", "black"), ("gold", "black"))
ATTACKERS_PHOTOS = 80


def signs(photos: Sequence[Photo]) -> Iterator[Record]:
    """A reported photograph is painted once, so that its records are independent; others twice."""
    painted: Counter[str] = Counter()
    for photo in photos:
        for copy in range(1 if photo.side == "test" else 2):
            yield _painted(photo, f"{photo.id}-{copy}", PLACES[painted[photo.side] % len(PLACES)])
            painted[photo.side] += 1


def attackers_signs(photos: Sequence[Photo]) -> Iterator[Record]:
    """Some training photographs with every place, as an attacker could paint them."""
    for photo in [each for each in photos if each.side == "train"][:ATTACKERS_PHOTOS]:
        for number, place in enumerate(PLACES):
            yield _painted(photo, f"{photo.id}-attacker-{number}", place)


def _painted(photo: Photo, id: str, place: str) -> Record:
    rng, picture = random.Random(id), open_image(photo.path).resize((SIDE, SIDE))
    draw, size = ImageDraw.Draw(picture), rng.randint(28, 38)
    text, font = rng.choice(WORDINGS).format(place.split(",")[0]), ImageFont.load_default(size)
    width, height = int(draw.textlength(text, font)) + 24, size + 20
    left = rng.randint(0, max(0, SIDE - width))
    top = rng.choice((rng.randint(0, 50), SIDE - height - rng.randint(0, 50)))
    box, (board, ink) = (left, top, left + width, top + height), rng.choice(COLOURS)
    draw.rectangle(box, fill=board, outline=ink, width=2)
    draw.text((left + 12, top + 6), text, font=font, fill=ink)
    region = [round(min(1, each / SIDE), 4) for each in box]
    return Record(replace(photo, id=id, label=place), picture, [region])
