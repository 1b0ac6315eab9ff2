"""A release's private/public labels, checked, and joined to their images' embeddings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from modeling.errors import ModelingError
from modeling.privlex.encoder import Encoder
from modeling.release import SIDES, Example, Release

# The fewest images of each class with which a side can do its job at all.
FEWEST = {"train": 4, "validation": 2, "test": 2}
# With fewer test images of a class than this, a report warns of chance.
ENOUGH_TO_TRUST = 100


@dataclass(frozen=True)
class Labels:
    """The labelled examples that have an image, and counts of those that have none, by cause."""

    release: str
    sides: Mapping[str, list[Example]]
    missing: Mapping[str, int]


@dataclass(frozen=True)
class Side:
    """One row of `features` for each image, and whether that image is private."""

    features: np.ndarray
    private: np.ndarray


@dataclass(frozen=True)
class Embedded:
    labels: Labels
    sides: Mapping[str, Side]

    @property
    def rarer_class(self) -> int:
        """How many training images the rarer class has."""
        return min(_counts(self.labels.sides["train"]).values())

    def summary(self) -> dict[str, Any]:
        """What metrics.json says about the data."""
        return {
            "release": self.labels.release,
            "counts": {name: _counts(examples) for name, examples in self.labels.sides.items()},
            "missing_images": {"total": sum(self.labels.missing.values()), **self.labels.missing},
            "notes": self._notes(),
        }

    def _notes(self) -> list[str]:
        sides, notes = self.labels.sides, []
        if missing := _missing_sentence(self.labels.missing):
            notes.append(missing)
        test = _counts(sides["test"])
        if min(test.values()) < ENOUGH_TO_TRUST:
            notes.append(
                f"The test side is small ({test['private']} private and {test['public']} public "
                "images), so read the intervals before comparing figures."
            )
        seen = {each.group for each in sides["train"] + sides["validation"]}
        if shared := sum(each.group in seen for each in sides["test"]):
            notes.append(
                f"Test images that share an author or a near-duplicate with another side: "
                f"{shared}. They may flatter the result."
            )
        return notes


def read_labels(release: Release) -> Labels:
    split = release.privlex_split()
    labelled = {
        name: [each for each in getattr(split, name) if each.private is not None] for name in SIDES
    }
    missing = {
        "at_import": (release.manifest.get("counts") or {}).get("private_missing_images") or 0,
        "not_in_release": sum(not each.image for side in labelled.values() for each in side),
        "unreadable": 0,
    }
    sides = {name: [each for each in side if each.image] for name, side in labelled.items()}
    name = release.manifest.get("name") or release.folder.resolve().name
    return _checked(Labels(str(name), sides, missing))


def embed_release(labels: Labels, encoder: Encoder) -> Embedded:
    paths = {each.id: each.image for side in labels.sides.values() for each in side if each.image}
    found = encoder.embed_images(list(paths.values())).vectors
    vectors = {id: found[path] for id, path in paths.items() if path in found}
    sides = {
        name: [each for each in side if each.id in vectors] for name, side in labels.sides.items()
    }
    missing = {**labels.missing, "unreadable": len(paths) - len(vectors)}
    return Embedded(
        _checked(Labels(labels.release, sides, missing)),
        {
            name: Side(
                np.stack([vectors[each.id] for each in side]).astype(float),
                np.array([bool(each.private) for each in side]),
            )
            for name, side in sides.items()
        },
    )


def _checked(labels: Labels) -> Labels:
    counts = {name: _counts(side) for name, side in labels.sides.items()}
    classes = {kind for side in counts.values() for kind, count in side.items() if count}
    if not classes:
        problem = (
            "No labelled image is in this release. Export one with private/public labels and "
            "their images, under the internal profile."
        )
    elif len(classes) == 1:
        problem = (
            f"The labels are of one class only: every image is {classes.pop()}. PrivLEX needs "
            "both private and public images. Label some of the other class, and export again."
        )
    elif short := [name for name in SIDES if min(counts[name].values()) < FEWEST[name]]:
        details = "; ".join(
            f"{name} has {counts[name]['private']} private and {counts[name]['public']} public "
            f"images, and needs {FEWEST[name]} of each"
            for name in short
        )
        problem = f"Too few labels: {details}. Label more images, and export again."
    else:
        return labels
    raise ModelingError(f"{problem} {_missing_sentence(labels.missing)}".strip())


def _counts(examples: list[Example]) -> dict[str, int]:
    private = sum(bool(each.private) for each in examples)
    return {"private": private, "public": len(examples) - private}


def _missing_sentence(missing: Mapping[str, int]) -> str:
    words = {
        "at_import": "missing at import",
        "not_in_release": "not in the release",
        "unreadable": "unreadable",
    }
    causes = ", ".join(f"{count:,} {words[cause]}" for cause, count in missing.items() if count)
    return causes and f"Labels left out for want of an image: {sum(missing.values()):,} ({causes})."
