"""Tell a correction from a label that still says what an audit rejected.

An empty label has no row. One that an audit rejected is a miss, and waits in `Review.unassessed`.
"""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotations.models import Change, Claim, Label, Review
from annotations.rules import fold
from annotations.schemes import versions
from curation.models import Dataset, Record
from modeling.schema.kinds.money import Money
from modeling.schema.labels import EMPTY

Data = Mapping[str, Any]

_STATED = {"state", "country", "subject", *Money.extra_fields}


def says_the_same(earlier: Data, later: Data | None) -> bool:
    """Other evidence or ratings correct nothing, nor does filling in what an import lacked."""
    stated = _STATED & earlier.keys()
    if later is None or _values(earlier) != _values(later):
        return False
    return all(earlier[key] == later.get(key) for key in stated)


def history_today(record: Record) -> list[Change]:
    """What people did to the record, oldest first, under today's names. Not for saving."""
    history = list(record.changes.exclude(action=Change.Action.IMPORTED).order_by("pk"))
    numbers = {change.scheme_version or 1 for change in history}
    carriers = {number: versions.carrier(record.dataset, number) for number in numbers}
    for change in history:
        carry = carriers[change.scheme_version or 1]
        change.old = dict(carry(*each) for each in change.old.items())
        change.new = dict(carry(*each) for each in change.new.items())
    return history


def misses(dataset: Dataset, record_ids: list[int]) -> dict[int, dict[str, Change]]:
    """By record: the attributes in which an audit ever found a miss, with the newest finding."""
    found: dict[int, dict[str, Change]] = defaultdict(dict)
    sent = Change.objects.filter(record__in=record_ids, action=Change.Action.SENT_BACK)
    for change in sent.order_by("pk"):
        for name, label in change.old.items():
            if isinstance(label, dict) and label.get("state") == EMPTY:
                today, _ = versions.carrier(dataset, change.scheme_version or 1)(name, label)
                found[change.record_id][today] = change
    return found


def open_misses(
    record: Record, review: Review | None, stored: Mapping[str, Label]
) -> dict[str, Change]:
    """The record's misses that still wait for a reviewer."""
    if not review or not review.unassessed:
        return {}
    found = misses(record.dataset, [record.pk])[record.pk]
    return {name: found[name] for name in review.unassessed if name in found.keys() - stored.keys()}


def reviewers(records: QuerySet[Record], before: datetime | None = None) -> dict[int, set[int]]:
    """By record: everyone who has submitted it, and so stands behind what it leaves empty."""
    before = before or timezone.now()
    changes = Change.objects.filter(action__in=Change.REVIEWING, at__lte=before, user__isnull=False)
    claims = Claim.objects.filter(
        outcome=Claim.Outcome.SUBMITTED, planted__isnull=True, started_at__lte=before
    )
    found = defaultdict(set)
    for rows in (changes, claims):
        for record, user in rows.filter(record__in=records).values_list("record", "user"):
            found[record].add(user)
    return found


def resubmitted(
    record: Record, review: Review, stored: Mapping[str, Label], labels: Mapping[str, Data]
) -> dict[str, set[int]]:
    """The attributes for which `labels` keep or bring back a rejected answer, with its writers."""
    history = history_today(record)
    found = {}
    for attribute, data in labels.items():
        label = stored.get(attribute)
        if label and says_the_same(label.data, data):
            if label.awaits_correction:
                found[attribute] = _writers(history, attribute, label.data, label.written_by_id)
            continue
        if data["state"] == EMPTY and not label and attribute not in review.unassessed:
            continue
        for change in history:
            rejected = change.action == Change.Action.SENT_BACK and change.old.get(attribute)
            if not rejected or not says_the_same(rejected, data):
                continue
            if data["state"] == EMPTY:
                only = Record.objects.filter(pk=record.pk)
                found[attribute] = reviewers(only, change.at)[record.pk]
            else:
                found[attribute] = _writers(history, attribute, rejected, None)
    return found


def _writers(history: list[Change], attribute: str, data: Data, last: int | None) -> set[int]:
    wrote = [each.user_id for each in history if says_the_same(data, each.new.get(attribute))]
    # Reviews can agree in other words, so each of several reviewers stands behind the label.
    wrote += [each.user_id for each in history if each.action == Change.Action.INDEPENDENT]
    return {user for user in (*wrote, last) if user}


def _values(label: Data) -> set[str]:
    return {part.strip() for part in fold(label.get("value", "")).split(";")}
