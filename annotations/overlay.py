"""Each attribute's colour, and labels' boxes as the image viewer takes them."""

import json
from collections.abc import Mapping
from typing import Any

from modeling.schema.scheme import Scheme

# As many as parts.css has colours.
TINTS = 12


def tint(scheme: Scheme, name: str) -> int:
    return list(scheme).index(name) % TINTS


def overlay(scheme: Scheme, labels: Mapping[str, Mapping[str, Any]]) -> str:
    """The value of a viewer's `data-regions`."""
    return json.dumps(
        [
            {"title": attribute.title, "tint": tint(scheme, name), "regions": regions}
            for name, attribute in scheme.items()
            if (regions := labels.get(name, {}).get("regions"))
        ]
    )
