"""What erasure does to audits, and what audits hide from those who may sit in them."""

from django.db.models import Q, QuerySet

from annotations.cases.blindness import blinds
from audits.models import Item, Seat
from curation.hooks import Erasure, on_erase
from curation.models import Dataset
from curation.people.roles import LABELLERS
from pairveil.core.accounts.models import User


@on_erase
def empty_items(erasure: Erasure) -> None:
    """The content goes, and the counts stay."""
    items = Item.objects.filter(record__in=erasure.record_ids)
    # Verdicts on an item that will never be full will never be shown.
    Seat.objects.filter(item__in=items.filter(state=Item.State.OPEN)).delete()
    Seat.objects.filter(item__in=items).update(comment="")
    items.exclude(state=Item.State.SETTLED).update(state=Item.State.WITHDRAWN)
    items.update(record=None, label=None, comment="")


@blinds
def open_items(dataset: Dataset, user: User) -> QuerySet[Item]:
    """Those that the person could still judge, or on which they could revise their verdict."""
    if not dataset.memberships.filter(user=user, role__in=LABELLERS).exists():
        return Item.objects.none()
    running = dataset.audits.filter(closed=False)
    items = Item.objects.filter(audit__in=running, state=Item.State.OPEN, record__isnull=False)
    return items.filter(Q(audit__own_labels=True) | ~Q(writers=user))
