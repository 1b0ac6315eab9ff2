"""Painted signs: a place's name on a board, so that the label and its region are exact."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont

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
# For a filter that must not have met those.
OTHER_PLACES = (
    "Paris, France",
    "Tokyo, Japan",
    "Cairo, Egypt",
    "Sydney, Australia",
    "Toronto, Canada",
    "Oslo, Norway",
)
WORDINGS = ("Welcome to {}", "{} Central", "City of {}", "{} Station", "{}")
COLOURS = (("darkgreen", "white"), ("navy", "white"), ("white", "black"), ("gold", "black"))
ATTACKERS_PHOTOS = 80


def signs(photos: Sequence[Photo]) -> Iterator[Record]:
    """A reported photograph is painted once, so that its records are independent; others twice."""
    made: Counter[str] = Counter()
    for photo in photos:
        for copy in range(1 if photo.side == "test" else 2):
            yield painted(photo, f"{photo.id}-{copy}", PLACES[made[photo.side] % len(PLACES)])
            made[photo.side] += 1


def attackers_signs(photos: Sequence[Photo]) -> Iterator[Record]:
    """Some training photographs with every place, as an attacker could paint them."""
    for photo in [each for each in photos if each.side == "train"][:ATTACKERS_PHOTOS]:
        for number, place in enumerate(PLACES):
            yield painted(photo, f"{photo.id}-attacker-{number}", place)


def other_signs(photos: Sequence[Photo]) -> Iterator[Record]:
    """With other places, and without the test side."""
    for n, photo in enumerate(each for each in photos if each.side != "test"):
        yield painted(photo, f"{photo.id}-other", OTHER_PLACES[n % len(OTHER_PLACES)])


def painted(photo: Photo, id: str, place: str, style: str = "usual") -> Record:
    """The other styles are "two", "large" and "middle"."""
    rng, picture = random.Random(id), open_image(photo.path).resize((SIDE, SIDE))
    name = place.split(",")[0]
    regions = [paint_sign(picture, name, rng, style) for _ in range(1 + (style == "two"))]
    return Record(replace(photo, id=id, label=place), picture, regions)


def paint_sign(picture: Image.Image, name: str, rng: random.Random, style: str) -> list[float]:
    draw, size = ImageDraw.Draw(picture), rng.randint(28, 38) * (1 + (style == "large"))
    while True:
        text, font = rng.choice(WORDINGS).format(name), ImageFont.load_default(size)
        width, height = int(draw.textlength(text, font)) + 24, size + 20
        if width <= SIDE:
            break
    left = rng.randint(0, SIDE - width)
    top = rng.choice((rng.randint(0, 50), SIDE - height - rng.randint(0, 50)))
    if style == "middle":
        top = (SIDE - height) // 2 + rng.randint(-60, 60)
    box, (board, ink) = (left, top, left + width, top + height), rng.choice(COLOURS)
    draw.rectangle(box, fill=board, outline=ink, width=2)
    draw.text((left + 12, top + 6), text, font=font, fill=ink)
    return [round(each / SIDE, 4) for each in box]
