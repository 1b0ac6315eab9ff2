"""Verdicts, decisions on split items, and what follows from an error."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations import work
from annotations.labelling import lock, send_back, send_back_miss
from annotations.models import Label, Work
from annotations.rejections import says_the_same
from audits import empties, seats, staffing
from audits.models import ERRORS, SEATS, Item, Seat, Verdict
from audits.sampled import carrier_of, is_unchanged
from curation.models import Record
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

MAX_COMMENT = 2000


@transaction.atomic
def give_verdict(
    seat: Seat, user: User, verdict: str, comment: str = "", *, revise: bool = False
) -> None:
    """Sending the same again changes nothing. With `revise`, it replaces the person's own."""
    item = _locked(seat.item)
    mine = Seat.objects.filter(pk=seat.pk, user=user)
    given = mine.values_list("verdict", "comment").first()
    if given == (verdict, comment):
        return
    if item.record_id is None:
        raise Conflict("This item's record was erased.", code="erased")
    if seat.audit.closed:
        raise Conflict("An admin has closed this audit.", code="closed")
    if seat.audit.dataset.uses_practice is not None and staffing.has_practised(item, user):
        raise Conflict("Practice showed you this record's labels, so someone else judges it.")
    if given and given[0]:
        if item.state != Item.State.OPEN:
            raise Conflict("All three verdicts are in, so yours is final.", code="final")
        if not revise:
            raise Conflict("You have already judged this item, and that stands.", code="judged")
    if not mine.update(verdict=verdict, comment=comment, judged_at=timezone.now()):
        raise Conflict("This seat is not yours. It may have expired and gone to someone else.")
    seats.note_work(seat, user, Work.Kind.TIME if given and given[0] else Work.Kind.VERDICT)

    verdicts = list(item.seats.exclude(judged_at=None).values_list("verdict", flat=True))
    if len(verdicts) == SEATS:
        item.state, item.unanimous = Item.State.SPLIT, len(set(verdicts)) == 1
        item.save(update_fields=["state", "unanimous"])
        if item.unanimous:
            _settle(item, verdict, None, "")


@transaction.atomic
def decide(item: Item, admin: User, verdict: str, comment: str = "") -> None:
    """Settle a split item, once. Sending the verdict that stands changes nothing."""
    item = _locked(item)
    if item.state == Item.State.SPLIT:
        _settle(item, verdict, admin, comment)
        work.note(item.audit.dataset_id, admin.pk, Work.Kind.DECISION)
    elif item.state == Item.State.OPEN:
        raise Conflict("This item still has an unfilled seat.", code="open")
    elif item.state == Item.State.WITHDRAWN:
        raise Conflict("This item's record was erased.", code="erased")
    elif item.verdict != verdict:
        raise Conflict(f"This item is already settled as {item.verdict}.", code="settled")


def unchanged_label(item: Item) -> Label | None:
    """The item's label, unless it was edited or erased after it was sampled."""
    sampled, label = _then_and_now(item)
    return label if label and is_unchanged(sampled, label.data) else None


def is_still_empty(item: Item) -> bool:
    """The item is of an empty label, and nobody has filled that in since."""
    return item.is_empty and empties.is_still_empty(item.record_id, name_today(item))


def name_today(item: Item) -> str:
    return carrier_of(item.audit)(item.attribute, item.label)[0]


def same_answer_now(item: Item) -> Label | None:
    """The record's present label, if it still says what was sampled."""
    sampled, label = _then_and_now(item)
    return label if label and sampled and says_the_same(sampled, label.data) else None


def _then_and_now(item: Item) -> tuple[Any, Label | None]:
    name, sampled = carrier_of(item.audit)(item.attribute, item.label)
    return sampled, Label.objects.filter(record=item.record_id, attribute=name).first()


def _locked(item: Item) -> Item:
    """Read the item again under its record's lock, which editing and erasure take too."""
    if item.record_id:
        lock(Record(pk=item.record_id))
    return Item.objects.get(pk=item.pk)


def _settle(item: Item, verdict: str, admin: User | None, comment: str) -> None:
    item.state, item.settled_at = Item.State.SETTLED, timezone.now()
    item.verdict, item.decided_by, item.comment = verdict, admin, comment
    if verdict in ERRORS and (label := unchanged_label(item)):
        send_back(label, admin, _reason(item), item.get_absolute_url())
        item.sent_back = True
    elif verdict in ERRORS and item.record and is_still_empty(item):
        send_back_miss(item.record, name_today(item), admin, _reason(item), item.get_absolute_url())
        item.sent_back = True
    item.save()


def _reason(item: Item) -> str:
    """What the reviewer who corrects the label is told."""
    objections = item.seats.filter(verdict__in=ERRORS).order_by("number")
    comments = filter(None, [item.comment, *objections.values_list("comment", flat=True)])
    finding = f"the {item.attribute} label {item.verdict}"
    if item.is_empty:
        hinted = ", as something hints at one" if item.verdict == Verdict.UNSUPPORTED else ""
        finding = f"that the {item.attribute} label should not be empty{hinted}"
    found = f"Audit {item.audit.name} found {finding}."
    return " ".join([found, *(f"“{comment}”" for comment in dict.fromkeys(comments))])
