"""Who holds a review task. One that needs several reviews has `seats`, and no holder."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from annotations.independent import seats
from annotations.models import Task
from curation.models import Dataset
from pairveil.core import leases, prepared
from pairveil.core.accounts.models import User

LEASE = timedelta(minutes=20)


def unheld(user: User) -> Q:
    """No other person has a lease that still runs."""
    return Q(holder=None) | Q(holder=user) | leases.expired()


def within_reach(user: User) -> Q:
    """No other person is at work on it."""
    return unheld(user) | Q(preloaded=True)


def is_within_reach(task: Task, user: User) -> bool:
    is_running = task.lease_until is not None and task.lease_until >= timezone.now()
    return task.holder_id in (None, user.pk) or task.preloaded or not is_running


def take(task: Task, dataset: Dataset, user: User, *, preloaded: bool = False) -> bool:
    """Start or extend a lease. False if someone else got there first."""
    if seats.is_shared(task, dataset):
        return seats.take(task, dataset, user, LEASE, preloaded=preloaded)
    return bool(_grant(task.pk, user, timezone.now() + LEASE, preloaded))


@prepared.update
def _grant(task_id: int, user: User, until: datetime, preloaded: bool) -> prepared.Changes:
    free = Task.objects.filter(within_reach(user), pk=task_id, state=Task.State.OPEN)
    return free, {"holder": user, "lease_until": until, "preloaded": preloaded}


def renew(task: Task, dataset: Dataset, user: User) -> bool:
    """Keep a task that is being worked on, with no write while its lease is young."""
    is_young = task.lease_until is not None and task.lease_until > timezone.now() + LEASE / 2
    is_mine = task.holder_id == user.pk and not task.preloaded
    return (is_mine and is_young) or take(task, dataset, user)


def release(task_id: int, user: User) -> None:
    leases.end(Task.objects.filter(pk=task_id, holder=user), holder=None, preloaded=False)
    seats.release(task_id, user)


def close(task: Task, user: User, state: str) -> bool:
    """Move a task on from the state that it was read in. False if someone else has it."""
    return bool(_move(task.pk, user, task.state, state))


@prepared.update
def _move(task_id: int, user: User, was: str, state: str) -> prepared.Changes:
    mine = Task.objects.filter(within_reach(user), pk=task_id, state=was)
    return mine, {"state": state, "holder": None, "lease_until": None, "preloaded": False}
