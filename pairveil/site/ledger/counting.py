"""What each person did on each day, and for how long."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone

from annotations.models import Work
from audits.formats import csv_text
from curation.access import ADMINS, LABELLERS
from curation.models import Dataset
from pairveil.core.accounts.models import User
from pairveil.core.days import end_of, start_of
from pairveil.core.errors import UserError

# A longer stretch with no action is a break, and none of it is active time.
PAUSE = timedelta(minutes=5)
COLUMNS = {
    "reviews": "Reviews",
    "exclusions": "Exclusions",
    "flags": "Flags",
    "checks": "Checks met",
    "amendments": "Amendments",
    "verdicts": "Verdicts",
    "decisions": "Decisions",
    "practice": "Practice",
    "active_seconds": "Active time",
}
_COLUMN_OF: dict[str, str] = {
    Work.Kind.REVIEW: "reviews",
    Work.Kind.EXCLUSION: "exclusions",
    Work.Kind.FLAG: "flags",
    Work.Kind.AMENDMENT: "amendments",
    Work.Kind.VERDICT: "verdicts",
    Work.Kind.DECISION: "decisions",
    Work.Kind.PRACTICE: "practice",
}
Ledger = dict[str, Any]


def ledger_for(
    dataset: Dataset, user: User, role: str, since: date | None, until: date | None
) -> Ledger:
    return ledger(dataset, since, until, own=None if role in ADMINS else user)


def ledger(
    dataset: Dataset, since: date | None, until: date | None, *, own: User | None = None
) -> Ledger:
    """Both days are included. A person's `own` has no `checks`: its rise would give one away."""
    if since and until and since > until:
        raise UserError(f"The first day, {since}, is after the last, {until}.", field="until")
    columns = [name for name in COLUMNS if not (own and name == "checks")]
    counted = _count(dataset, since, until, own)
    members = dataset.memberships.filter(role__in=LABELLERS).values_list("user", flat=True)
    users = User.objects.filter(pk__in=[own.pk] if own else {*members, *counted})

    def row(days: list[Counter[str]]) -> dict[str, int]:
        return {name: sum(day[name] for day in days) for name in columns}

    people = {
        name: row(list(counted[pk].values()))
        | {"days": {str(day): row([counts]) for day, counts in counted[pk].items()}}
        for pk, name in sorted(users.values_list("pk", "username"), key=lambda x: x[1].casefold())
    }
    return {
        "since": since and str(since),
        "until": until and str(until),
        "time_zone": timezone.get_current_timezone_name(),
        "people": people,
        "total": row([day for days in counted.values() for day in days.values()]),
    }


def as_csv(found: Ledger) -> str:
    """A line for each person and day."""
    lines = (
        (name, day, *counts.values(), found["time_zone"])
        for name, person in found["people"].items()
        for day, counts in person["days"].items()
    )
    return csv_text([("person", "day", *found["total"], "time_zone"), *lines])


def headings(found: Ledger) -> list[str]:
    return [COLUMNS[name] for name in found["total"]]


def cells(counts: dict[str, Any]) -> list[str]:
    minutes, seconds = divmod(counts["active_seconds"], 60)
    shown = {name: f"{counts[name]:,}" for name in COLUMNS if name in counts}
    return [
        *(shown | {"active_seconds": f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"}).values()
    ]


def _count(
    dataset: Dataset, since: date | None, until: date | None, own: User | None
) -> dict[int, dict[date, Counter[str]]]:
    rows = Work.objects.filter(dataset=dataset)
    rows = rows.filter(user=own) if own else rows
    # The action before the first day may start a stretch that ends in it.
    rows = rows.filter(at__gte=start_of(since) - PAUSE) if since else rows
    rows = rows.filter(at__lt=end_of(until)) if until else rows
    counted: dict[int, dict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    active: dict[tuple[int, date], timedelta] = defaultdict(timedelta)
    last: dict[int, datetime] = {}
    zone = timezone.get_current_timezone()
    fields = ("user", "kind", "planted", "began", "at")
    for user, kind, planted, began, at in (
        rows.order_by("user", "at").values_list(*fields).iterator()
    ):
        # Starting after the person's last action keeps two tabs from counting twice.
        stretch = at - max(filter(None, (began, last.get(user))), default=at)
        last[user], day = at, at.astimezone(zone).date()
        if since and day < since:
            continue
        if stretch <= PAUSE:
            active[user, day] += max(stretch, timedelta())
        if kind in _COLUMN_OF:
            counted[user][day][_COLUMN_OF[kind]] += 1
            counted[user][day]["checks"] += planted
    for (user, day), time in active.items():
        counted[user][day]["active_seconds"] = round(time.total_seconds())
    return defaultdict(dict, {user: dict(sorted(days.items())) for user, days in counted.items()})
