"""More pictures for the finder, each made from one training picture and its evidence.

Evidence is moved, resized, doubled, half covered or taken away, so that the finder learns neither
its usual place and size, nor that every picture has some.
"""

import random
from collections.abc import Sequence

from PIL import Image

from modeling.defences.redact.painting import WHOLE, Box, painted

SMALLEST, LARGEST = 0.7, 2.3
COPIES = (0, 1, 1, 2, 2)


def pasted(
    picture: Image.Image, regions: Sequence[Box], draw: random.Random
) -> tuple[Image.Image, list[Box]]:
    """A new picture, and where its evidence is."""
    clear = _largest_clear_part(regions)
    if clear and draw.random() < 0.6:
        scene = picture.crop(clear.pixels(*picture.size)).resize(picture.size)
    else:
        scene = painted(picture, regions)
    if draw.random() < 0.3:
        # A harmless patch, or else any pasted edge would pass for evidence.
        harmless = scene.crop(_somewhere(regions[0], 1, draw).pixels(*scene.size))
        _paste(scene, harmless, _somewhere(regions[0], 1, draw))
    boxes = []
    for region in draw.choices(regions, k=draw.choice(COPIES)):
        box = _somewhere(region, SMALLEST * (LARGEST / SMALLEST) ** draw.random(), draw)
        _paste(scene, picture.crop(region.pixels(*picture.size)), box)
        boxes.append(box)
    if len(boxes) == 1 and draw.random() < 0.3:
        box, cut = boxes[0], draw.uniform(0.15, 0.85)
        middle = box.left + cut * (box.right - box.left)
        covered, remnant = draw.sample([box._replace(right=middle), box._replace(left=middle)], 2)
        return painted(scene, [covered]), [remnant]
    return scene, boxes


def _paste(scene: Image.Image, patch: Image.Image, box: Box) -> None:
    left, top, right, bottom = box.pixels(*scene.size)
    scene.paste(patch.resize((right - left, bottom - top)), (left, top))


def _somewhere(like: Box, scale: float, draw: random.Random) -> Box:
    width, height = like.right - like.left, like.bottom - like.top
    scale = min(scale, 1 / width, 1 / height)
    width, height = min(1, width * scale), min(1, height * scale)
    left, top = draw.uniform(0, 1 - width), draw.uniform(0, 1 - height)
    return Box(left, top, left + width, top + height)


def _largest_clear_part(regions: Sequence[Box]) -> Box | None:
    """The strip beside all the regions, if it is a fair part of the picture."""
    lefts, tops, rights, bottoms = zip(*regions, strict=True)
    sides = {"right": min(lefts), "bottom": min(tops), "left": max(rights), "top": max(bottoms)}
    strips = [WHOLE._replace(**{side: at}) for side, at in sides.items()]
    area, largest = max(((b.right - b.left) * (b.bottom - b.top), b) for b in strips)
    return largest if area >= 0.3 else None
