"""When review will end, if it goes on as in the last week."""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from annotations.assignments import limits
from annotations.independent import seats
from annotations.models import Claim, Task
from curation.models import Dataset

# A whole week, so that weekends weigh what they will in the weeks to come.
WINDOW = timedelta(days=7)
DAY = timedelta(days=1)
FURTHEST_DAYS = 3650


@dataclass(frozen=True)
class Forecast:
    reviews_left: int
    per_day: float
    # None with no recent pace, or one so slow that a date would mean nothing.
    finish: date | None
    deadline: date | None
    needed_per_day: int | None

    @property
    def is_late(self) -> bool:
        return bool(
            self.reviews_left and self.deadline and (self.finish or date.max) > self.deadline
        )


def forecast(dataset: Dataset) -> Forecast:
    left = seats.still_needed(dataset, dataset.tasks.filter(state=Task.State.OPEN))
    per_day = pace(limits.reviews(dataset).exclude(kind=Claim.Kind.CHECK))
    is_in_sight = 0 < left <= per_day * FURTHEST_DAYS
    finish = timezone.localdate() + DAY * (ceil(left / per_day) - 1) if is_in_sight else None
    days = days_left(dataset)
    return Forecast(left, per_day, finish, dataset.deadline, ceil(left / days) if days else None)


def pace(reviews: QuerySet[Claim]) -> float:
    """Reviews a day. Work that began within the week counts from then, as a day at least."""
    now = timezone.now()
    found = reviews.aggregate(
        first=Min("started_at"), recent=Count("pk", filter=Q(started_at__gt=now - WINDOW))
    )
    span = min(WINDOW, max(DAY, now - (found["first"] or now)))
    return float(found["recent"] / (span / DAY))


def days_left(dataset: Dataset) -> int | None:
    """Today and the deadline's day included."""
    if dataset.deadline is None:
        return None
    return max(0, (dataset.deadline - timezone.localdate()).days + 1)
