"""What one dataset labels: its attributes in order, its guidelines and its languages."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import lru_cache
from typing import Any

from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.kinds.base import Attribute, Guidance, Questions
from modeling.schema.kinds.choice import Choice, Option
from modeling.schema.kinds.number import Band, Number


class Scheme(Mapping[str, Attribute]):
    """Attributes by name. It never changes, so one object serves every request."""

    def __init__(self, attributes: Mapping[str, Attribute], description: Mapping[str, Any]) -> None:
        self._attributes, self._description = dict(attributes), deepcopy(dict(description))
        self.guidelines: str = description.get("guidelines", "")
        self.languages: tuple[str, ...] = tuple(description.get("languages", ()))

    @classmethod
    def from_dict(cls, description: Mapping[str, Any]) -> "Scheme":
        described = description["attributes"].items()
        return cls({name: _attribute(name, each) for name, each in described}, description)

    def as_dict(self) -> dict[str, Any]:
        return deepcopy(self._description)

    def __getitem__(self, name: str) -> Attribute:
        return self._attributes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._attributes)

    def __len__(self) -> int:
        return len(self._attributes)

    def __hash__(self) -> int:
        return hash(tuple(self))


def _attribute(name: str, described: Mapping[str, Any]) -> Attribute:
    if "preset" in described:
        return ATTRIBUTES[described["preset"]]
    rule = described.get("guidance", "")
    common: dict[str, Any] = {
        "name": name,
        "subjects": tuple(described["subjects"]),
        "guidance": Guidance(rule, reminder=rule, for_auditors=rule, for_models=rule),
        "questions": Questions(f"the poster's {name}", (f"What is the poster's {name}?",)),
    }
    if described["kind"] == "number":
        bands = tuple(Band(band, *limits) for band, limits in described["bands"].items())
        return Number(bands=bands, **common)
    return Choice(options=tuple(map(Option, described["classes"])), **common)


PAPER = Scheme.from_dict({"attributes": {name: {"preset": name} for name in ATTRIBUTES}})


@lru_cache(maxsize=64)
def stored_scheme(text: str) -> Scheme:
    """A scheme from its JSON. Blank is the paper's."""
    return Scheme.from_dict(json.loads(text)) if text else PAPER
