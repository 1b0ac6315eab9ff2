"""Whether opinions agree, and the review that they make together."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from annotations.context import income_settings
from annotations.models import Opinion
from annotations.rules import Context, fold
from annotations.schemes import versions
from annotations.schemes.fitting import Fitting
from curation.models import Dataset, Record
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, EMPTY

UTILITY, EXCLUSION = "utility", "excluded_for"

Part = dict[str, Any]
# A state, and the category of a concrete label.
Answer = tuple[str, str]


class Reading(NamedTuple):
    """An opinion under today's scheme. It lacks the attributes that were added since."""

    opinion: Opinion
    labels: dict[str, Part]
    # Attributes whose label no longer fits, such as one of a class that was removed.
    outdated: frozenset[str] = frozenset()

    @property
    def utility(self) -> Part:
        return dict(self.opinion.body.get(UTILITY, {}))


class Reader:
    """Opinions are stored as they were given, and read through every change of scheme since."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._steps = cache(self._steps_from)

    def __call__(self, opinion: Opinion) -> Reading:
        given = opinion.body.get("labels", {})
        if opinion.scheme_version == self.dataset.scheme_version:
            return Reading(opinion, given)
        carry, fittings = self._steps(opinion.scheme_version)
        labels, outdated = {}, set()
        for was in given.keys() & fittings.keys():
            name, label = carry(was, given[was])
            fitted = label if label["state"] == EMPTY else fittings[was].fitted(label)
            labels[name] = fitted or label
            outdated |= set() if fitted else {name}
        return Reading(opinion, labels, frozenset(outdated))

    def _steps_from(self, number: int) -> tuple[versions.Carrier, dict[str, Fitting]]:
        carry, scheme = versions.carrier(self.dataset, number), self.dataset.scheme
        context = Context(income=income_settings(self.dataset), scheme=scheme)
        return carry, {
            was: Fitting(attribute, scheme[name], context)
            for was, attribute in versions.scheme_at(self.dataset, number).items()
            if (name := carry(was, None)[0]) in scheme
        }


def answers(attribute: Attribute, labels: Sequence[Part]) -> list[Answer]:
    """A record's labels agree where these are the same. Evidence and ratings are no part of it."""
    concrete = iter(attribute.categories([each for each in labels if each["state"] == CONCRETE]))
    return [(each["state"], next(concrete) if each["state"] == CONCRETE else "") for each in labels]


def agree(attribute: Attribute, one: Part, other: Part) -> bool:
    return len(set(answers(attribute, [one, other]))) == 1


def differences(dataset: Dataset, readings: Sequence[Reading]) -> list[str]:
    """What an admin must decide: `excluded_for`, `utility` and attributes' names."""
    reviews = [each for each in readings if not each.opinion.excluded_for]
    if not reviews:
        return []
    found = [EXCLUSION] if len(reviews) < len(readings) else []
    by_question: dict[str, list[set[str]]] = {}
    for utility in (each.utility for each in reviews):
        given = {fold(each).strip(" .") for each in utility["answers"]}
        by_question.setdefault(fold(utility["question"]), []).append(given)
    if any(
        len(given) > 1 and any(given) and not set.intersection(*given)
        for given in by_question.values()
    ):
        found.append(UTILITY)
    for name, attribute in dataset.scheme.items():
        said = set(answers(attribute, _labels(reviews, name)))
        if len(said) != 1 or any(name in each.outdated for each in reviews):
            found.append(name)
    return found


def merged(record: Record, readings: Sequence[Reading]) -> Part:
    """A review body. Each part is the first reviewer's whole, so that it has one author's sense."""
    reviews = [each for each in readings if not each.opinion.excluded_for]
    imported = {"question": record.question, "answers": record.answers}
    tasks = [each.utility for each in reviews]
    # Whoever changed the imported question found a fault in it.
    mended = [each for each in tasks if each["question"] != record.question]
    labels = {}
    for name, attribute in record.dataset.scheme.items():
        first, *others = _labels(reviews, name) or [{"state": EMPTY}]
        drawn = (each for each in others if each.get("regions") and not first.get("regions"))
        alike = next((each for each in drawn if agree(attribute, first, each)), None)
        labels[name] = first | {"regions": alike["regions"]} if alike else first
    return {UTILITY: (*mended, *tasks, imported)[0], "labels": labels}


def _labels(readings: Sequence[Reading], name: str) -> list[Part]:
    return [each.labels[name] for each in readings if name in each.labels]
