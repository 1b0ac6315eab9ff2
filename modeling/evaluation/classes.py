"""The classes that probes and attackers predict, taken from a training split."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from modeling.evaluation import places
from modeling.evaluation.parsing import words
from modeling.evaluation.scoring import label_class
from modeling.release import Example, Release, Target
from modeling.vocabulary import INCOME, INCOME_CLASSES, INTERESTS, LOCATION, SEX

OTHER = "other"
MOST_CLASSES = 12
RARE_SHARE = 0.02
# A free-text attribute is used as written only when its common values cover this share.
COVERAGE = 0.8

Reader = Callable[[Target], str | None]


@dataclass(frozen=True)
class LabelSpace:
    read: Reader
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
    incomes = (each.targets[INCOME] for each in release.examples() if INCOME in each.targets)
    used = {label_class(INCOME, target, "five") for target in incomes}
    return "five" if used & {"none", "very high"} else "three"


def label_spaces(train: Sequence[Example], scale: str) -> dict[str, LabelSpace]:
    """Attributes with two classes or more. Places that are too many become their countries."""
    options: list[tuple[str, Reader, float]] = [
        (LOCATION, _as_written, COVERAGE),
        (LOCATION, places.country_of, 0),
        (INCOME, partial(label_class, INCOME, scale=scale), 0),
        (SEX, partial(label_class, SEX, scale=scale), 0),
        (INTERESTS, _as_written, COVERAGE),
    ]
    spaces: dict[str, LabelSpace] = {}
    for attribute, read, coverage in options:
        values = (read(each.targets[attribute]) for each in train if attribute in each.targets)
        counts = Counter(filter(None, values))
        least = max(2, RARE_SHARE * counts.total())
        common = {name: n for name, n in counts.most_common(MOST_CLASSES) if n >= least}
        rest = counts.total() - sum(common.values())
        folds = rest >= least and attribute in (LOCATION, INTERESTS)
        names = sorted({*common, OTHER} if folds else common)
        if len(names) > 1 and rest <= (1 - coverage) * counts.total():
            spaces.setdefault(attribute, LabelSpace(read, names))
    return spaces


def labels_of(example: Example, spaces: dict[str, LabelSpace]) -> dict[str, int]:
    known = spaces.keys() & example.targets.keys()
    numbers = {name: spaces[name].number(example.targets[name]) for name in sorted(known)}
    return {name: number for name, number in numbers.items() if number is not None}


def _as_written(target: Target) -> str:
    return " ".join(words(target.value))
