"""Find a reviewer's claim, and tell whether it still stands."""

from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.http import Http404

from annotations.independent import opinions
from annotations.models import Claim, Review, Task
from annotations.qualification import practice
from annotations.review import checks, flags, holds
from annotations.schemes import versions
from curation.models import Dataset, Membership, Record
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

CHANGED = "This record has changed since you opened it."
TAKEN = "Someone else is reviewing this record now."


@prepared.select
def _with_key(dataset: Dataset, claim_id: int) -> QuerySet[Claim]:
    claims = Claim.objects.select_related(
        "task", "record__review", "utility_proposal", "privacy_proposal"
    ).defer("utility_proposal__raw_reply", "privacy_proposal__raw_reply")
    found = claims.annotate(scheme_version=F("dataset__scheme_version"))
    return found.filter(pk=claim_id, dataset=dataset)


def find(dataset: Dataset, user: User, claim_id: int) -> Claim:
    if (claim := next(iter(_with_key(dataset, claim_id)), None)) is None:
        raise Http404("There is no such task. Its record may have been erased.")
    if claim.user_id != user.pk:
        raise Conflict("This task was given to someone else. Ask for your own with review/next.")
    if getattr(claim, "scheme_version", None) != dataset.scheme_version:
        # It changed while this request waited for its lock.
        versions.refresh(dataset)
    claim.dataset = claim.record.dataset = dataset
    return claim


def find_locked(dataset: Dataset, user: User, claim_id: int) -> Claim:
    """The claim as it is once every earlier writer of its record has finished."""
    if connection.features.has_select_for_update:
        _lock_record(claim_id)
    return find(dataset, user, claim_id)


@prepared.select
def _lock_record(claim_id: int) -> QuerySet[Record, Any]:
    records = Record.objects.select_for_update(no_key=True, of=["self"])
    return records.filter(claims=claim_id).values("pk")


def lock_reviewer(dataset: Dataset, user: User) -> None:
    """Make one person's requests take turns, so that two tabs are given the same task."""
    if connection.features.has_select_for_update:
        _lock_member(dataset, user)


@prepared.select
def _lock_member(dataset: Dataset, user: User) -> QuerySet[Membership, Any]:
    members = Membership.objects.select_for_update(no_key=True)
    return members.filter(dataset=dataset, user=user).values("pk")


def review_of(record: Record) -> Review | None:
    return getattr(record, "review", None)


def version_of(record: Record) -> int:
    review = review_of(record)
    return review.version if review else 0


def why_stale(claim: Claim, user: User) -> str:
    """Why this claim can no longer change its record; blank while it can."""
    if claim.kind == Claim.Kind.PRACTICE and (reason := practice.why_withdrawn(claim)):
        return reason
    if claim.outcome == Claim.Outcome.RECALLED:
        return CHANGED
    if claim.outcome not in (Claim.Outcome.OPEN, Claim.Outcome.DROPPED):
        return f"You have already {claim.outcome} this record, perhaps in another tab."
    if claim.kind == Claim.Kind.CHECK:
        return CHANGED if claim.record.review.excluded_for else ""
    if claim.planted is not None:
        return CHANGED if claim.version != checks.version_of(checks.original(claim)) else ""
    task = claim.task
    if claim.version != version_of(claim.record):
        return CHANGED
    if claim.amends_opinion:
        return "" if opinions.may_amend(claim.record, user) == task else CHANGED
    if task and task.state == Task.State.DONE:
        return CHANGED
    if task and (task.state == Task.State.DISPUTED) != (claim.kind == Claim.Kind.SETTLEMENT):
        return CHANGED
    if claim.kind == Claim.Kind.FLAG and flags.has_newer(claim.record, claim.started_at):
        return "Someone has flagged this record since you opened it."
    if task and task.state == Task.State.FLAGGED and claim.kind != Claim.Kind.FLAG:
        return "This record has been flagged, and waits for an admin."
    return TAKEN if task and not holds.is_within_reach(task, user) else ""


def require_current(claim: Claim, user: User) -> None:
    if reason := why_stale(claim, user):
        raise Conflict(reason)


def drop(claim: Claim, user: User) -> None:
    if claim.task_id:
        holds.release(claim.task_id, user)
    Claim.objects.filter(pk=claim.pk, outcome=Claim.Outcome.OPEN).update(
        outcome=Claim.Outcome.DROPPED
    )


def unfinished_records(dataset: Dataset, user: User) -> list[int]:
    """The records on which a draft of this person's could still be submitted."""
    unfinished = (Claim.Outcome.OPEN, Claim.Outcome.DROPPED, Claim.Outcome.SKIPPED)
    claims = Claim.objects.filter(dataset=dataset, user=user, outcome__in=unfinished)
    rows = claims.values_list("record", "planted", "version", "record__review__version")
    return sorted(
        {record for record, planted, version, now in rows if planted or version == (now or 0)}
    )
