"""What the rules say about a form as it stands, in the shape that the screen draws."""

import hashlib
import json
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from annotations import labelling, work
from annotations.context import income_settings, rule_context
from annotations.models import Claim, Label, Review, Task
from annotations.review import claims, holds, offers
from annotations.rules import RULES_VERSION, find_quote
from curation.models import Dataset, Record
from pairveil.core.accounts.models import User


def rules_stamp(dataset: Dataset) -> str:
    """Changes whenever the same form could be read as another label."""
    rules = [RULES_VERSION, dataset.scheme_version, asdict(income_settings(dataset))]
    return hashlib.sha256(json.dumps(rules, sort_keys=True).encode()).hexdigest()[:12]


def check_draft(
    dataset: Dataset, user: User, claim_id: int, body: Mapping[str, Any]
) -> dict[str, Any]:
    """Stores only that editing goes on. Working on a record keeps its lease."""
    claim = claims.find(dataset, user, claim_id)
    claims.require_current(claim, user)
    task = claim.task
    is_in_hand = claim.outcome == Claim.Outcome.OPEN and claim.started_at is not None
    if task and task.state == Task.State.OPEN and is_in_hand:
        holds.renew(task, dataset, user)
    if claim.version == 0 and not claim.drafted and offers.is_edited(claim, body):
        Claim.objects.filter(pk=claim.pk).update(drafted=True)
    work.note_editing(claim)
    return feedback(claim.record, body, visible_labels(claim))


def visible_review(claim: Claim) -> Review | None:
    """The stored review, except where it would give away a check's answer or another's review."""
    is_shown = claim.version and claim.planted is None and not claim.amends_opinion
    return claims.review_of(claim.record) if is_shown else None


def visible_labels(claim: Claim) -> dict[str, Label]:
    return labelling.stored_labels(claim.record, visible_review(claim))


def feedback(
    record: Record, body: Mapping[str, Any], stored: Mapping[str, Label]
) -> dict[str, Any]:
    checked = labelling.check(record, body, stored)
    context = rule_context(record, record.dataset)
    quotes = {name: label.get("quote", "") for name, label in checked.labels.items()}
    found = {name: find_quote(quote, context) for name, quote in quotes.items() if quote}
    readings = {
        name: attribute.feedback(checked.labels[name], context)
        for name, attribute in context.scheme.items()
    }
    return {
        # The API also has each reading's keys at the top, from the first attribute with that key.
        **ChainMap(*readings.values()),
        "findings": [finding.as_dict() for finding in checked.findings],
        "labels": checked.labels,
        "quotes": {name: asdict(place) for name, place in found.items() if place},
        "readings": readings,
        "rules": rules_stamp(record.dataset),
        "scheme_version": record.dataset.scheme_version,
    }
