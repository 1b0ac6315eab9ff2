"""How far independent reviews agree: by attribute, by person and by pair of people."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import combinations, groupby
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotations.independent.comparing import Answer, Reader, answers
from annotations.models import Claim, Opinion, Task
from annotations.quality.rates import Rate
from curation.models import Dataset
from pairveil.core.accounts.models import User
from pairveil.core.agreement import Ratings, alpha_interval, alpha_of

Figures = dict[str, Any]
# One record's answers, by person and attribute.
Said = dict[int, dict[str, Answer]]


@dataclass
class _Tally:
    """The records that a group of people has in common."""

    # By whether they agreed in every attribute.
    records: Counter[bool] = field(default_factory=Counter)
    ratings: dict[str, Counter[Ratings]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, reviews: Iterable[dict[str, Answer]]) -> bool:
        given = defaultdict(list)
        for review in reviews:
            for name, answer in review.items():
                given[name].append(answer)
        for name, ratings in given.items():
            if len(ratings) > 1:
                self.ratings[name][tuple(ratings)] += 1
        is_agreed = all(len(set(ratings)) == 1 for ratings in given.values())
        self.records[is_agreed] += 1
        return is_agreed

    def figures(self, names: Iterable[str]) -> Figures:
        attributes = {name: _attribute(self.ratings[name]) for name in names}
        return _agreed(self.records) | {"attributes": attributes}


def agreement(dataset: Dataset) -> Figures:
    """What `pairveil agreement --json` prints. The least agreeing people and pairs come first."""
    everyone, pairs = _Tally(), defaultdict[tuple[int, int], _Tally](_Tally)
    people = defaultdict[int, Counter[bool]](Counter)
    for said in _records(dataset):
        everyone.add(said.values())
        backed = set()
        for one, other in combinations(sorted(said), 2):
            if pairs[one, other].add((said[one], said[other])):
                backed |= {one, other}
        for person in said:
            people[person][person in backed] += 1
    names = dict(User.objects.filter(pk__in=people).values_list("pk", "username"))
    by_person: Iterator[Figures] = (
        {"name": names[pk]} | _agreed(people[pk]) for pk in sorted(people)
    )
    by_pair: Iterator[Figures] = (
        {"people": sorted(names[pk] for pk in pair)} | pairs[pair].figures(dataset.scheme)
        for pair in sorted(pairs)
    )
    return everyone.figures(dataset.scheme) | {
        "shared_proposal": _with_shared_proposal(dataset),
        "people": sorted(by_person, key=lambda row: row["agreed"]["value"]),
        "pairs": sorted(by_pair, key=lambda row: row["agreed"]["value"]),
    }


def without_names(figures: Figures) -> Figures | None:
    """For a release, which names no reviewer. None if nothing was compared."""
    pairs = [{key: row[key] for key in row if key != "people"} for row in figures["pairs"]]
    return figures | {"people": len(figures["people"]), "pairs": pairs} if pairs else None


def _compared(dataset: Dataset) -> QuerySet[Task]:
    """Disputed ones too, or agreement would read high. A recalled record counts once at most."""
    later = Task.objects.filter(record=OuterRef("record"), pk__gt=OuterRef("pk"), compared=True)
    tasks = dataset.tasks.filter(~Exists(later), compared=True)
    return tasks.exclude(record__review__excluded_for__gt="")


def _records(dataset: Dataset) -> Iterator[Said]:
    read, scheme = Reader(dataset), dataset.scheme
    counted = Opinion.objects.filter(task__in=_compared(dataset), counts=True, excluded_for="")
    rows = counted.only("task", "user", "body", "scheme_version").order_by("task", "pk")
    for _, opinions in groupby(rows.iterator(), lambda each: each.task_id):
        readings = {each.user_id: read(each) for each in opinions}
        said: Said = {person: {} for person in readings}
        for name, attribute in scheme.items():
            labels = {
                person: each.labels[name]
                for person, each in readings.items()
                if name in each.labels and name not in each.outdated
            }
            for person, answer in zip(labels, answers(attribute, [*labels.values()]), strict=True):
                said[person][name] = answer
        if len(said) > 1:
            yield said


def _with_shared_proposal(dataset: Dataset) -> int:
    shown = Claim.objects.filter(
        task__in=_compared(dataset),
        kind=Claim.Kind.FIRST,
        outcome=Claim.Outcome.SUBMITTED,
        hidden=False,
        privacy_proposal__isnull=False,
    )
    return shown.values("task").annotate(people=Count("pk")).filter(people__gt=1).count()


def _attribute(items: Counter[Ratings]) -> Figures:
    records = Counter[bool]()
    for ratings, times in items.items():
        records[len(set(ratings)) == 1] += times
    interval = alpha_interval(items)
    return _agreed(records) | {"alpha": alpha_of(items), "interval": interval and list(interval)}


def _agreed(records: Counter[bool]) -> Figures:
    rate = Rate.of(records[True], records.total())
    return {"records": records.total(), "agreed": rate and asdict(rate)}
