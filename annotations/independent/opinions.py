"""From independent reviews to a label: at once where they agree, and else through an admin."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from annotations import labelling
from annotations.independent import seats
from annotations.independent.comparing import Reader, Reading, differences, merged
from annotations.independent.seats import GIVEN, HELD, WITHDRAWN
from annotations.models import Change, Opinion, Review, Task
from curation.models import Dataset, Record
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, Invalid

# Nobody else should have to look at such a record.
EXCLUDED_AT_ONCE = (Review.Exclusion.MINOR, Review.Exclusion.UNSUITABLE_CONTENT)
SETTLED_AT_ONCE = 100
FULL = "Enough other people are reviewing this record now."


def amendable(dataset: Dataset, user: User) -> QuerySet[Opinion]:
    """The person's opinions that wait, and those whose outcome nobody has touched since."""
    stands = ~Q(task__state=Task.State.DONE) | Q(task__settled_at=F("record__review__updated_at"))
    return Opinion.objects.filter(stands, task__dataset=dataset, user=user, state=GIVEN)


def may_amend(record: Record, user: User) -> Task | None:
    """The task of the person's opinion, unless a flag or some later task stands in the way."""
    mine = amendable(record.dataset, user).filter(record=record).select_related("task").last()
    if mine is None or mine.task.state == Task.State.FLAGGED:
        return None
    later = record.tasks.exclude(state=Task.State.DONE).exclude(pk=mine.task_id)
    return None if later.exists() else mine.task


def standing(task: Task, dataset: Dataset) -> list[Reading]:
    given = task.opinions.filter(state=GIVEN).select_related("user")
    return read(dataset, list(given))


def read(dataset: Dataset, given: Iterable[Opinion]) -> list[Reading]:
    return list(map(Reader(dataset), sorted(given, key=lambda each: (not each.is_first, each.pk))))


def give(
    task: Task,
    record: Record,
    user: User,
    body: Mapping[str, Any],
    *,
    excluded_for: str = "",
    amends: bool = False,
) -> None:
    """For a caller that holds the record's lock."""
    dataset, rows = record.dataset, seats.locked(task)
    given = [each for each in rows if each.state == GIVEN]
    if earlier := next((each for each in given if each.user_id == user.pk), None):
        if not amends:
            raise Conflict("You have already reviewed this record, perhaps in another tab.")
        if (earlier.body, earlier.excluded_for) == (body, excluded_for):
            return
        Opinion.objects.filter(pk=earlier.pk).update(state=WITHDRAWN)
        given.remove(earlier)
        mine = Opinion(task=task, record=record, user=user, is_first=earlier.is_first)
    elif seat := seats.seat_for(task, dataset, user, rows):
        mine = seat
        Task.barred.through.objects.bulk_create(
            [Task.barred.through(task_id=task.pk, user_id=user.pk)], ignore_conflicts=True
        )
    else:
        raise Conflict(FULL)
    prepared.save(
        mine,
        state=GIVEN,
        lease_until=None,
        given_at=timezone.now(),
        body=dict(body),
        excluded_for=excluded_for,
        scheme_version=dataset.scheme_version,
    )
    _conclude(task, record, [*given, mine], rows, at_once=excluded_for in EXCLUDED_AT_ONCE)


def conclude(task: Task, record: Record) -> None:
    """For a caller that holds the record's lock, after something other than an opinion changed."""
    rows = seats.locked(task)
    if given := [each for each in rows if each.state == GIVEN]:
        _conclude(task, record, given, rows)


def _conclude(
    task: Task, record: Record, given: list[Opinion], rows: list[Opinion], *, at_once: bool = False
) -> None:
    dataset, review = record.dataset, getattr(record, "review", None)
    if not (at_once or task.compared or len(given) >= seats.wanted(dataset, record.pk)):
        return
    counted = {each.user_id for each in rows if each.counts}
    if len(given) > 1 and (fresh := [each.pk for each in given if each.user_id not in counted]):
        _count(*fresh)
    if any(each.state == HELD for each in rows):
        task.opinions.filter(state=HELD).delete()
    readings, settled = read(dataset, given), None
    since = review.updated_at if review else None
    # Only an admin restores an excluded record.
    is_agreed = not (review and review.excluded_for) and not differences(dataset, readings)
    if at_once or (is_agreed and all(each.excluded_for for each in given)):
        publish(record, since, readings)
        settled = labelling.exclude(record, given[-1].user, given[-1].excluded_for)
    elif is_agreed:
        # The rules may have changed since the first opinion. They refuse before any write.
        with suppress(Invalid):
            first = readings[0].opinion.user
            settled, _ = labelling.write_review(record, review, first, merged(record, readings))
            publish(record, since, readings)
    prepared.change(
        task,
        state=Task.State.DONE if settled else Task.State.DISPUTED,
        compared=True,
        settled_at=settled and settled.updated_at,
    )


@prepared.update
def _count(*opinion_ids: int) -> prepared.Changes:
    return Opinion.objects.filter(pk__in=opinion_ids), {"counts": True}


def publish(record: Record, since: datetime | None, readings: Sequence[Reading]) -> None:
    """Put each opinion into the history whole, once the record is settled."""
    Change.objects.bulk_create(
        Change(
            record=record,
            user_id=each.opinion.user_id,
            action=Change.Action.INDEPENDENT,
            at=each.opinion.given_at or timezone.now(),
            scheme_version=each.opinion.scheme_version,
            new={"excluded_for": reason}
            if (reason := each.opinion.excluded_for)
            else {"utility": each.utility, **each.opinion.body["labels"]},
        )
        for each in readings
        if since is None or (each.opinion.given_at or since) > since
    )


def overrule(task: Task, record: Record) -> None:
    """Keep the opinions in the history, before an admin's word takes their place."""
    review = getattr(record, "review", None)
    publish(record, review.updated_at if review else None, standing(task, record.dataset))
    task.opinions.filter(state=HELD).delete()


def settle_sufficient(dataset: Dataset) -> None:
    """Compare the records that have all the reviews that are asked for now.

    In short transactions, so that reviewers can go on. Calling it again finishes the work.
    """
    waiting = dataset.tasks.filter(state=Task.State.OPEN)
    begun = waiting.filter(opinions__state=GIVEN).annotate(given=Count("opinions"))
    counts = begun.order_by("record").values_list("record", "given")
    ready = [pk for pk, given in counts if given >= seats.wanted(dataset, pk)]
    for start in range(0, len(ready), SETTLED_AT_ONCE):
        batch = ready[start : start + SETTLED_AT_ONCE]
        with transaction.atomic():
            records = Record.objects.select_for_update(no_key=True).filter(pk__in=batch)
            list(records.order_by("pk").values("pk"))
            for task in waiting.filter(record__in=batch).select_related("record__review"):
                task.record.dataset = dataset
                conclude(task, task.record)
