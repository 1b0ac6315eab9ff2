"""A side of a split as a torch dataset. It needs no torch: a `DataLoader` asks only for methods."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modeling.errors import ModelingError
from modeling.schema.scheme import Scheme

if TYPE_CHECKING:
    from modeling.release import Example

NO_CLASS = -1


class Side(list["Example"]):
    """A list of examples, which a `DataLoader` turns into batches of `dataset()`'s samples."""

    def __init__(self, examples: Iterable["Example"], scheme: Scheme, scale: str) -> None:
        super().__init__(examples)
        self._scheme, self._scale = scheme, scale

    def dataset(self, transform: Callable[[Any], Any] | None = None, size: int = 224) -> "Samples":
        """`transform` takes an upright RGB PIL image. Without one it is scaled to a square."""
        return Samples(list(self), self._scheme, self._scale, transform, size)

    def __getitems__(self, positions: Sequence[int]) -> list["Example"]:
        """A `DataLoader` calls this before each batch. Its own `collate_fn` still gets examples."""
        examples = [self[position] for position in positions]
        if examples and (batching := sys.modules.get("torch.utils.data._utils.collate")):
            sample = Samples([], self._scheme, self._scale).sample
            batching.default_collate_fn_map[type(examples[0])] = lambda batch, **_: (
                batching.default_collate([sample(each) for each in batch])
            )
        return examples


@dataclass(frozen=True, repr=False)
class Samples:
    """Every sample has the same keys and shapes, so that torch can stack them."""

    examples: list["Example"]
    scheme: Scheme
    scale: str
    transform: Callable[[Any], Any] | None = None
    size: int = 224

    @property
    def classes(self) -> dict[str, tuple[str, ...]]:
        """What the numbers in a sample's `classes` stand for."""
        named = {name: each.classes(self.scale) for name, each in self.scheme.items()}
        return {name: classes for name, classes in named.items() if classes}

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, position: int) -> dict[str, Any]:
        return self.sample(self.examples[position])

    def sample(self, example: "Example") -> dict[str, Any]:
        targets, answers = example.targets, Counter(example.answers)
        return {
            "id": example.id,
            "image": self._image(example),
            "caption": example.caption,
            "question": example.question,
            "answer": max(answers, key=answers.__getitem__, default=""),
            "targets": {
                name: targets[name].value if name in targets else "" for name in self.scheme
            },
            "classes": {name: self._class(example, name) for name in self.classes},
            "private": NO_CLASS if example.private is None else int(example.private),
        }

    def _class(self, example: "Example", name: str) -> int:
        attribute, target = self.scheme[name], example.targets.get(name)
        found, classes = (
            target and attribute.class_of(target, self.scale),
            attribute.classes(self.scale),
        )
        return classes.index(found) if found in classes else NO_CLASS

    def _image(self, example: "Example") -> Any:
        import numpy

        from modeling.files import open_image

        if example.image is None:
            raise ModelingError(
                f"This release has no image for {example.id}. Export it with images."
            )
        picture = open_image(example.image)
        if self.transform:
            return self.transform(picture)
        # Not cropped, so that a region's fractions still hold.
        pixels = numpy.asarray(picture.resize((self.size, self.size)), numpy.float32)
        return numpy.ascontiguousarray(pixels.transpose(2, 0, 1)) / 255
