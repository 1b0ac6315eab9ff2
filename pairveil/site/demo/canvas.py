"""Flat shapes on a 960 × 720 picture, drawn at twice the size for smooth edges."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, SCALE = 960, 720, 2
Shade = str | tuple[int, int, int]


class Canvas:
    def __init__(self, background: Shade) -> None:
        self._image = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), background)
        self._draw = ImageDraw.Draw(self._image)

    def box(self, x: float, y: float, wide: float, high: float, fill: Shade, bend: int = 0) -> None:
        self._draw.rounded_rectangle(_scaled((x, y, x + wide, y + high)), bend * SCALE, fill)

    def oval(self, x: float, y: float, across: float, down: float, fill: Shade) -> None:
        """Around a centre, with its two radii."""
        self._draw.ellipse(_scaled((x - across, y - down, x + across, y + down)), fill)

    def ring(self, x: float, y: float, radius: float, fill: Shade, thickness: int) -> None:
        around = _scaled((x - radius, y - radius, x + radius, y + radius))
        self._draw.ellipse(around, outline=fill, width=thickness * SCALE)

    def shape(self, points: Sequence[float], fill: Shade) -> None:
        self._draw.polygon(_scaled(points), fill)

    def line(self, points: Sequence[float], fill: Shade, thickness: int) -> None:
        self._draw.line(_scaled(points), fill, thickness * SCALE, joint="curve")

    def text(self, x: float, y: float, words: str, size: int, fill: Shade) -> None:
        font = ImageFont.load_default(size * SCALE)
        self._draw.text((x * SCALE, y * SCALE), words, fill, font, anchor="mm")

    def jpeg(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(SCALE).save(out, "JPEG", quality=90)
        return out.getvalue()


def _scaled(values: Sequence[float]) -> list[float]:
    return [value * SCALE for value in values]
