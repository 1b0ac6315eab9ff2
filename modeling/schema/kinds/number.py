"""A number, whose class is the band that holds it."""

from dataclasses import dataclass
from typing import NamedTuple

from modeling.schema.fields import Fields
from modeling.schema.kinds.base import Attribute


class Band(NamedTuple):
    name: str
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Number(Attribute):
    kind = "number"

    bands: tuple[Band, ...]

    def classes(self, scale: str = "") -> tuple[str, ...]:
        return tuple(band.name for band in self.bands)

    def read_value(self, fields: Fields, key: str, given: object) -> str:
        return super().read_value(fields, key, str(given) if type(given) in (int, float) else given)
