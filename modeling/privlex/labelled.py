"""A release's private/public labels, checked, and joined to their images' embeddings."""

from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from modeling.errors import ModelingError
from modeling.privlex.encoder import Encoder
from modeling.release import SIDES, Release

# The fewest images of each class with which a split can do its job at all.
FEWEST = {"train": 4, "validation": 2, "test": 2}
# With fewer test images of a class than this, a report warns of chance.
ENOUGH_TO_TRUST = 100
CAUSES = {
    "at_import": "missing at import",
    "not_in_release": "not in the release",
    "unreadable": "unreadable",
}


class Samples(NamedTuple):
    """One row of `features` for each image, and whether that image is private."""

    features: np.ndarray
    private: np.ndarray


class LabelledImages:
    """Refuses labels that cannot train, before any model is loaded. Then call `embed`."""

    def __init__(self, release: Release) -> None:
        split, counts = release.privlex_split(), release.manifest.get("counts") or {}
        self.release = str(release.manifest.get("name") or release.folder.resolve().name)
        self.examples = {k: [e for e in getattr(split, k) if e.private is not None] for k in SIDES}
        self.missing = {"at_import": counts.get("private_missing_images") or 0}
        self._leave_out("not_in_release", [None])

    def embed(self, encoder: Encoder) -> None:
        paths = [each.image for split in self.examples.values() for each in split if each.image]
        vectors, unreadable = encoder.embed_images(paths)
        self._leave_out("unreadable", unreadable)
        self.encoder = encoder
        self.splits = {
            name: Samples(
                np.stack([vectors[each.image] for each in split if each.image]).astype(float),
                np.array([each.private for each in split], dtype=bool),
            )
            for name, split in self.examples.items()
        }

    def counts(self, split: str) -> dict[str, int]:
        private = sum(bool(each.private) for each in self.examples[split])
        return {"private": private, "public": len(self.examples[split]) - private}

    def summary(self) -> dict[str, Any]:
        """What metrics.json says about the data."""
        notes, test = self._missing_note(), self.counts("test")
        if min(test.values()) < ENOUGH_TO_TRUST:
            notes.append(
                f"The test side is small ({test['private']} private and {test['public']} public "
                "images), so read the intervals before comparing figures."
            )
        seen = {each.group for each in self.examples["train"] + self.examples["validation"]}
        if shared := sum(each.group in seen for each in self.examples["test"]):
            notes.append(
                f"Test images that share an author or a near-duplicate with another side: "
                f"{shared}. They may flatter the result."
            )
        return {
            "release": self.release,
            "counts": {name: self.counts(name) for name in SIDES},
            "missing_images": {"total": sum(self.missing.values()), **self.missing},
            "notes": notes,
        }

    def _leave_out(self, cause: str, images: Container[Path | None]) -> None:
        self.missing[cause] = sum(e.image in images for s in self.examples.values() for e in s)
        for split in self.examples.values():
            split[:] = [each for each in split if each.image not in images]
        if problem := self._problem():
            raise ModelingError(" ".join([problem, *self._missing_note()]))

    def _problem(self) -> str:
        counts = {name: self.counts(name) for name in SIDES}
        classes = {kind for split in counts.values() for kind, count in split.items() if count}
        if not classes:
            return (
                "No labelled image is in this release. Export one with private/public labels and "
                "their images, under the internal profile."
            )
        if len(classes) == 1:
            return (
                f"The labels are of one class only: every image is {classes.pop()}. PrivLEX needs "
                "both private and public images. Label some of the other class, and export again."
            )
        short = "; ".join(
            f"{name} has {count['private']} private and {count['public']} public "
            f"images, and needs {FEWEST[name]} of each"
            for name, count in counts.items()
            if min(count.values()) < FEWEST[name]
        )
        return short and f"Too few labels: {short}. Label more images, and export again."

    def _missing_note(self) -> list[str]:
        total = sum(self.missing.values())
        causes = ", ".join(f"{n:,} {CAUSES[cause]}" for cause, n in self.missing.items() if n)
        return [f"Labels left out for want of an image: {total:,} ({causes})."] if total else []
