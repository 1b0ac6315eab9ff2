"""Several people's holds on one task, each under a lease of its own."""

from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.draws import is_drawn
from annotations.models import Opinion, Task
from curation.models import Dataset
from pairveil.core import leases, prepared
from pairveil.core.accounts.models import User

HELD, GIVEN, WITHDRAWN = Opinion.State.HELD, Opinion.State.GIVEN, Opinion.State.WITHDRAWN
MOST_REVIEWS = 9


def wanted(dataset: Dataset, record_id: int) -> int:
    """How many reviews a record needs. The draw is fixed, so a larger share only adds records."""
    if dataset.reviews_per_record == 1 or dataset.independent_share == 1:
        return dataset.reviews_per_record
    gets_all = is_drawn("independent reviews", record_id, dataset.independent_share)
    return dataset.reviews_per_record if gets_all else 1


def is_shared(task: Task, dataset: Dataset) -> bool:
    return task.kind == Task.Kind.FIRST and (task.compared or wanted(dataset, task.record_id) > 1)


def still_needed(dataset: Dataset, tasks: QuerySet[Task]) -> int:
    """How many more reviews these open tasks need in all."""
    if dataset.reviews_per_record == 1:
        return tasks.count()
    firsts = tasks.filter(kind=Task.Kind.FIRST).values_list("record", flat=True)
    further = sum(wanted(dataset, record) - 1 for record in firsts.iterator())
    return tasks.count() + further - Opinion.objects.filter(task__in=tasks, state=GIVEN).count()


def has_room(dataset: Dataset, user: User, *, over_preloads: bool = False) -> Q:
    """For tasks: other people do not fill every seat."""
    if dataset.reviews_per_record == 1:
        return Q()
    at_work = leases.running() & Q(preloaded=False) if over_preloads else leases.running()
    others = Opinion.objects.filter(Q(state=GIVEN) | at_work, ~Q(user=user), task=OuterRef("pk"))
    people = others.values("task").annotate(people=Count("pk"))
    return Q(~Exists(people.filter(people__gte=dataset.reviews_per_record)))


def has_none(dataset: Dataset, user: User) -> Q:
    """For tasks: this person has no seat."""
    if dataset.reviews_per_record == 1:
        return Q()
    return Q(~Exists(Opinion.objects.filter(task=OuterRef("pk"), user=user)))


def would_propose(dataset: Dataset) -> Q:
    """For tasks: whoever takes the next seat is given the proposal."""
    if dataset.reviews_per_record == 1 or dataset.proposal_for_all:
        return Q()
    first = Opinion.objects.filter(Q(state=GIVEN) | leases.running(), is_first=True)
    return Q(~Exists(first.filter(task=OuterRef("pk"))))


def locked(task: Task) -> list[Opinion]:
    """All its rows, once every earlier taker has finished. Call it inside a transaction."""
    if connection.features.has_select_for_update:
        task.state, task.compared = next(iter(_lock(task.pk)), (Task.State.DONE, False))
    return _rows(task.pk)


@prepared.select
def _lock(task_id: int) -> QuerySet[Task, tuple[str, bool]]:
    row = Task.objects.select_for_update(no_key=True).filter(pk=task_id)
    return row.values_list("state", "compared")


@prepared.select
def _rows(task_id: int) -> QuerySet[Opinion]:
    return Opinion.objects.filter(task=task_id).select_related("user").order_by("pk")


def seat_for(task: Task, dataset: Dataset, user: User, rows: list[Opinion]) -> Opinion | None:
    """The person's seat, or an unsaved one, if need be in place of someone who is not at work."""
    if mine := [each for each in rows if each.user_id == user.pk]:
        return mine[-1] if mine[-1].state == HELD else None
    now = timezone.now()
    others = [each for each in rows if each.state != WITHDRAWN]
    held = [each for each in others if each.lease_until]
    gone = [each for each in held if (each.lease_until or now) < now]
    if len(others) - len(gone) >= wanted(dataset, task.record_id):
        gone += [each for each in held if each.preloaded and each not in gone][:1]
    staying = [each for each in others if each not in gone]
    if len(staying) >= wanted(dataset, task.record_id):
        return None
    if gone:
        Opinion.objects.filter(pk__in=[each.pk for each in gone]).delete()
    is_first = not any(each.is_first for each in staying)
    return Opinion(task_id=task.pk, record_id=task.record_id, user=user, is_first=is_first)


@transaction.atomic
def take(task: Task, dataset: Dataset, user: User, lease: timedelta, *, preloaded: bool) -> bool:
    """Start or extend a seat's lease. False if others fill the task, or the person's is given."""
    rows = locked(task)
    seat = seat_for(task, dataset, user, rows) if task.state == Task.State.OPEN else None
    if seat is None:
        # It frees the task's lock, so that two people who go on to other tasks cannot deadlock.
        transaction.set_rollback(True)
        return False
    now = timezone.now()
    if seat.preloaded != preloaded or not seat.lease_until or seat.lease_until < now + lease / 2:
        prepared.save(seat, lease_until=now + lease, preloaded=preloaded)
    task.withholds_proposal = not (seat.is_first or dataset.proposal_for_all)
    return True


def release(task_id: int, user: User) -> None:
    Opinion.objects.filter(task_id=task_id, user=user, state=HELD).delete()


def reseat(dataset: Dataset) -> None:
    """After a change of the settings, whoever has a record in hand keeps it, if there is room."""
    waiting = dataset.tasks.filter(state=Task.State.OPEN)
    for seat in Opinion.objects.filter(task__in=waiting, state=HELD).order_by("-pk"):
        if wanted(dataset, seat.record_id) == 1:
            hold = {"lease_until": seat.lease_until, "preloaded": seat.preloaded}
            Task.objects.filter(pk=seat.task_id).update(holder=seat.user_id, **hold)
            seat.delete()
    for task in waiting.filter(holder__isnull=False):
        if is_shared(task, dataset) and task.holder and task.lease_until:
            left = task.lease_until - timezone.now()
            take(task, dataset, task.holder, left, preloaded=task.preloaded)
            leases.end(Task.objects.filter(pk=task.pk), holder=None, preloaded=False)
