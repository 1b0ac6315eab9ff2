"""What a person's assignment lets the queue give them. A dataset with none pays no query."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.browse.filters import RecordFilters, matching
from annotations.models import Assignment, Claim, Task
from curation.models import Dataset, Source
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError

FOUND_FOR = timedelta(minutes=10)
BATCH = 500
Found = Assignment.records.through


class Limits(NamedTuple):
    source: Source | None
    # How many more reviews the quota allows.
    left: int | None = None


def reviews(dataset: Dataset) -> QuerySet[Claim]:
    """What quotas and targets count. Checks are among them, or the count would betray one."""
    ended = (Claim.Outcome.SUBMITTED, Claim.Outcome.EXCLUDED)
    return Claim.objects.filter(dataset=dataset, outcome__in=ended, kind__in=Claim.FROM_QUEUE)


def assignment_of(dataset: Dataset, user: User) -> Assignment | None:
    if not dataset.has_assignments:
        return None
    return next(iter(_assignments(dataset, user)), None)


@prepared.select
def _assignments(dataset: Dataset, user: User) -> QuerySet[Assignment]:
    return Assignment.objects.select_related("source").filter(dataset=dataset, user=user)


def of(dataset: Dataset, user: User, chosen: Source | None = None) -> Limits:
    """`chosen` is the source that the person has asked for."""
    if (mine := assignment_of(dataset, user)) is None:
        return Limits(chosen)
    if mine.source and chosen not in (None, mine.source):
        raise UserError(f"Your assignment is to {mine.source.name}.", field="source")
    keep_found(dataset, mine)
    if mine.quota is None:
        return Limits(mine.source or chosen)
    made = reviews(dataset).filter(user=user).count()
    return Limits(mine.source or chosen, max(0, mine.quota - made))


def in_filter(dataset: Dataset, user: User) -> Q:
    """For tasks: the person has no filter, or it finds the record."""
    if not dataset.has_assignments:
        return Q()
    filtered = Assignment.objects.filter(dataset=dataset, user=user, found_at__isnull=False)
    found = Found.objects.filter(assignment=filtered.values("pk")[:1], record=OuterRef("record"))
    return Q(~Exists(filtered)) | Q(Exists(found))


def is_assigned(task: Task, dataset: Dataset, user: User) -> bool:
    condition = in_filter(dataset, user)
    return not condition or Task.objects.filter(condition, pk=task.pk).exists()


def require_allowed(task: Task, dataset: Dataset, user: User) -> None:
    """For a record that is opened out of turn. Those in hand count against the quota."""
    source, left = of(dataset, user)
    if (source and task.source_id != source.pk) or not is_assigned(task, dataset, user):
        raise Conflict("This record is outside your assignment.", code="not_assigned")
    in_hand = Claim.objects.filter(
        dataset=dataset, user=user, outcome=Claim.Outcome.OPEN, kind__in=Claim.FROM_QUEUE
    )
    if left is not None and left <= in_hand.exclude(task=task).exclude(started_at=None).count():
        raise Conflict("Your quota leaves no room for this record.", code="quota")


def checked_filters(dataset: Dataset, filters: Mapping[str, str]) -> RecordFilters:
    checked = RecordFilters.of(filters, dataset)
    checked.is_valid()
    return checked


def problem_in(checked: RecordFilters) -> str:
    errors: Mapping[str, Any] = checked.errors
    return " ".join(f"{name}: {' '.join(each)}" for name, each in errors.items())


def keep_found(dataset: Dataset, assignment: Assignment, *, expires: bool = True) -> None:
    """Apply the filter again once there are new tasks, or its result has grown old."""
    if not assignment.filters:
        return
    newest = Task.objects.aggregate(newest=Max("pk"))["newest"]
    is_recent = assignment.found_at and assignment.found_at > timezone.now() - FOUND_FOR
    if assignment.found_at and (is_recent or not expires) and assignment.found_up_to == newest:
        return
    now, stored = _matches(dataset, assignment), Found.objects.filter(assignment=assignment)
    with transaction.atomic():
        # This locks the row, unless an admin or another request has changed it meanwhile.
        same = Assignment.objects.filter(pk=assignment.pk, found_at=assignment.found_at)
        if not same.update(found_at=timezone.now(), found_up_to=newest):
            return
        before = set(stored.values_list("record", flat=True))
        gone = sorted(before - now)
        for start in range(0, len(gone), BATCH):
            stored.filter(record__in=gone[start : start + BATCH]).delete()
        rows = (Found(assignment_id=assignment.pk, record_id=pk) for pk in now - before)
        Found.objects.bulk_create(rows, BATCH)


def _matches(dataset: Dataset, assignment: Assignment) -> set[int]:
    """A filter that a change of scheme has broken finds nothing."""
    checked = checked_filters(dataset, assignment.filters)
    if checked.errors:
        return set()
    return set(matching(dataset, checked.validated_data).values_list("pk", flat=True))
