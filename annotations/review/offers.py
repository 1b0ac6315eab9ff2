"""The proposal that a reviewer starts from, and whether it is hidden from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotations.draws import is_drawn
from annotations.independent import opinions, seats
from annotations.independent.comparing import Reading, merged
from annotations.labelling import NO_LABEL
from annotations.models import Claim, Proposal
from curation.models import Record
from modeling.schema.scheme import Scheme
from pairveil.core import prepared

Body = dict[str, Any]


@dataclass(frozen=True)
class Offer:
    """A claim as its reviewer sees it. A hidden proposal looks the same as none."""

    claim: Claim
    proposal: Body | None = None
    failure: str = ""
    # The `model` that made the proposal, and its `score`.
    proposed_by: Body | None = None
    # For a reviewed record: the labels that are proposed for attributes added since.
    additions: Body = field(default_factory=dict)
    # The independent reviews that the form starts from: one's own, or all for an admin to settle.
    opinions: list[Reading] = field(default_factory=list)

    @property
    def form_of_opinions(self) -> Body | None:
        return merged(self.claim.record, self.opinions) if self.opinions else None


def start(claim: Claim) -> Offer:
    """Save the claim as begun, with its record's newest proposals, or with those of its draft."""
    if readings := _opinions_shown(claim):
        _save(claim, {})
        return Offer(claim, opinions=readings)
    if claim.planted is not None or claim.version:
        _save(claim, {})
        if claim.planted is None:
            return _with_additions(claim)
        if claim.version:
            return Offer(claim)
        proposal = as_offered(claim.dataset.scheme, **claim.planted["proposal"])
        return Offer(claim, proposal, proposed_by=claim.planted.get("proposed_by"))

    proposals = _proposals(claim.record_id)
    usable = {each.agent: each for each in proposals if each.content is not None}
    failures = [each.failure for each in proposals if each.agent not in usable]
    _save(claim, _proposals_of_draft(claim) or _newest(claim, usable))
    failure = failures[-1] if failures and Proposal.Agent.PRIVACY not in usable else ""
    by_id = {each.pk: each for each in proposals}
    if (shown := _shown(claim, {pk: each.content for pk, each in by_id.items()})) is None:
        return Offer(claim, None, failure)
    source = by_id[claim.privacy_proposal_id or claim.utility_proposal_id or 0]
    return Offer(claim, shown, failure, _credit(source))


@prepared.select
def _proposals(record_id: int) -> QuerySet[Proposal]:
    return Proposal.objects.filter(record=record_id).defer("raw_reply").order_by("pk")


def _opinions_shown(claim: Claim) -> list[Reading]:
    task = claim.task
    if task is None or claim.kind in Claim.FROM_QUEUE or not seats.is_shared(task, claim.dataset):
        return []
    settles = task.compared and not claim.amends_opinion
    given = opinions.standing(task, claim.dataset)
    return [each for each in given if settles or each.opinion.user_id == claim.user_id]


def _with_additions(claim: Claim) -> Offer:
    unassessed = set(claim.record.review.unassessed) & claim.dataset.scheme.keys()
    if unassessed and not is_hidden(claim.record_id, claim.dataset.hidden_share):
        proposals = claim.record.proposals.filter(agent=Proposal.Agent.PRIVACY)
        for proposal in proposals.defer("raw_reply").order_by("-pk"):
            labels = proposal.content or {}
            if found := {name: _unconfirmed(labels[name]) for name in unassessed if name in labels}:
                return Offer(claim, proposed_by=_credit(proposal), additions=found)
    return Offer(claim)


def _credit(proposal: Proposal) -> Body:
    return {"model": proposal.model, "score": proposal.score}


def is_edited(claim: Claim, body: Mapping[str, Any]) -> bool:
    """Whether `body` is other than the form that a first review was opened with."""
    proposals = (claim.utility_proposal, claim.privacy_proposal)
    contents = {each.pk: each.content for each in proposals if each}
    opened = _shown(claim, contents) or blank_form(claim)
    return any(body.get(part) != opened[part] for part in opened)


def _shown(claim: Claim, contents: Mapping[Any, Any]) -> Body | None:
    utility, privacy = map(contents.get, (claim.utility_proposal_id, claim.privacy_proposal_id))
    if claim.hidden or (utility is None and privacy is None):
        return None
    utility = own_utility(claim.record) if utility is None else utility
    return as_offered(claim.dataset.scheme, utility, privacy)


def _newest(claim: Claim, usable: Mapping[str, Proposal]) -> dict[str, Any]:
    utility, privacy = usable.get(Proposal.Agent.UTILITY), usable.get(Proposal.Agent.PRIVACY)
    fields: dict[str, Any] = {
        "utility_proposal_id": utility and utility.pk,
        "privacy_proposal_id": privacy and privacy.pk,
    }
    if privacy and claim.privacy_proposal_id is None:
        fields["hidden"] = is_hidden(claim.record_id, claim.dataset.hidden_share)
    if claim.task and claim.task.withholds_proposal and claim.started_at is None:
        fields["hidden"] = True
    elif claim.hidden:
        fields.pop("hidden", None)
    return fields


def _proposals_of_draft(claim: Claim) -> dict[str, Any]:
    """The screen shows a draft in place of the form, even after a skip or a lost lease."""
    if claim.is_first_sight:
        return {}
    drafted = Claim.objects.filter(record=claim.record_id, user=claim.user_id, drafted=True)
    return dict(
        drafted.values("utility_proposal_id", "privacy_proposal_id", "hidden").first() or {}
    )


def _save(claim: Claim, fields: dict[str, Any]) -> None:
    fields = fields | {"started_at": claim.started_at or timezone.now()}
    changed = {name: value for name, value in fields.items() if getattr(claim, name) != value}
    prepared.save(claim, **changed)


def is_hidden(record_id: int, share: float) -> bool:
    """Drawn once for each record, so that skipping it or asking again reveals nothing."""
    return is_drawn("hidden proposal", record_id, share)


def own_utility(record: Record) -> Body:
    return {"question": record.question, "answers": record.answers}


def blank_form(claim: Claim) -> Body:
    return as_offered(claim.dataset.scheme, own_utility(claim.record), None)


def as_offered(
    scheme: Scheme, utility: Mapping[str, Any] | None, labels: Mapping[str, Any] | None
) -> Body:
    """A review body for today's scheme, whatever it was made from and whenever."""
    return {
        "utility": _unconfirmed(utility or {}),
        "labels": {name: _unconfirmed((labels or {}).get(name) or NO_LABEL) for name in scheme},
    }


def _unconfirmed(part: Mapping[str, Any]) -> Body:
    """Only the reviewer can confirm a warning."""
    return {key: part[key] for key in sorted(part) if key not in ("confirm", "warnings")}
