"""Tell a correction from a label that still says what an audit rejected."""

from collections.abc import Mapping
from typing import Any

from annotations.models import Change, Label
from annotations.rules import fold
from annotations.schemes import versions
from curation.models import Record
from modeling.schema.kinds.money import Money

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


def resubmitted(
    record: Record, stored: Mapping[str, Label], labels: Mapping[str, Data]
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
        for change in history:
            rejected = change.action == Change.Action.SENT_BACK and change.old.get(attribute)
            if rejected and says_the_same(rejected, data):
                found[attribute] = _writers(history, attribute, rejected, None)
    return found


def _writers(history: list[Change], attribute: str, data: Data, last: int | None) -> set[int]:
    wrote = [each.user_id for each in history if says_the_same(data, each.new.get(attribute))]
    return {user for user in (*wrote, last) if user}


def _values(label: Data) -> set[str]:
    return {part.strip() for part in fold(label.get("value", "")).split(";")}
