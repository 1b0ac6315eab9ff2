"""Open a chosen record: to amend it, to settle its flag, or to review it out of turn."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from annotations.models import Claim, Review, Task
from annotations.review import claims, leases, offers
from annotations.review.queue import claim_of
from curation.models import Dataset, Record, Role
from pairveil.accounts.models import User
from pairveil.errors import Conflict


def may_open(user: User, role: str, review: Review | None) -> bool:
    """An annotator may change their own work and nobody's; an admin may change anyone's."""
    is_free = review is None or review.reviewer_id in (None, user.pk)
    return role == Role.ADMIN or (role == Role.ANNOTATOR and is_free)


def recent(dataset: Dataset, user: User) -> QuerySet[Review]:
    """The reviews that this person could go back to, the newest first."""
    mine = Review.objects.filter(record__dataset=dataset, reviewer=user)
    return mine.annotate(source_id=F("record__external_id")).order_by("-updated_at", "-pk")


@transaction.atomic
def open_record(dataset: Dataset, user: User, role: str, record_id: int) -> offers.Offer:
    claims.lock_reviewer(dataset, user)
    records = dataset.records.select_related("review", "image", "source")
    record = get_object_or_404(records, pk=record_id)
    task = record.tasks.exclude(state=Task.State.DONE).first()
    wanted = _claim_on(record, task, user, role)
    earlier = record.claims.filter(
        user=user,
        outcome=Claim.Outcome.OPEN,
        kind=wanted.kind,
        task=task,
        version=wanted.version,
    ).first()
    return offers.start(earlier or wanted)


def _claim_on(record: Record, task: Task | None, user: User, role: str) -> Claim:
    if task is None:
        if not may_open(user, role, claims.review_of(record)):
            raise PermissionDenied("Someone else reviewed this record. An admin can amend it.")
        return Claim(
            dataset=record.dataset,
            record=record,
            user=user,
            kind=Claim.Kind.AMENDMENT,
            version=claims.version_of(record),
        )
    claim = claim_of(task, record.dataset, user)
    if task.state == Task.State.FLAGGED:
        if role != Role.ADMIN:
            raise Conflict("This record has been flagged, and waits for an admin.")
        claim.kind = Claim.Kind.FLAG
    elif not leases.take(task, user):
        raise Conflict(claims.TAKEN)
    return claim
