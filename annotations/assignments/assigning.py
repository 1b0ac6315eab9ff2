"""An admin's changes to assignments and to the deadline."""

from collections.abc import Mapping
from datetime import date
from math import ceil
from typing import Any
from urllib.parse import parse_qsl

from django.db import transaction
from django.utils import timezone

from annotations.assignments import limits, workload
from annotations.browse.filters import RecordFilters
from annotations.independent import seats
from annotations.models import Assignment, Task
from curation.models import Dataset, Source
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

MAX_REVIEWS = 10_000_000
MAX_FILTER = 4000


@transaction.atomic
def assign(dataset: Dataset, user: User, values: Mapping[str, Any], admin: User) -> None:
    """`values` has any of `quota`, `target`, `source` (a name) and `filter` (a query string)."""
    row, _ = Assignment.objects.select_for_update().get_or_create(dataset=dataset, user=user)
    row.quota, row.target = values.get("quota", row.quota), values.get("target", row.target)
    if row.quota is not None and (row.target or 0) > row.quota:
        if "target" in values:
            raise UserError("The target is above the quota.", field="target")
        row.target = row.quota
    if "source" in values:
        row.source = _source(dataset, values["source"])
    if "filter" in values:
        row.filters, row.found_at = _filters(dataset, values["filter"]), None
        # The queue has an index by source, and draws its planted checks from the same one.
        if name := row.filters.pop("source", ""):
            named = _source(dataset, name)
            if values.get("source") and row.source != named:
                raise UserError(f"The filter is for another source, {name}.", field="filter")
            row.source = named
        row.records.clear()
    row.save()
    limits.keep_found(dataset, row)
    log_access(admin, dataset.pk, "changed an assignment", user.username)
    _tidy(dataset)


def _source(dataset: Dataset, name: str | None) -> Source | None:
    if not name:
        return None
    sources = dataset.sources.order_by("name")
    if source := sources.filter(name=name).first() or sources.filter(name__iexact=name).first():
        return source
    names = ", ".join(sources.values_list("name", flat=True)) or "(none yet)"
    raise UserError(f"Choose the source from: {names}.", field="source")


def _filters(dataset: Dataset, text: str) -> dict[str, str]:
    """From a query string, or from the whole address of the Records page."""
    query = text.partition("?")[2] if text.startswith(("http://", "https://", "/", "?")) else text
    pairs = [(name.strip(), value) for name, value in parse_qsl(query, keep_blank_values=True)]
    pairs = [each for each in pairs if each[0] not in ("page", "page_size")]
    known = RecordFilters().fields
    if unknown := [name for name, _ in pairs if name not in known]:
        raise UserError(
            f"There is no filter “{unknown[0]}”. Write NAME=VALUE, with & between several, and "
            f"choose from: {', '.join(known)}.",
            field="filter",
        )
    pairs = [(name, value.strip()) for name, value in pairs if value.strip()]
    if text and not pairs:
        raise UserError("This has no filter in it. Leave it empty for none.", field="filter")
    if len(filters := dict(pairs)) < len(pairs):
        raise UserError("Give each filter once.", field="filter")
    if problem := limits.problem_in(limits.checked_filters(dataset, filters)):
        raise UserError(problem, field="filter")
    return filters


def _tidy(dataset: Dataset) -> None:
    dataset.lock()
    rows = Assignment.objects.filter(dataset=dataset)
    rows.filter(quota=None, target=None, source=None, filters={}).delete()
    dataset.has_assignments = rows.exists()
    dataset.save(update_fields=["has_assignments"])


@transaction.atomic
def set_deadline(dataset: Dataset, deadline: date | None, admin: User) -> None:
    if deadline == dataset.deadline:
        return
    if deadline and deadline < timezone.localdate():
        raise UserError("This day has passed.", field="deadline")
    dataset.deadline = deadline
    dataset.save(update_fields=["deadline"])
    log_access(admin, dataset.pk, "changed settings", "deadline")


@transaction.atomic
def share_out(dataset: Dataset, names: list[str] | None, admin: User) -> int:
    """Divide what is left evenly, as far as quotas and queues allow. Others lose their targets.

    With no `names`, it is among the annotators. Returns how many reviews nobody could take.
    """
    team = workload.team(dataset)
    if unknown := set(names or ()) - {each.user.username for each in team}:
        raise UserError(f"{min(unknown)} is no annotator or admin here.", field="people")
    chosen = [
        each for each in team if (each.shares if names is None else each.user.username in names)
    ]
    if not chosen:
        raise UserError(
            "Choose at least one person. Those who have yet to pass the practice may be named.",
            field="people",
        )
    # Planted checks come on top of the records, and count as reviews.
    per_record = 1 / (1 - dataset.check_share)
    waiting = dataset.tasks.filter(state=Task.State.OPEN)
    left = ceil(seats.still_needed(dataset, waiting) * per_record)
    room = {each.user: each.room(ceil(each.in_queue * per_record)) for each in chosen}
    Assignment.objects.filter(dataset=dataset).update(target=None)
    for served, person in enumerate(sorted(chosen, key=lambda each: room[each.user])):
        share = min(room[person.user], ceil(left / (len(chosen) - served)))
        left -= share
        target = {"target": person.done + share if share else None}
        Assignment.objects.update_or_create(dataset=dataset, user=person.user, defaults=target)
    log_access(admin, dataset.pk, "shared out the work", f"among {len(chosen)}")
    _tidy(dataset)
    return round(left / per_record)
