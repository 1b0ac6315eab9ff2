"""Plots and pictures, in the report's style and as data URIs."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct to colour-blind readers.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
THUMBNAIL_SIDE = 480
TINT, STRONGEST_TINT = (213, 94, 0), 0.75


def new_figure(width: float, height: float, columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure of that size in inches, with plots side by side that share their y axis."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    for axes in figure.subplots(1, columns, sharey=True, squeeze=False)[0]:
        axes.set_prop_cycle(color=PALETTE)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("#b8bec6")
        axes.tick_params(color="#b8bec6", labelcolor="#333a44", labelsize=9)
        axes.grid(color="#eceef1")
        axes.set_axisbelow(True)
    return figure, figure.axes


def figure_uri(figure: Figure) -> str:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return data_uri("image/svg+xml", drawing.getvalue())


def thumbnail_uri(picture: Image.Image) -> str:
    """A small copy that holds pixels only, and none of the original's metadata."""
    small = picture.convert("RGB")
    small.info.clear()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=80)
    return data_uri("image/jpeg", encoded.getvalue())


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def tinted(picture: Image.Image, shares: Sequence[float] = (), columns: int = 1) -> Image.Image:
    """Orange over each token's part of the picture: the stronger, the further the token moved."""
    if not shares:
        return picture
    padded = np.pad(shares, (0, -len(shares) % columns))
    grid = (255 * STRONGEST_TINT * padded).astype(np.uint8).reshape(-1, columns)
    mask = Image.fromarray(grid).resize(picture.size, Image.Resampling.NEAREST)
    return Image.composite(Image.new("RGB", picture.size, TINT), picture, mask)
