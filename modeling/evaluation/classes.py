"""The classes that probes and attackers predict, taken from a training split."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modeling.evaluation.rubric import Rubric
from modeling.release import Example, Target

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


def label_spaces(train: Sequence[Example], rubric: Rubric) -> dict[str, LabelSpace]:
    """Attributes with two classes or more. Rare values of an open attribute become "other"."""
    spaces: dict[str, LabelSpace] = {}
    for name, attribute in rubric.scheme.items():
        closed = attribute.classes(rubric.scale)
        for read, coverage in attribute.groupings(rubric.scale):
            values = (read(each.targets[name]) for each in train if name in each.targets)
            counts = Counter(filter(None, values))
            least = 2 if len(closed) > MOST_CLASSES else max(2, RARE_SHARE * counts.total())
            ranked = counts.most_common(None if closed else MOST_CLASSES)
            common = {value: n for value, n in ranked if n >= least}
            rest = counts.total() - sum(common.values())
            names = sorted({*common, OTHER} if rest >= least and not closed else common)
            if len(names) > 1 and rest <= (1 - coverage) * counts.total():
                spaces.setdefault(name, LabelSpace(read, names))
    return spaces


def without_attacker(
    train: Sequence[Example], reported: Sequence[Example], rubric: Rubric
) -> dict[str, str]:
    """Why each such attribute gets none. A reason quotes no value, so it can outlive an erasure."""
    spaces, reasons = label_spaces(train, rubric), {}
    scored = {name for each in reported for name in labels_of(each, spaces)}
    for name, attribute in rubric.scheme.items():
        values = [each.targets[name].value for each in train if name in each.targets]
        if name in scored:
            continue
        if name in spaces:
            reasons[name] = "No reported record has one of the classes that training has."
        elif not values:
            reasons[name] = "No training record has a concrete label for it."
        elif attribute.classes(rubric.scale) or len(set(values)) == 1:
            reasons[name] = (
                f"It needs two classes that each have two training records and {RARE_SHARE:.0%} "
                f"of its labels. Labelled for training: {len(values)}."
            )
        else:
            reasons[name] = (
                f"Its {len(values)} training labels do not fall into 2 to {MOST_CLASSES} common "
                "values, so there are no classes to predict."
            )
    return reasons


def labels_of(example: Example, spaces: dict[str, LabelSpace]) -> dict[str, int]:
    known = spaces.keys() & example.targets.keys()
    numbers = {name: spaces[name].number(example.targets[name]) for name in sorted(known)}
    return {name: number for name, number in numbers.items() if number is not None}
