"""How far audits have come, and what waits for whom. None of it depends on a hidden verdict."""

from typing import Any, NamedTuple

from django.db.models import Count

from audits import seats
from audits.models import SEATS, Audit, Item
from curation.models import Dataset
from curation.people.roles import ADMINS, LABELLERS
from pairveil.core.accounts.models import User


class Waiting(NamedTuple):
    audit: Audit
    to_judge: int
    to_decide: int


def progress(audit: Audit) -> dict[str, Any]:
    """The items in each state, and the seats that are filled."""
    found = audit.items.values_list("state").annotate(Count("pk"))
    states = dict.fromkeys(Item.State.values, 0) | dict(found)
    items = sum(states.values())
    seats_needed = (items - states["withdrawn"]) * SEATS
    return {
        "finished": not states["open"] and not states["split"],
        "items": items,
        **states,
        "seats": seats_needed,
        "seats_filled": seats_needed - audit.seats.filter(judged_at=None).count(),
    }


def waiting_in(audit: Audit, user: User, role: str) -> Waiting:
    return Waiting(
        audit,
        seats.items_left(audit, user) if role in LABELLERS else 0,
        audit.items.filter(state=Item.State.SPLIT).count() if role in ADMINS else 0,
    )


def waiting_for(dataset: Dataset, user: User, role: str) -> list[Waiting]:
    """The audits in which this person has something to do, oldest first."""
    found = (waiting_in(audit, user, role) for audit in dataset.audits.order_by("pk"))
    return [each for each in found if each.to_judge or each.to_decide]


def audited_records(dataset: Dataset) -> int:
    """The records that have a settled item."""
    settled = Item.objects.filter(audit__dataset=dataset, state=Item.State.SETTLED)
    return settled.aggregate(records=Count("record", distinct=True))["records"]
