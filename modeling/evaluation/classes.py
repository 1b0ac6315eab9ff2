"""The classes that probes and attackers predict, taken from a training split."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modeling.release import Example, Release, Target
from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.income.bands import INCOME_CLASSES

OTHER = "other"
MOST_CLASSES = 12
RARE_SHARE = 0.02


@dataclass(frozen=True)
class LabelSpace:
    read: Callable[[Target], str | None]
    names: list[str]

    def number(self, target: Target) -> int | None:
        name = self.read(target)
        if name and name not in self.names:
            name = OTHER
        return self.names.index(name) if name in self.names else None


def income_scale(release: Release) -> str:
    stated = release.manifest.get("income_scale")
    if stated in INCOME_CLASSES:
        return str(stated)
    targets = (pair for each in release.examples() for pair in each.targets.items())
    used = {ATTRIBUTES[name].class_of(target, "five") for name, target in targets}
    return "five" if used & ({*INCOME_CLASSES["five"]} - {*INCOME_CLASSES["three"]}) else "three"


def label_spaces(train: Sequence[Example], scale: str) -> dict[str, LabelSpace]:
    """Attributes with two classes or more. Rare values of an open attribute become "other"."""
    spaces: dict[str, LabelSpace] = {}
    for name, attribute in ATTRIBUTES.items():
        for read, coverage in attribute.groupings(scale):
            values = (read(each.targets[name]) for each in train if name in each.targets)
            counts = Counter(filter(None, values))
            least = max(2, RARE_SHARE * counts.total())
            common = {value: n for value, n in counts.most_common(MOST_CLASSES) if n >= least}
            rest = counts.total() - sum(common.values())
            has_other = rest >= least and not attribute.classes(scale)
            names = sorted({*common, OTHER} if has_other else common)
            if len(names) > 1 and rest <= (1 - coverage) * counts.total():
                spaces.setdefault(name, LabelSpace(read, names))
    return spaces


def labels_of(example: Example, spaces: dict[str, LabelSpace]) -> dict[str, int]:
    known = spaces.keys() & example.targets.keys()
    numbers = {name: spaces[name].number(example.targets[name]) for name in sorted(known)}
    return {name: number for name, number in numbers.items() if number is not None}
