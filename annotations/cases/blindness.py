"""The records on which other people's words would spoil someone's own judgement."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet

from annotations.models import Claim
from curation.hooks import Hook
from curation.models import Dataset
from pairveil.core.accounts.models import User

# Each gives rows with a `record`, which is never None. The apps above add their own.
blinds = Hook[Callable[[Dataset, User], QuerySet[Any]]]()


def hidden_from(dataset: Dataset, user: User, column: str = "record") -> Q:
    return Q(
        *((f"{column}__in", rows(dataset, user).values("record")) for rows in blinds),
        _connector=Q.OR,
    )


@blinds
def _planted_checks(dataset: Dataset, user: User) -> QuerySet[Claim]:
    """For good, since a reviewer can go back to a check and change the answer."""
    return Claim.objects.filter(dataset=dataset, user=user, kind=Claim.Kind.CHECK)
