"""Leases on rows that have a `lease_until`: jobs, review tasks, audit seats and records in a run.

Each change is one conditional UPDATE, so of several rivals one wins, on either database. The
caller's `rows` state the condition, and its `changes` name the holder.
"""

from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from pairveil.core import prepared


def expired() -> Q:
    return Q(lease_until__lt=prepared.now())


def running() -> Q:
    return Q(lease_until__gte=prepared.now())


def grant(rows: QuerySet[Any], length: timedelta, **changes: Any) -> bool:
    """Start or extend the lease, and say whether any row still met the condition."""
    return bool(rows.update(lease_until=timezone.now() + length, **changes))


def end(rows: QuerySet[Any], **changes: Any) -> bool:
    """Give the lease up, and say whether any row still met the condition."""
    return bool(rows.update(lease_until=None, **changes))
