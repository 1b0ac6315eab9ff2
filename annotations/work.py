"""Note work for the ledger, in the transaction that stores it, so that it counts exactly once."""

from datetime import datetime, timedelta

from django.utils import timezone

from annotations.models import Claim, Work
from pairveil.core import prepared

# While someone edits a form, how often that is noted.
EDITING_EVERY = timedelta(seconds=30)
_SETTLING: dict[str, str] = {
    Claim.Outcome.SUBMITTED: Work.Kind.REVIEW,
    Claim.Outcome.EXCLUDED: Work.Kind.EXCLUSION,
}


def note(dataset_id: int, user_id: int, kind: str, began: datetime | None = None) -> None:
    Work.objects.create(
        dataset_id=dataset_id, user_id=user_id, kind=kind, began=began, at=timezone.now()
    )


def note_ending(claim: Claim, outcome: str) -> None:
    """A planted check counts as the first review that it looks like."""
    kind = _kind(claim, outcome)
    work = Work(
        dataset_id=claim.dataset_id,
        user_id=claim.user_id,
        kind=kind,
        record_id=claim.record_id if kind in _SETTLING.values() else None,
        planted=claim.kind == Claim.Kind.CHECK,
        began=claim.started_at,
        at=timezone.now(),
    )
    prepared.insert(work)


def note_editing(claim: Claim) -> None:
    """Tells a long review from a tab that was left open. A short one costs no query."""
    lately = timezone.now() - EDITING_EVERY
    if claim.started_at is None or claim.started_at > lately:
        return
    noted = Work.objects.filter(dataset=claim.dataset_id, user=claim.user_id, at__gt=lately)
    if not noted.exists():
        note(claim.dataset_id, claim.user_id, Work.Kind.TIME, claim.started_at)


def _kind(claim: Claim, outcome: str) -> str:
    if claim.kind == Claim.Kind.PRACTICE:
        return Work.Kind.PRACTICE if outcome in _SETTLING else Work.Kind.TIME
    if outcome not in _SETTLING:
        return Work.Kind.FLAG if outcome == Claim.Outcome.FLAGGED else Work.Kind.TIME
    if claim.kind in (Claim.Kind.FLAG, Claim.Kind.SETTLEMENT):
        return Work.Kind.DECISION
    if claim.kind not in (Claim.Kind.AMENDMENT, Claim.Kind.CORRECTION):
        return _SETTLING[outcome]
    own = Work.objects.filter(record=claim.record_id, user=claim.user_id)
    if claim.kind == Claim.Kind.AMENDMENT:
        # A slip between excluding and reviewing is mended, but a day that is over never changes.
        if (last := own.last()) and timezone.localdate(last.at) == timezone.localdate():
            own.filter(pk=last.pk).update(kind=_SETTLING[outcome])
        return Work.Kind.AMENDMENT
    # Nobody earns a second review by correcting their own.
    return Work.Kind.AMENDMENT if own.exists() else _SETTLING[outcome]
