"""The figures of a manifest, counted from the release's own lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from exports.releases.splits import Splits
from exports.releases.writing.records import Entries, Line, is_eligible
from modeling.release import PRIVLEX_SPLIT, SIDES, is_target
from modeling.schema.scheme import Scheme

LABEL_FIGURES = ("annotations", "targets", "uncertain", "awaiting_correction", "inherited")
CLASSES = ("private", "public")


def side_names(split: str, used: Iterable[str]) -> tuple[str, ...]:
    """A seed's split has a test side only if something is on it."""
    return SIDES if split == PRIVLEX_SPLIT or "test" in used else SIDES[:2]


class Tally:
    def __init__(self, splits: Splits, scheme: Scheme) -> None:
        self._splits, self._names = splits, list(scheme)
        self._records: Counter[str] = Counter()
        self._images: set[str] = set()
        self._groups: set[str] = set()
        self._labels: Counter[tuple[str, str]] = Counter()
        self._sources: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._sides: Counter[tuple[str, str, tuple[str, ...]]] = Counter()

    def add(self, line: Line, entries: Entries) -> None:
        self._images.add(line["datapoint"]["image_sha256"])
        self._groups.add(line["group"])
        source = self._sources[line["datapoint"]["source"]]
        source["records"] += 1
        self._records["records"] += 1
        self._records["eligible"] += is_eligible(line, entries)
        self._records["unreviewed"] += not line.get("reviewed", True)
        classes, targets = ["records"], ["records"]
        if "private" in line:
            classes.append("private" if line["private"] else "public")
            self._records[classes[-1]] += 1
        for attribute in line.get("unassessed", ()):
            self._labels[attribute, "unassessed"] += 1
        for attribute, entry in entries.items():
            source[attribute] += 1
            state = "awaiting_correction" if entry.get("awaits_correction") else "uncertain"
            if is_target(entry):
                state = "targets"
                targets.append(attribute)
            self._labels[attribute, "annotations"] += 1
            self._labels[attribute, state] += 1
            self._labels[attribute, "inherited"] += bool(entry.get("inherited"))
        for name, sides in self._splits.items():
            if side := sides.get(line["id"]):
                self._sides[name, side, tuple(classes if name == PRIVLEX_SPLIT else targets)] += 1

    def counts(self) -> dict[str, Any]:
        labels = self._labels
        unassessed = {each: n for each in self._names if (n := labels[each, "unassessed"])}
        return {
            **{key: self._records[key] for key in ("records", "eligible", "unreviewed", *CLASSES)},
            "images": len(self._images),
            "groups": len(self._groups),
            **{key: sum(labels[each, key] for each in self._names) for key in LABEL_FIGURES},
            "by_attribute": {each: labels[each, "annotations"] for each in self._names},
            **({"unassessed": unassessed} if unassessed else {}),
        }

    def tables(self) -> dict[str, Any]:
        return {
            "labels": {
                attribute: {key: self._labels[attribute, key] for key in LABEL_FIGURES}
                for attribute in self._names
            },
            "composition": {
                name: {key: counts[key] for key in ("records", *self._names)}
                for name, counts in sorted(self._sources.items())
            },
            "splits": {name: self._count_sides(name) for name in self._splits},
        }

    def _count_sides(self, name: str) -> dict[str, dict[str, int]]:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (split, side, traits), count in self._sides.items():
            if split == name:
                counts[side].update(dict.fromkeys(traits, count))
        keys = ("records", *(CLASSES if name == PRIVLEX_SPLIT else self._names))
        return {
            side: {key: counts[side][key] for key in keys}
            for side in side_names(name, list(counts))
        }
