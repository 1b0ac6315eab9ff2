"""Bring any of Pillow's modes to 8-bit grey or RGB, so that it still shows what it showed."""

from typing import cast

from PIL import Image, ImageStat

_WHITE, _CHARCOAL = (255, 255, 255), (48, 48, 48)
_PALE = 230
_SENSOR_DEPTHS = (8, 10, 12, 14, 16)


def flatten(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I") or picture.mode == "F":
        return _to_8_bits(picture.convert("F"))
    if picture.has_transparency_data:
        return _on_backdrop(picture.convert("RGBA"))
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def _to_8_bits(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit scan white."""
    darkest, brightest = cast(tuple[float, float], picture.getextrema())
    ceilings = (1, *(2**bits - 1 for bits in _SENSOR_DEPTHS))
    floor = min(darkest, 0)
    ceiling = next((each for each in ceilings if brightest <= each), brightest)
    scale = 255 / (ceiling - floor)
    return picture.point(lambda value: value * scale + (0.5 - floor * scale)).convert("L")


def _on_backdrop(picture: Image.Image) -> Image.Image:
    """White, unless all that is drawn is so pale that it would vanish."""
    opacity = picture.getchannel("A")
    drawn = ImageStat.Stat(picture.convert("L"), opacity)
    is_pale = drawn.count[0] and drawn.extrema[0][0] > _PALE
    flat = Image.new("RGB", picture.size, _CHARCOAL if is_pale else _WHITE)
    flat.paste(picture, mask=opacity)
    return flat
