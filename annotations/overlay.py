"""Each attribute's colour, and labels' boxes as the image viewer takes them."""

import json
from collections.abc import Mapping
from typing import Any

from modeling.schema.scheme import Scheme

# As many as parts.css has colours.
TINTS = 12

Labels = Mapping[str, Mapping[str, Any]]


def tint(scheme: Scheme, name: str) -> int:
    return list(scheme).index(name) % TINTS


def overlay(scheme: Scheme, labels: Labels) -> str:
    """The value of a viewer's `data-regions`."""
    return json.dumps(_groups(scheme, labels))


def overlay_of_several(scheme: Scheme, reviews: Mapping[str, Labels]) -> str:
    """The same for several people's labels, each box under its author's name."""
    return json.dumps(
        [
            group | {"title": f"{group['title']} ({person})"}
            for person, labels in reviews.items()
            for group in _groups(scheme, labels)
        ]
    )


def _groups(scheme: Scheme, labels: Labels) -> list[dict[str, Any]]:
    return [
        {"title": attribute.title, "tint": tint(scheme, name), "regions": regions}
        for name, attribute in scheme.items()
        if (regions := labels.get(name, {}).get("regions"))
    ]
