"""To its reviewer, a planted check acts like a first review. It stores no label."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotations import labelling
from annotations.models import Claim, Review
from annotations.quality.comparing import mends
from annotations.review import flags
from curation.models import Dataset, Source
from pairveil.core.accounts.models import User


def given_to(dataset: Dataset, user: User, source: Source | None = None) -> QuerySet[Claim]:
    """Nobody is given two checks on one record."""
    mine = Claim.objects.filter(dataset=dataset, user=user, kind=Claim.Kind.CHECK)
    return mine.filter(record__source=source) if source else mine


def still_offered(dataset: Dataset, user: User, source: Source | None = None) -> QuerySet[Claim]:
    """Those of the person's checks that the queue may bring again, once they are not skipped."""
    mine = given_to(dataset, user, source).filter(record__review__excluded_for="")
    return mine if dataset.check_share else mine.filter(outcome=Claim.Outcome.OPEN)


def original(claim: Claim) -> Claim:
    """The check as it is stored now, for its own claim or for an amendment of it."""
    if claim.kind == Claim.Kind.PRACTICE:
        return claim
    return Claim.objects.get(record=claim.record_id, user=claim.user_id, kind=Claim.Kind.CHECK)


def renewed(check: Claim) -> Claim:
    """An unsaved copy in place of a skipped or dropped check, as a returning task has a new id."""
    check.delete()
    return Claim(
        dataset=check.dataset,
        record=check.record,
        user_id=check.user_id,
        kind=Claim.Kind.CHECK,
        planted=check.planted,
    )


def details(check: Claim) -> dict[str, Any]:
    return check.planted or {}


def version_of(check: Claim) -> int:
    return int(details(check).get("version", 0))


def answer(claim: Claim, body: Mapping[str, Any]) -> None:
    """The rules apply as ever, so that a refusal looks the same. The last answer is scored."""
    checked = labelling.require_valid(labelling.check(claim.record, body, {}))
    form = {"utility": checked.utility, "labels": checked.labels}
    _settle(claim, _is_caught(claim, checked.labels), answer=form, excluded_for="")


def _is_caught(claim: Claim, labels: Mapping[str, Any]) -> bool | None:
    """An answer is not scored once a change of the scheme has made the check meaningless."""
    planted = details(claim)
    name = planted["attribute"]
    attribute = claim.dataset.scheme.get(name)
    if attribute is None or planted.get("void"):
        return original(claim).caught
    # A check that an earlier version planted does not hold its truth.
    settled = claim.record.labels.filter(attribute=name).values_list("data", flat=True)
    truth = planted.get("truth") or settled.first() or labelling.NO_LABEL
    return mends(attribute, planted["proposal"]["labels"][name], truth, labels[name])


def exclude(claim: Claim, user: User, reason: str) -> None:
    """The planted label may be what put the reviewer off, so an admin decides."""
    words, planted = Review.Exclusion(reason).label, details(claim)["attribute"]
    flags.report(claim.record, user, words, minor=reason == flags.MINOR, planted=planted)
    _settle(claim, None, excluded_for=reason)


def vote(claim: Claim, private: bool) -> None:
    check = original(claim)
    Claim.objects.filter(pk=check.pk).update(planted=details(check) | {"vote": private})


def _settle(claim: Claim, caught: bool | None, **given: Any) -> None:
    check = original(claim)
    planted = details(check) | given | {"version": version_of(check) + 1}
    Claim.objects.filter(pk=check.pk).update(
        planted=planted, caught=caught, answered_at=timezone.now()
    )
