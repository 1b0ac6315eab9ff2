"""The proposal that a reviewer starts from, and whether it is hidden from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotations.labelling import NO_LABEL
from annotations.models import Claim, Proposal
from curation.models import Record
from modeling.vocabulary import ATTRIBUTES

Body = dict[str, Any]


@dataclass(frozen=True)
class Offer:
    """A claim as its reviewer sees it. A hidden proposal looks the same as none."""

    claim: Claim
    proposal: Body | None = None
    failure: str = ""


def start(claim: Claim) -> Offer:
    """Save the claim as begun, with the newest proposals that its record has."""
    proposals = []
    if claim.planted is None and claim.version == 0:
        proposals = list(
            Proposal.objects.filter(record_id=claim.record_id).defer("raw_reply").order_by("pk")
        )
    usable = {each.agent: each for each in proposals if each.content is not None}
    utility, privacy = usable.get(Proposal.Agent.UTILITY), usable.get(Proposal.Agent.PRIVACY)
    _save_start(claim, utility, privacy)

    if claim.planted is not None:
        return Offer(claim, as_offered(**claim.planted["proposal"]))
    failures = [each.failure for each in proposals if each.agent not in usable]
    proposal = None
    if usable and not claim.hidden:
        proposal = as_offered(
            utility.content if utility else own_utility(claim.record),
            privacy.content if privacy else None,
        )
    return Offer(claim, proposal, failures[-1] if failures and not privacy else "")


def _save_start(claim: Claim, utility: Proposal | None, privacy: Proposal | None) -> None:
    fields = {
        "started_at": claim.started_at or timezone.now(),
        "utility_proposal_id": utility and utility.pk,
        "privacy_proposal_id": privacy and privacy.pk,
    }
    if privacy and claim.privacy_proposal_id is None:
        fields["hidden"] = is_hidden(claim.record_id, claim.dataset.hidden_share)
    changed = {name: value for name, value in fields.items() if getattr(claim, name) != value}
    for name, value in changed.items():
        setattr(claim, name, value)
    if changed:
        claim.save(update_fields=list(changed) if claim.pk else None)


def is_hidden(record_id: int, share: float) -> bool:
    """Drawn once for each record, so that skipping it or asking again reveals nothing."""
    draw = salted_hmac("hidden proposal", str(record_id), algorithm="sha256").digest()
    return int.from_bytes(draw[:6]) / 256**6 < share


def own_utility(record: Record) -> Body:
    return {"question": record.question, "answers": record.answers}


def as_offered(utility: Mapping[str, Any] | None, labels: Mapping[str, Any] | None) -> Body:
    """A review body in one shape, whatever it was made from."""
    return {
        "utility": _unconfirmed(utility or {}),
        "labels": {name: _unconfirmed((labels or {}).get(name) or NO_LABEL) for name in ATTRIBUTES},
    }


def _unconfirmed(part: Mapping[str, Any]) -> Body:
    """Only the reviewer can confirm a warning."""
    return {key: part[key] for key in sorted(part) if key not in ("confirm", "warnings")}
