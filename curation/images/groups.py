"""Groups of duplicates, as admins see them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, F, QuerySet

from curation.models import Dataset, Record

NEAR, EXACT = "near", "exact"
RECORDS_SHOWN = 12
# Records with one file are exact duplicates; those with files that look alike are near ones.
_GROUPED_BY = {NEAR: "image__duplicate_group", EXACT: "image__sha256"}


def groups(dataset: Dataset, kind: str) -> "QuerySet[Record, Any]":
    named = dataset.records.exclude(**{_GROUPED_BY[kind]: ""}).values(name=F(_GROUPED_BY[kind]))
    counted = named.annotate(size=Count("pk"), images=Count("image", distinct=True))
    return counted.filter(size__gt=1).order_by("-size", "name")


def with_records(dataset: Dataset, kind: str, page: Sequence[Any]) -> list[dict[str, Any]]:
    """A page of `groups`, each with its first few records."""
    found = {group["name"]: {**group, "records": []} for group in page}
    members = dataset.records.annotate(group=F(_GROUPED_BY[kind])).filter(group__in=found)
    for record in members.select_related("image", "source").order_by("pk").iterator():
        if len(shown := found[record.group]["records"]) < RECORDS_SHOWN:
            shown.append(record)
    return list(found.values())
