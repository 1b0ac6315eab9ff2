"""What erasure does to audits: the content goes, and the counts stay."""

from audits.models import Item, Seat
from curation.hooks import Erasure, on_erase


@on_erase
def empty_items(erasure: Erasure) -> None:
    items = Item.objects.filter(record__in=erasure.record_ids)
    # Verdicts on an item that will never be full will never be shown.
    Seat.objects.filter(item__in=items.filter(state=Item.State.OPEN)).delete()
    Seat.objects.filter(item__in=items).update(comment="")
    items.exclude(state=Item.State.SETTLED).update(state=Item.State.WITHDRAWN)
    items.update(record=None, label=None, comment="")
