"""Which concepts each image shows: from a CSV of `photoid,concepts[,split]`, or from a release."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from modeling.errors import ModelingError
from modeling.release import Example, Release
from modeling.tables import field_name, read_table
from modeling.text import read_text

SPLITS = ("train", "validation", "val", "test")


@dataclass(frozen=True)
class ConceptLabel:
    """`image` is None if it was not found. `concepts` holds names or ids, as written."""

    image: Path | None
    concepts: frozenset[str]
    is_test: bool


def release_concept_labels(release: Release) -> list[ConceptLabel]:
    """Those in its records' metadata, as VISPR's import keeps them, on PrivLEX's sides."""
    split = release.privlex_split()
    labels = [
        ConceptLabel(example.image, concepts, side is split.test)
        for side in (split.train, split.test)
        for example in side
        if (concepts := _listed(example)) is not None
    ]
    if not labels:
        raise ModelingError(
            f"No record of {release.folder} has labels or concepts in its metadata. Import VISPR's "
            "annotation folders and export an internal release, or give a CSV."
        )
    return labels


def _listed(example: Example) -> frozenset[str] | None:
    fields = {field_name(name): value for name, value in example.metadata.items()}
    given = fields.get("concepts", fields.get("labels"))
    names = given.split(";") if isinstance(given, str) else given
    return (
        frozenset(filter(None, (str(n).strip() for n in names)))
        if isinstance(names, list)
        else None
    )


def read_concept_labels(path: Path, images: Path) -> list[ConceptLabel]:
    """The train and test rows. Without a split column, a hash of `photoid` halves the rows."""
    needs = "photoid, concepts and split"
    rows = read_table(read_text(path), str(path), {"photoid", "concepts"}.issubset, needs)
    if not rows:
        raise ModelingError(f"{path} needs rows under the columns {needs}.")
    if not images.is_dir():
        raise ModelingError(f"{images} is not a folder.")
    by_stem = defaultdict(list)
    for file in images.rglob("*"):
        if file.is_file():
            by_stem[file.stem].append(file)
    labels = {}
    for row in rows:
        # pandas writes 50211 as 50211.0 where its column has a gap.
        photo = row["photoid"] if row["photoid"] in by_stem else row["photoid"].removesuffix(".0")
        by_hash = "test" if hashlib.sha256(photo.encode()).digest()[0] % 2 else "train"
        split = row.get("split", by_hash).lower()
        if split not in SPLITS:
            raise ModelingError(f"{photo} has the split {split!r}: use train, validation or test.")
        if photo in labels:
            raise ModelingError(f"{path} lists {photo} more than once.")
        if split in ("train", "test"):
            found = [images / photo] if (images / photo).is_file() else by_stem[photo]
            concepts = frozenset(filter(None, map(str.strip, row["concepts"].split(";"))))
            image = found[0] if len(found) == 1 else None
            labels[photo] = ConceptLabel(image, concepts, split == "test")
    return list(labels.values())
