"""A record's thread. What is hidden from a person leaves no trace, or a check would stand out."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.shortcuts import get_object_or_404

from annotations import labelling
from annotations.cases import blindness, inbox
from annotations.models import Claim, Message, Notice, Review
from curation.access import ADMINS, RESEARCHERS, require
from curation.models import Dataset, Record, Role
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

MAX_TEXT = 2000
MAX_MESSAGES = 200
STATES = ("open", "settled")


def records_for(dataset: Dataset, user: User, role: str) -> QuerySet[Record]:
    """Annotators cannot browse, so they reach only the records that have been put before them."""
    if role in RESEARCHERS:
        return dataset.records.all()
    seen = Claim.objects.filter(dataset=dataset, user=user, started_at__isnull=False)
    known = (
        Q(pk__in=seen.values("record"))
        | Q(review__reviewer=user)
        | Q(pk__in=Notice.objects.filter(dataset=dataset, user=user).values("record"))
        | Q(pk__in=Message.objects.filter(user=user).values("record"))
    )
    return dataset.records.filter(known)


def record_or_404(dataset: Dataset, user: User, role: str, record_id: int) -> Record:
    records = records_for(dataset, user, role).select_related("image", "source", "review")
    return get_object_or_404(records, pk=record_id)


def visible(dataset: Dataset, user: User) -> QuerySet[Message]:
    shown = Q(user=user) | ~blindness.hidden_from(dataset, user)
    return Message.objects.filter(shown, record__dataset=dataset)


def read(record: Record, user: User) -> list[Message]:
    """Oldest first."""
    shown = visible(record.dataset, user).filter(record=record)
    return list(shown.select_related("user").order_by("pk"))


def state_of(messages: list[Message]) -> str:
    return "" if not messages else "settled" if messages[-1].settles else "open"


def cases(dataset: Dataset, user: User, role: str, state: str = "") -> QuerySet[Message]:
    """The last message of each thread that the person can read, the newest first."""
    shown = visible(dataset, user).filter(record__in=records_for(dataset, user, role))
    lasts = shown.values("record").annotate(last=Max("pk")).values("last")
    found = Message.objects.filter(pk__in=lasts).select_related("user", "record__source")
    return (found.filter(settles=state == "settled") if state else found).order_by("-pk")


def waiting_for_blindness(dataset: Dataset, user: User) -> int:
    """How many threads an admin cannot read yet, other than those on their own checks."""
    checks = blindness.scored_checks().filter(dataset=dataset, user=user).values("record")
    hidden = Message.objects.filter(blindness.hidden_from(dataset, user), record__dataset=dataset)
    others = hidden.exclude(user=user).exclude(record__in=checks)
    return int(others.aggregate(threads=Count("record", distinct=True))["threads"])


@transaction.atomic
def write(record: Record, user: User, role: str, text: str, *, settles: bool = False) -> Message:
    """The same words again, with nobody else's in between, add nothing."""
    if settles:
        require(role, ADMINS)
    text = checked_text(text, "text")
    labelling.lock(record)
    get_object_or_404(Record, pk=record.pk)
    earlier = list(record.messages.order_by("pk"))
    last = earlier[-1] if earlier else None
    if last and (last.user_id, last.text, last.settles) == (user.pk, text, settles):
        return last
    if len(earlier) >= MAX_MESSAGES and not settles:
        raise UserError(f"A thread takes {MAX_MESSAGES} messages. An admin can still settle it.")
    people: set[Any] = {each.user_id for each in earlier}
    if role == Role.ADMIN:
        # Someone who asked about a planted check gets their answer like anyone else.
        blindness.void(blindness.scored_checks().filter(record=record, user__in=people))
    else:
        people |= set(
            record.dataset.memberships.filter(role=Role.ADMIN).values_list("user", flat=True)
        )
    if role != Role.ANNOTATOR:
        people |= set(Review.objects.filter(record=record).values_list("reviewer", flat=True))
    inbox.tell(record, people - {user.pk}, kind=Notice.Kind.MESSAGE, sender=user, text=text)
    return record.messages.create(user=user, text=text, settles=settles)


def checked_text(text: str, field: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise UserError("Write something first.", field=field, code="blank")
    if len(text) > MAX_TEXT:
        raise UserError(f"Keep it to {MAX_TEXT:,} characters.", field=field, code="max_length")
    return text
