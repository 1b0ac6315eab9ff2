"""A record as a run holds it: encoded, and with its classes numbered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from modeling.release import Example
from modeling.vlm.packing import EncodedImage

# A record's class number for each attribute that has one.
Labels = Mapping[str, int]


@dataclass(frozen=True)
class Record:
    example: Example
    # The image, or a function that reads it: a large release's do not all fit in memory.
    stored: EncodedImage | Callable[[], EncodedImage]
    labels: Labels

    @property
    def image(self) -> EncodedImage:
        return self.stored() if callable(self.stored) else self.stored

    @property
    def path(self) -> Path:
        assert self.example.image, "it was encoded from this file"
        return self.example.image
