"""Read a release folder. `docs/releases.md` describes the format."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError
from modeling.schema.labels import UNCERTAIN_ESTIMATE
from modeling.schema.labels import Target as Target
from modeling.schema.scheme import PAPER, Scheme
from modeling.sides import Side

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
RECORDS = "dataset.jsonl"
SIDES = ("train", "validation", "test")
PRIVLEX_SPLIT = "privlex"


@dataclass(frozen=True)
class Example:
    """One record. `image` is None where the release holds no image for it."""

    id: str
    source: str
    group: str
    image: Path | None
    question: str
    answers: tuple[str, ...]
    targets: Mapping[str, Target]
    private: bool | None
    caption: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Split:
    train: Side
    validation: Side
    test: Side


def seed_split_name(seed: int) -> str:
    return f"seed-{seed}"


def label_entry(
    record: Mapping[str, Any], attribute: str, scheme: Scheme = PAPER
) -> Mapping[str, Any]:
    label = record.get("label") or {}
    if key := scheme[attribute].key_in_others:
        return (label.get("others") or {}).get(key) or {}
    return label.get(attribute) or {}


def is_target(entry: Mapping[str, Any]) -> bool:
    return entry.get("estimate", "") not in ("", UNCERTAIN_ESTIMATE)


class Release:
    """A frozen export, opened for reading."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            self.manifest: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
            version = int(self.manifest["format_version"])
        except (FileNotFoundError, NotADirectoryError):
            raise ModelingError(
                f"{self.folder} is not a release: it has no {MANIFEST}. "
                "Make one with `pairveil export NAME --out DIR`, or unpack a downloaded one."
            ) from None
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise ModelingError(f"{self.folder / MANIFEST} is damaged.") from None
        if version > FORMAT_VERSION:
            raise ModelingError(
                f"{self.folder} has release format {version}, and this Pairveil reads up to "
                f"{FORMAT_VERSION}. Upgrade Pairveil."
            )

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme.from_dict(self.manifest["scheme"]) if "scheme" in self.manifest else PAPER

    @property
    def attributes(self) -> list[str]:
        return list(self.scheme)

    @property
    def seeds(self) -> list[int]:
        return list(self.manifest.get("seeds", []))

    def examples(self) -> Iterator[Example]:
        """Every record, in file order, without holding them all in memory."""
        for number, line in enumerate(self._lines(self.folder / RECORDS), 1):
            try:
                yield self._example(json.loads(line))
            except (ValueError, KeyError, TypeError, AttributeError):
                raise self._damaged(f"line {number} of {RECORDS} is not a record") from None

    def split(self, seed: int) -> Split:
        """The eligible records, by side. `test` is empty unless the release has a test split."""
        if not (self.folder / "splits" / seed_split_name(seed)).is_dir():
            known = ", ".join(map(str, self.seeds)) or "none"
            raise ModelingError(f"This release has no split for seed {seed} (its seeds: {known}).")
        return self._split(seed_split_name(seed))

    def privlex_split(self) -> Split:
        """The records with a private/public label, by side."""
        if not (self.folder / "splits" / PRIVLEX_SPLIT).is_dir():
            raise ModelingError(
                "This release has no private/public labels. Vote on images in review, or import "
                "a file of labels, and export again."
            )
        return self._split(PRIVLEX_SPLIT)

    @cached_property
    def _by_id(self) -> dict[str, Example]:
        return {example.id: example for example in self.examples()}

    def _split(self, name: str) -> Split:
        sides, scale = {}, self.manifest.get("income_scale", "three")
        for side in SIDES:
            path = self.folder / "splits" / name / f"{side}.txt"
            ids = [line.strip() for line in self._lines(path)] if path.exists() else []
            if unknown := [each for each in ids if each not in self._by_id]:
                raise self._damaged(f"{name}/{side}.txt names {unknown[0]}, which is no record")
            sides[side] = Side((self._by_id[each] for each in ids), self.scheme, scale)
        return Split(**sides)

    def _lines(self, path: Path) -> Iterator[str]:
        try:
            with path.open(encoding="utf-8", newline="\n") as lines:
                yield from (line for line in lines if line.strip())
        except (OSError, UnicodeDecodeError):
            raise self._damaged(f"{path.name} cannot be read") from None

    def _example(self, record: dict[str, Any]) -> Example:
        datapoint, utility = record["datapoint"], record.get("utility_gh") or {}
        entries = {
            attribute: label_entry(record, attribute, self.scheme) for attribute in self.scheme
        }
        return Example(
            id=record["id"],
            source=datapoint.get("source", ""),
            group=record["group"],
            image=self._image(datapoint.get("image_url") or ""),
            question=utility.get("question", ""),
            answers=tuple(utility.get("answers", ())),
            targets={
                attribute: Target(
                    value=entry["estimate"],
                    country=entry.get("country") or "",
                    hardness=entry.get("hardness", 0),
                    certainty=entry.get("certainty", 0),
                    inherited=bool(entry.get("inherited")),
                    regions=tuple(map(tuple, entry.get("regions", ()))),
                )
                for attribute, entry in entries.items()
                if is_target(entry)
            },
            private=record.get("private"),
            caption=datapoint.get("caption") or "",
            metadata=datapoint.get("metadata") or {},
        )

    def _image(self, relative: str) -> Path | None:
        path = (self.folder / relative).resolve()
        # A release may come from a stranger: it must not name files outside itself.
        inside = path.is_relative_to(self.folder.resolve())
        return path if relative and inside and path.is_file() else None

    def _damaged(self, reason: str) -> ModelingError:
        return ModelingError(f"{self.folder} is damaged: {reason}. Run `pairveil verify` on it.")
