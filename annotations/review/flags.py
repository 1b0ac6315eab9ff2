"""Reports about records, which wait for an admin."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from annotations import labelling
from annotations.cases import blindness, inbox
from annotations.independent import opinions
from annotations.models import Change, Flag, Notice, Opinion, Review, Task
from curation.models import Dataset, Record
from pairveil.core import leases
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

MINOR = Review.Exclusion.MINOR


def flagged(dataset: Dataset) -> QuerySet[Flag]:
    """The unresolved flags: those about minors first, then the oldest."""
    return (
        Flag.objects.filter(record__dataset=dataset, resolved=False)
        .select_related("record__image", "record__source", "record__review")
        .annotate(flagged_by=F("user__username"))
        .order_by("-minor", "pk")
    )


def unresolved(record: Record) -> QuerySet[Flag]:
    return record.flags.filter(resolved=False).order_by("pk")


def has_newer(record: Record, than: datetime | None) -> bool:
    return unresolved(record).filter(flagged_at__gt=than).exists()


def tell_admins(
    record: Record, user: User, reason: str, *, minor: bool = False, planted: str = ""
) -> bool:
    """For a caller that holds the record's lock. False if this person has already said so."""
    _, is_new = record.flags.get_or_create(
        user=user, reason=reason, minor=minor, resolved=False, defaults={"planted": planted}
    )
    return is_new


@transaction.atomic
def report(
    record: Record, user: User, reason: str, *, minor: bool = False, planted: str = ""
) -> None:
    """Hold the record out of the queue. One about a minor is also excluded."""
    labelling.lock(record)
    reason = reason or MINOR.label
    if tell_admins(record, user, reason, minor=minor, planted=planted):
        Change.objects.create(record=record, user=user, action=Change.Action.FLAGGED, reason=reason)
    if minor and not Review.objects.filter(record=record, excluded_for=MINOR).exists():
        labelling.exclude(record, user, MINOR, as_reviewer=False)
    task = labelling.waiting_task(record)
    row = Task.objects.filter(pk=task.pk)
    leases.end(row, state=Task.State.FLAGGED, holder=None, preloaded=False)
    task.opinions.filter(state=Opinion.State.HELD).delete()


@transaction.atomic
def resolve(dataset: Dataset, admin: User, flag_id: int, note: str, exclude_for: str = "") -> None:
    """Exclude the record, or return it to review with a note. With neither, it stays as it is."""
    flag = get_object_or_404(Flag, record__dataset=dataset, pk=flag_id)
    record = flag.record
    labelling.lock(record)
    if not unresolved(record).filter(pk=flag_id).update(resolved=True):
        raise Conflict("This flag has already been resolved.")
    Change.objects.create(record=record, user=admin, action=Change.Action.ANSWERED, reason=note)
    if note and flag.user_id != admin.pk:
        blindness.void(blindness.scored_checks().filter(record=record, user=flag.user_id))
        inbox.tell(record, [flag.user_id], kind=Notice.Kind.MESSAGE, sender=admin, text=note)
    if exclude_for:
        labelling.exclude(record, admin, exclude_for)
        return
    if note:
        task = labelling.waiting_task(record)
        task.note = f"{task.note} {note}".lstrip()
        task.state = Task.State.FLAGGED
        task.save(update_fields=["note", "state"])
    held = record.tasks.filter(state=Task.State.FLAGGED).first()
    if held and not unresolved(record).exists():
        held.state = Task.State.OPEN if held.note or _needs_review(record) else Task.State.DONE
        held.save(update_fields=["state"])
        opinions.conclude(held, record)


def _needs_review(record: Record) -> bool:
    review = Review.objects.filter(record=record).first()
    if review is None:
        return True
    failed = record.labels.filter(awaits_correction=True, retired=False)
    return not review.excluded_for and bool(review.unassessed or failed.exists())
