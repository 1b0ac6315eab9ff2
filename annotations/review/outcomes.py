"""The ways in which a claim ends. Each can be repeated, and none overwrites newer work."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations import labelling, work
from annotations.independent import opinions, seats
from annotations.models import Claim, Task
from annotations.qualification import practice
from annotations.quality.comparing import verdicts
from annotations.review import checks, claims, flags, holds
from annotations.review.feedback import rules_stamp
from annotations.rules import Checked
from curation.models import Dataset
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

# Does an ending's work, and returns what the claim keeps of it.
Ending = Callable[[Claim], dict[str, Any]]

RULES_CHANGED = (
    "An admin changed this dataset's scheme, income scale, hours or exchange rates while the form "
    "was open. Check the labels, then submit again."
)


def submit(dataset: Dataset, user: User, claim_id: int, body: Mapping[str, Any]) -> Claim:
    """`body` is a review body. Its optional `rules` is the stamp that the form was opened with."""

    def review(claim: Claim) -> dict[str, Any]:
        if body.get("rules") not in (None, rules_stamp(dataset)):
            raise Conflict(RULES_CHANGED, code="rules_changed")
        if claim.kind == Claim.Kind.PRACTICE:
            return practice.answer(claim, body)
        if claim.planted is not None:
            checks.answer(claim, body)
            return {}
        if _is_opinion(claim):
            checked = labelling.require_valid(labelling.check(claim.record, body, {}))
            _give(claim, user, {"utility": checked.utility, "labels": checked.labels})
        else:
            _settle(claim, user)
            _, checked = labelling.write_review(
                claim.record, claims.review_of(claim.record), user, body
            )
        if claim.version == 0 and not claim.amends_opinion:
            return {"verdicts": verdicts(claim, checked)}
        _revise_verdicts(claim, checked)
        return {}

    request = [body.get("utility"), body.get("labels")]
    return _end(dataset, user, claim_id, Claim.Outcome.SUBMITTED, request, review)


def skip(dataset: Dataset, user: User, claim_id: int) -> Claim:
    """The record goes back to the queue for the others."""

    def hand_back(claim: Claim) -> dict[str, Any]:
        if claim.task_id:
            holds.release(claim.task_id, user)
        return {}

    return _end(dataset, user, claim_id, Claim.Outcome.SKIPPED, None, hand_back)


def exclude(dataset: Dataset, user: User, claim_id: int, reason: str) -> Claim:
    def take_out(claim: Claim) -> dict[str, Any]:
        if claim.kind == Claim.Kind.PRACTICE:
            return practice.exclude(claim, reason)
        if claim.planted is not None:
            checks.exclude(claim, user, reason)
            return {}
        if _is_opinion(claim) and claim.kind != Claim.Kind.FLAG:
            _give(claim, user, {}, reason)
        else:
            _settle(claim, user)
            labelling.exclude(claim.record, user, reason)
        if reason == flags.MINOR and claim.kind != Claim.Kind.FLAG:
            flags.tell_admins(claim.record, user, flags.MINOR.label, minor=True)
        return {}

    return _end(dataset, user, claim_id, Claim.Outcome.EXCLUDED, reason, take_out)


def flag(dataset: Dataset, user: User, claim_id: int, reason: str) -> Claim:
    """The record leaves the queue until an admin has looked at it."""

    def pass_up(claim: Claim) -> dict[str, Any]:
        if claim.kind == Claim.Kind.PRACTICE:
            flags.tell_admins(claim.record, user, f"In practice: {reason}")
            return {}
        if not claim.amends_opinion:
            _close_task(claim, user, Task.State.FLAGGED)
        planted = checks.details(claim).get("attribute", "")
        flags.report(claim.record, user, reason, planted=planted)
        return {}

    return _end(dataset, user, claim_id, Claim.Outcome.FLAGGED, reason, pass_up)


def vote(dataset: Dataset, user: User, claim_id: int, private: bool) -> None:
    """A vote is the reviewer's own, so it counts however the claim ends."""
    claim = claims.find(dataset, user, claim_id)
    if claim.planted is None:
        labelling.save_vote(claim.record, user, private)
    else:
        checks.vote(claim, private)


def _end(
    dataset: Dataset, user: User, claim_id: int, outcome: str, request: Any, ending: Ending
) -> Claim:
    digest = hashlib.sha256(json.dumps([outcome, request], sort_keys=True).encode()).hexdigest()
    with transaction.atomic():
        claim = claims.find_locked(dataset, user, claim_id)
        if (claim.outcome, claim.digest) == (outcome, digest):
            return claim
        if claim.started_at is None:
            raise Conflict("This task has not been handed out yet. Ask for it with review/next.")
        claims.require_current(claim, user)
        seconds = (timezone.now() - claim.started_at).total_seconds()
        fields = {"outcome": outcome, "digest": digest, "seconds": seconds} | ending(claim)
        prepared.change(claim, **fields)
        work.note_ending(claim, outcome)
    claim.outcome = outcome
    return claim


def _close_task(claim: Claim, user: User, state: str) -> None:
    if claim.task and not holds.close(claim.task, user, state):
        raise Conflict(claims.TAKEN)


def _is_opinion(claim: Claim) -> bool:
    """It is one of several independent reviews. An admin's is too, until they are compared."""
    task = claim.task
    is_waiting = task is not None and not task.compared and seats.is_shared(task, claim.dataset)
    return is_waiting or claim.amends_opinion


def _give(claim: Claim, user: User, body: Mapping[str, Any], excluded_for: str = "") -> None:
    assert claim.task is not None
    if claim.kind == Claim.Kind.FLAG:
        _close_task(claim, user, Task.State.OPEN)
        flags.unresolved(claim.record).update(resolved=True)
    amends = claim.kind != Claim.Kind.FIRST
    opinions.give(claim.task, claim.record, user, body, excluded_for=excluded_for, amends=amends)


def _settle(claim: Claim, user: User) -> None:
    _close_task(claim, user, Task.State.DONE)
    if claim.task and seats.is_shared(claim.task, claim.dataset):
        opinions.overrule(claim.task, claim.record)
    if claim.kind == Claim.Kind.FLAG:
        flags.unresolved(claim.record).update(resolved=True)


def _revise_verdicts(claim: Claim, checked: Checked) -> None:
    """A proposal is judged by the last word of the person to whom it was put."""
    ended = (Claim.Outcome.SUBMITTED, Claim.Outcome.EXCLUDED)
    firsts = claim.record.claims.filter(user=claim.user_id, version=0, outcome__in=ended)
    if first := firsts.exclude(kind__in=(Claim.Kind.CHECK, Claim.Kind.SETTLEMENT)).last():
        first.dataset = claim.dataset
        first.verdicts = verdicts(first, checked)
        first.save(update_fields=["verdicts"])
