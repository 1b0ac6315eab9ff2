"""The records on which other people's words would spoil someone's own judgement."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, Q, QuerySet

from annotations.independent import seats
from annotations.models import Claim, Message, Notice, Task
from curation.hooks import Hook
from curation.models import Dataset, Role
from pairveil.core.accounts.models import User

# Each gives rows with a `record`, which is never None. The apps above add their own.
blinds = Hook[Callable[[Dataset, User], QuerySet[Any]]]()


def hidden_from(dataset: Dataset, user: User, column: str = "record") -> Q:
    return Q(
        *((f"{column}__in", rows(dataset, user).values("record")) for rows in blinds),
        _connector=Q.OR,
    )


def scored_checks() -> QuerySet[Claim]:
    return Claim.objects.filter(kind=Claim.Kind.CHECK).exclude(planted__has_key="void")


def void(checks: QuerySet[Claim]) -> None:
    """Their answers are about to be told. A score stays as it is, and no later answer counts."""
    for pk, planted in list(checks.values_list("pk", "planted")):
        Claim.objects.filter(pk=pk).update(planted={**(planted or {}), "void": True})


def _is_admin(dataset: Dataset, user: User) -> Exists:
    return Exists(dataset.memberships.filter(user=user, role=Role.ADMIN))


@blinds
def _planted_checks(dataset: Dataset, user: User) -> QuerySet[Claim]:
    """Also once answered, since a reviewer can go back. An admin can look the answer up anyway."""
    mine = scored_checks().filter(dataset=dataset, user=user)
    return mine.filter(Q(outcome=Claim.Outcome.OPEN) | ~_is_admin(dataset, user))


@blinds
def _independent_reviews(dataset: Dataset, user: User) -> QuerySet[Task]:
    """Until the record is settled. An admin reads on once the reviews are in dispute."""
    discussed = Q(record__in=Message.objects.values("record")) | Q(
        record__in=Notice.objects.filter(dataset=dataset, user=user).values("record")
    )
    waiting = dataset.tasks.filter(discussed, kind=Task.Kind.FIRST).exclude(state=Task.State.DONE)
    rows = waiting.exclude(Q(compared=True) & _is_admin(dataset, user))
    return Task.objects.filter(pk__in=[each.pk for each in rows if seats.is_shared(each, dataset)])
