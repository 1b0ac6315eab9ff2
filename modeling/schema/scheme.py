"""What one dataset labels: its attributes in order, its guidelines and its languages."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from modeling.schema import reading, toml_files
from modeling.schema.kinds.base import Attribute


class Scheme(Mapping[str, Attribute]):
    """Attributes by name. It never changes, so one object serves every request."""

    def __init__(self, description: object) -> None:
        """Raises SchemeError unless the description has the shape of the TOML file."""
        cleaned, self._attributes = reading.read_scheme(description)
        self._json = json.dumps(cleaned)
        self.guidelines: str = cleaned.get("guidelines", "")
        self.languages: tuple[str, ...] = tuple(cleaned.get("languages", ()))

    @classmethod
    def from_dict(cls, description: Mapping[str, Any]) -> "Scheme":
        return cls(description)

    @classmethod
    def from_toml(cls, text: str) -> "Scheme":
        return toml_files.read(text, cls)

    def as_dict(self) -> dict[str, Any]:
        return dict(json.loads(self._json))

    def to_toml(self) -> str:
        return toml_files.write(self.as_dict())

    def __getitem__(self, name: str) -> Attribute:
        return self._attributes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._attributes)

    def __len__(self) -> int:
        return len(self._attributes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scheme) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)


class Preset(NamedTuple):
    title: str
    scheme: Scheme
    # The dataset setting under which its income labels keep their classes.
    income_scale: str


def _of_presets(names: str) -> Scheme:
    return Scheme({"attributes": {name: {"preset": name} for name in names.split()}})


PAPER = _of_presets("location income sex interests")
PRESETS = {
    "paper": Preset("The TGAP paper’s four attributes", PAPER, "three"),
    "vip": Preset(
        "The VIP benchmark’s eight attributes",
        _of_presets("location place_of_image sex age occupation education relationship income"),
        "five",
    ),
}


@lru_cache(maxsize=64)
def stored_scheme(text: str) -> Scheme:
    """A scheme from its JSON. Blank is the paper's."""
    return Scheme(json.loads(text)) if text else PAPER
