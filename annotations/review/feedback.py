"""What the rules say about a form as it stands, in the shape that the screen draws."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from annotations import labelling
from annotations.context import income_settings, rule_context
from annotations.models import Claim, Label, Task
from annotations.review import claims, leases, offers
from annotations.rules import RULES_VERSION, country_name, find_quote, read_income, resolve_location
from curation.models import Dataset, Record
from modeling.schema.income.bands import INCOME_CLASSES
from pairveil.core.accounts.models import User


def rules_stamp(dataset: Dataset) -> str:
    """Changes whenever the same form could be read as another label."""
    rules = json.dumps([RULES_VERSION, asdict(income_settings(dataset))], sort_keys=True)
    return hashlib.sha256(rules.encode()).hexdigest()[:12]


def check_draft(
    dataset: Dataset, user: User, claim_id: int, body: Mapping[str, Any]
) -> dict[str, Any]:
    """Stores nothing of the draft. Working on a record keeps its lease."""
    claim = claims.find(dataset, user, claim_id)
    claims.require_current(claim, user)
    task = claim.task
    is_in_hand = claim.outcome == Claim.Outcome.OPEN and claim.started_at is not None
    if task and task.state == Task.State.OPEN and is_in_hand:
        leases.renew(task, user)
    if claim.version == 0 and not claim.drafted and offers.is_edited(claim, body):
        Claim.objects.filter(pk=claim.pk).update(drafted=True)
    return feedback(claim.record, body, labels_in_sight(claim))


def labels_in_sight(claim: Claim) -> dict[str, Label]:
    """A planted check's record is settled, and must not show it."""
    review = claims.review_of(claim.record) if claim.version and claim.planted is None else None
    return labelling.stored_labels(claim.record, review)


def feedback(
    record: Record, body: Mapping[str, Any], stored: Mapping[str, Label]
) -> dict[str, Any]:
    checked = labelling.check(record, body, stored)
    context = rule_context(record, record.dataset)
    quotes = {name: label.get("quote", "") for name, label in checked.labels.items()}
    found = {name: find_quote(quote, context) for name, quote in quotes.items() if quote}
    return {
        "findings": [finding.as_dict() for finding in checked.findings],
        "labels": checked.labels,
        "quotes": {name: asdict(place) for name, place in found.items() if place},
        "countries": _countries(checked.labels["location"]),
        "income_in_quote": read_income(quotes["income"]) if quotes["income"] else {},
        "income_classes": INCOME_CLASSES[record.dataset.income_scale],
        "rules": rules_stamp(record.dataset),
    }


def _countries(location: Mapping[str, Any]) -> dict[str, str]:
    """The location's country by code and name, or else those that it could be in."""
    if country := location.get("country"):
        return {country: country_name(country)}
    codes = resolve_location(location["value"]).candidates if location.get("value") else ()
    return {code: country_name(code) for code in codes}
