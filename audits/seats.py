"""Hand out seats. Nobody is assigned in advance, so anyone eligible can step in for anyone."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from audits import staffing
from audits.models import Audit, Item, Seat
from pairveil.accounts.models import User


def next_seat(audit: Audit, user: User) -> Seat | None:
    """The same seat until the person judges or skips it, or someone takes it after it expires."""
    while not audit.closed:
        seat = _held(audit, user) or _first_free(audit, user)
        if seat is None:
            return None
        mine = Seat.objects.filter(pk=seat).select_related(
            "item__record__image", "item__record__source"
        )
        # An erasure may remove the seat at any time.
        if _take(audit, seat, user) and (taken := mine.first()):
            return taken
    return None


@transaction.atomic
def skip(seat: Seat, user: User) -> None:
    """Give the seat up. Its item comes back when the person has nothing else left."""
    if Seat.objects.filter(pk=seat.pk, user=user, judged_at=None).update(
        user=None, lease_until=None
    ):
        seat.item.skipped_by.add(user)


def upcoming(audit: Audit, user: User) -> Item | None:
    """The item that is likely to follow the one that the person holds. It is not claimed."""
    seats = free_seats(audit, user).exclude(item__skipped_by=user)
    seat = seats.select_related("item__record__image").order_by("pk").first()
    return seat.item if seat else None


def items_left(audit: Audit, user: User) -> int:
    """How many items the person could judge now."""
    if audit.closed:
        return 0
    return free_seats(audit, user).values("item").distinct().count() + bool(_held(audit, user))


def free_seats(audit: Audit, user: User) -> QuerySet[Seat]:
    """An erased item has no unfilled seats, so the items need not be read."""
    seats = Seat.objects.filter(_is_free(audit), audit=audit, judged_at=None)
    seats = seats.filter(~Exists(Seat.objects.filter(item=OuterRef("item"), user=user)))
    if audit.own_labels:
        return seats
    wrote = Item.writers.through.objects.filter(item=OuterRef("item"), user=user)
    return seats.filter(~Exists(wrote))


def _is_free(audit: Audit) -> Q:
    has_left = ~Q(user__in=staffing.auditors(audit.dataset_id).values("user"))
    return Q(user=None) | Q(lease_until__lt=timezone.now()) | has_left


def _held(audit: Audit, user: User) -> int | None:
    return _first(Seat.objects.filter(audit=audit, user=user, judged_at=None))


def _first_free(audit: Audit, user: User) -> int | None:
    skips = Item.skipped_by.through.objects.filter(user=user)
    seats = free_seats(audit, user)
    if seat := _first(seats.filter(~Exists(skips.filter(item=OuterRef("item"))))):
        return seat
    if skips.filter(item__audit=audit).delete()[0]:
        return _first(seats)
    # The same person's other request may just have taken the last one.
    return _held(audit, user)


def _first(seats: QuerySet[Seat]) -> int | None:
    return seats.order_by("pk").values_list("pk", flat=True).first()


def _take(audit: Audit, seat: int, user: User) -> bool:
    mine_or_free = Seat.objects.filter(Q(user=user) | _is_free(audit), pk=seat, judged_at=None)
    try:
        with transaction.atomic():
            return bool(mine_or_free.update(user=user, lease_until=_lease_end()))
    except IntegrityError:
        # The same person's other request took a seat first.
        return False


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.SEAT_LEASE_SECONDS)
