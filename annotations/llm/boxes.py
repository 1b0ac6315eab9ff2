"""Read the boxes that a model drew. One that cannot be read is left out, and costs nothing else."""

import math
from collections.abc import Mapping
from typing import Any

from modeling.schema.fields import MAX_REGIONS, is_region

Size = tuple[float, float]
_KEYS = ("regions", "region", "boxes", "box", "bboxes", "bbox", "bbox_2d", "bounding_box")
# Gemini's name for a box of top, left, bottom and right.
_TOP_FIRST = "box_2d"
_EDGES = (
    ("left", "top", "right", "bottom"),
    ("x1", "y1", "x2", "y2"),
    ("xmin", "ymin", "xmax", "ymax"),
    ("x_min", "y_min", "x_max", "y_max"),
)
# A fraction may overshoot the picture's edge by a little.
_MAX_FRACTION = 1.1


def read_regions(label: Mapping[str, Any], size: Size | None) -> list[list[float]]:
    """`size` is that of the picture that the model saw."""
    key = next((key for key in (*_KEYS, _TOP_FIRST) if label.get(key)), "")
    given = label.get(key)
    is_several = isinstance(given, list) and any(isinstance(each, list | dict) for each in given)
    found = (_edges({key: each}) for each in (label[key] if is_several else [given]))
    boxes = (_as_fractions(edges, size) for edges in found if edges)
    return list(filter(is_region, boxes))[:MAX_REGIONS]


def _edges(box: Mapping[str, Any], depth: int = 2) -> list[float]:
    for names in _EDGES:
        if box.keys() >= set(names):
            return _numbers([box[name] for name in names])
    if sized := _numbers([box.get(name) for name in ("x", "y", "width", "height")]):
        return [sized[0], sized[1], sized[0] + sized[2], sized[1] + sized[3]]
    for key in (*_KEYS, _TOP_FIRST):
        if isinstance(inner := box.get(key), dict) and depth:
            return _edges(inner, depth - 1)
        if edges := _numbers(inner):
            return [edges[n] for n in (1, 0, 3, 2)] if key == _TOP_FIRST else edges
    return []


def _numbers(given: Any) -> list[float]:
    if not isinstance(given, list) or len(given) != 4:
        return []
    return given if all(type(n) in (int, float) and abs(n) < 1e6 for n in given) else []


def _as_fractions(edges: list[float], size: Size | None) -> list[float]:
    """Numbers up to 1000 are thousandths, so only a larger one shows that they are pixels."""
    if max(edges) <= _MAX_FRACTION:
        size = (1, 1)
    elif max(edges) <= 1000:
        size = (1000, 1000)
    elif not size or edges[2] > math.ceil(size[0]) or edges[3] > math.ceil(size[1]):
        return []
    shares = (edge / side for edge, side in zip(edges, size * 2, strict=True))
    return [round(min(max(share, 0), 1), 4) for share in shares]
