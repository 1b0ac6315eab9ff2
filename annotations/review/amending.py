"""Open a chosen record: to amend it, to settle its flag, or to review it out of turn."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotations.assignments import limits
from annotations.independent import opinions
from annotations.models import Claim, Review, Task
from annotations.qualification import marks, practice, standing
from annotations.review import checks, claims, flags, holds, offers
from annotations.review.queue import claim_of
from curation.models import Dataset, Record, Role
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict


def may_open(user: User, role: str, review: Review | None) -> bool:
    """An annotator may change their own work and nobody's; an admin may change anyone's."""
    is_free = review is None or review.reviewer_id in (None, user.pk)
    return role == Role.ADMIN or (role == Role.ANNOTATOR and is_free)


def recent(dataset: Dataset, user: User) -> QuerySet[Any]:
    """The reviews and checks that this person could go back to, the newest first."""
    given = opinions.amendable(dataset, user).annotate(updated_at=F("given_at"))
    reviews = Review.objects.filter(record__dataset=dataset, reviewer=user).exclude(
        record__in=given.values("record")
    )
    answered = (
        checks.given_to(dataset, user)
        .filter(answered_at__isnull=False)
        .exclude(record__review__reviewer=user)
        .annotate(updated_at=F("answered_at"))
    )
    first, *others = (
        rows.annotate(source_id=F("record__external_id")).values(
            "record_id", "source_id", "updated_at"
        )
        for rows in (reviews, answered, given)
    )
    return first.union(*others, all=True).order_by("-updated_at", "-record_id")


@transaction.atomic
def open_record(
    dataset: Dataset, user: User, role: str, record_id: int, *, back: bool = False
) -> offers.Offer:
    """An admin who met the record as a check gets the check only when going `back` to it."""
    claims.lock_reviewer(dataset, user)
    records = dataset.records.select_related("review", "image", "source")
    record = get_object_or_404(records, pk=record_id)
    if newcomer := standing.newcomer(dataset, user):
        in_hand = practice.next_offer(dataset, newcomer)
        if in_hand and in_hand.claim.record_id == record.pk:
            return in_hand
        raise PermissionDenied(standing.NOT_YET)
    task = record.tasks.exclude(state=Task.State.DONE).first()
    wanted = _as_check(record, task, user) if back or role != Role.ADMIN else None
    wanted = (
        wanted or _as_opinion(record, user, role, back) or _claim_on(record, task, user, role, back)
    )
    earlier = record.claims.filter(
        user=user,
        outcome=Claim.Outcome.OPEN,
        kind=wanted.kind,
        task=wanted.task,
        version=wanted.version,
        planted__isnull=wanted.planted is None,
    ).first()
    if earlier and earlier.kind == Claim.Kind.FLAG:
        # The admin is about to be shown every flag up to now.
        earlier.started_at = timezone.now()
        earlier.save(update_fields=["started_at"])
    if earlier:
        earlier.task = wanted.task
    return offers.start(earlier or wanted)


def _as_opinion(record: Record, user: User, role: str, back: bool) -> Claim | None:
    """Whoever gave one of several reviews amends their own, and never the label itself."""
    task = opinions.may_amend(record, user)
    if task is None:
        return None
    # An admin settles what is in dispute, and amends a label unless they go back to their own.
    if role == Role.ADMIN and task.compared and not (back and task.state == Task.State.DONE):
        return None
    claim = claim_of(task, record.dataset, user)
    claim.kind = Claim.Kind.AMENDMENT
    return claim


def _as_check(record: Record, task: Task | None, user: User) -> Claim | None:
    """What would be opened if the person's check on this record had been a first review."""
    others = checks.given_to(record.dataset, user).exclude(record__review__reviewer=user)
    check = others.filter(record=record).first()
    if check is None:
        return None
    check.dataset, check.record = record.dataset, record
    if check.outcome == Claim.Outcome.OPEN:
        return check
    if task and task.state == Task.State.OPEN:
        return None
    if check.outcome in (Claim.Outcome.SKIPPED, Claim.Outcome.DROPPED):
        return checks.renewed(check)
    is_held = task and record.claims.filter(user=user, outcome=Claim.Outcome.FLAGGED).exists()
    if check.answered_at is None or is_held:
        return None
    return Claim(
        dataset=record.dataset,
        record=record,
        user=user,
        kind=Claim.Kind.AMENDMENT,
        version=checks.version_of(check),
        planted=check.planted,
    )


def _claim_on(record: Record, task: Task | None, user: User, role: str, back: bool) -> Claim:
    if task is None:
        if not may_open(user, role, claims.review_of(record)):
            raise PermissionDenied("Someone else reviewed this record. An admin can amend it.")
        settles = role == Role.ADMIN and not back and flags.unresolved(record).exists()
        return Claim(
            dataset=record.dataset,
            record=record,
            user=user,
            kind=Claim.Kind.FLAG if settles else Claim.Kind.AMENDMENT,
            version=claims.version_of(record),
        )
    claim = claim_of(task, record.dataset, user)
    if task.state == Task.State.FLAGGED:
        if role != Role.ADMIN:
            raise Conflict("This record has been flagged, and waits for an admin.")
        claim.kind = Claim.Kind.FLAG
        others = task.opinions.filter(is_first=True).exclude(user=user)
        task.withholds_proposal = not record.dataset.proposal_for_all and others.exists()
    elif task.state == Task.State.DISPUTED:
        if role != Role.ADMIN:
            raise Conflict(claims.TAKEN)
        claim.kind = Claim.Kind.SETTLEMENT
    else:
        _take(task, record.dataset, user, role)
    return claim


def _take(task: Task, dataset: Dataset, user: User, role: str) -> None:
    is_blind = marks.not_shown_to(dataset, user)
    if is_blind and not Task.objects.filter(is_blind, pk=task.pk).exists():
        raise Conflict("Practice showed you this record's labels, so someone else reviews it.")
    may_overrule = role == Role.ADMIN and not task.opinions.exists()
    if task.kind == Task.Kind.FIRST and not may_overrule and task.barred.contains(user):
        raise Conflict("This record waits for a review by someone else.")
    if role != Role.ADMIN:
        limits.require_allowed(task, dataset, user)
    if not holds.take(task, dataset, user):
        raise Conflict(claims.TAKEN)
