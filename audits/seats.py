"""Hand out seats. Nobody is assigned in advance, so anyone eligible can step in for anyone."""

from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations import work
from annotations.models import Work
from annotations.qualification import marks
from annotations.qualification.standing import newcomer
from audits import staffing
from audits.models import Audit, Item, Seat
from pairveil.core import leases
from pairveil.core.accounts.models import User


def next_seat(audit: Audit, user: User) -> Seat | None:
    """The same seat until the person judges or skips it, or someone takes it after it expires."""
    with_records = Seat.objects.select_related("item__record__image", "item__record__source")
    if audit.dataset.uses_practice is not None:
        if newcomer(audit.dataset, user):
            return None
        if (held := _held(audit, user)) and staffing.has_practised(held.item, user):
            leases.end(Seat.objects.filter(pk=held.pk, user=user, judged_at=None), user=None)
    while not audit.closed:
        seen = _held(audit, user) or _first_free(audit, user)
        if seen is None:
            return None
        # An erasure may remove the seat at any time.
        if _take(seen, user) and (seat := with_records.filter(pk=seen.pk).first()):
            return seat
    return None


@transaction.atomic
def skip(seat: Seat, user: User) -> None:
    """Give the seat up. Its item comes back when the person has nothing else left."""
    mine = Seat.objects.filter(pk=seat.pk, user=user, judged_at=None)
    if leases.end(mine, user=None):
        seat.item.skipped_by.add(user)
        note_work(seat, user, Work.Kind.TIME)


def note_work(seat: Seat, user: User, kind: str) -> None:
    """A seat's lease starts when it is shown."""
    shown = seat.lease_until and seat.lease_until - timedelta(seconds=settings.SEAT_LEASE_SECONDS)
    work.note(seat.audit.dataset_id, user.pk, kind, shown)


def upcoming(audit: Audit, user: User) -> Item | None:
    """The item that is likely to follow the one that the person holds. It is not claimed."""
    item = _not_skipped(_free_seats(audit, user), user).order_by("pk").values("item")[:1]
    return Item.objects.select_related("record__image").filter(pk=item).first()


def items_left(audit: Audit, user: User) -> int:
    """How many items the person could judge now."""
    if audit.closed or newcomer(audit.dataset, user):
        return 0
    return _free_seats(audit, user).values("item").distinct().count() + bool(_held(audit, user))


def _free_seats(audit: Audit, user: User) -> QuerySet[Seat]:
    """An erased item has no unfilled seats, so the items need not be read."""
    has_left = ~Q(user__in=staffing.auditors(audit.dataset_id))
    is_free = Q(user=None) | leases.expired() | has_left
    has_a_seat = Exists(Seat.objects.filter(item=OuterRef("item"), user=user))
    seats = Seat.objects.filter(is_free, ~has_a_seat, audit=audit, judged_at=None)
    if audit.own_labels:
        return seats
    if audit.dataset.uses_practice is not None:
        seats = seats.exclude(item__record__in=marks.shown_to(audit.dataset_id, user))
    wrote = Item.writers.through.objects.filter(item=OuterRef("item"), user=user)
    return seats.filter(~Exists(wrote))


def _not_skipped(seats: QuerySet[Seat], user: User) -> QuerySet[Seat]:
    skipped = Item.skipped_by.through.objects.filter(item=OuterRef("item"), user=user)
    return seats.filter(~Exists(skipped))


def _held(audit: Audit, user: User) -> Seat | None:
    return audit.seats.filter(user=user, judged_at=None).first()


def _first_free(audit: Audit, user: User) -> Seat | None:
    seats = _free_seats(audit, user)
    if seat := _not_skipped(seats, user).first():
        return seat
    if Item.skipped_by.through.objects.filter(user=user, item__audit=audit).delete()[0]:
        return seats.first()
    # The same person's other request may just have taken the last one.
    return _held(audit, user)


def _take(seen: Seat, user: User) -> bool:
    """Only if the seat is still as it was when it was read."""
    length = timedelta(seconds=settings.SEAT_LEASE_SECONDS)
    unchanged = Seat.objects.filter(
        pk=seen.pk, user=seen.user_id, lease_until=seen.lease_until, judged_at=None
    )
    try:
        with transaction.atomic():
            return leases.grant(unchanged, length, user=user)
    except IntegrityError:
        # The same person's other request took a seat first.
        return False
