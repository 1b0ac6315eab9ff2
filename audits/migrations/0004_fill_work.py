from datetime import timedelta

from django.conf import settings
from django.db import migrations

ENDINGS = {"submitted": "review", "excluded": "exclusion", "flagged": "flag", "skipped": "time"}


def reviews(apps):
    claims = apps.get_model("annotations", "Claim").objects.filter(outcome__in=ENDINGS)
    fields = ("dataset", "user", "record", "kind", "outcome", "started_at", "seconds")
    counted = set()
    rows = claims.exclude(started_at=None).order_by("pk").values_list(*fields)
    for dataset, user, record, claimed, outcome, began, seconds in rows.iterator():
        kind = ENDINGS[outcome]
        if kind in ("review", "exclusion"):
            if claimed in ("flag", "settlement"):
                kind = "decision"
            elif claimed == "amendment" or (claimed == "correction" and (user, record) in counted):
                kind = "amendment"
            else:
                counted.add((user, record))
        at = began + timedelta(seconds=seconds or 0)
        record = record if kind in ("review", "exclusion") else None
        yield dataset, user, kind, at, began, record, claimed == "check"


def verdicts(apps):
    seats = apps.get_model("audits", "Seat").objects.exclude(judged_at=None)
    lease = timedelta(seconds=settings.SEAT_LEASE_SECONDS)
    for dataset, user, at, until in seats.values_list(
        "audit__dataset", "user", "judged_at", "lease_until"
    ):
        yield dataset, user, "verdict", at, until and until - lease, None, False
    items = apps.get_model("audits", "Item").objects.exclude(decided_by=None)
    for dataset, user, at in items.values_list("audit__dataset", "decided_by", "settled_at"):
        yield dataset, user, "decision", at, None, None, False


def fill(apps, schema_editor):
    work = apps.get_model("annotations", "Work")
    fields = ("dataset_id", "user_id", "kind", "at", "began", "record_id", "planted")
    rows = (*reviews(apps), *verdicts(apps))
    work.objects.bulk_create((work(**dict(zip(fields, row, strict=True))) for row in rows), 1000)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0013_work"), ("audits", "0003_empty_labels")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
