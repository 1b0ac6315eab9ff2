"""Table rows as JSON lines, the same for SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import Any
from uuid import UUID

from django.apps.registry import Apps
from django.db import models

from pairveil import APP_LABELS

BATCH = 1000
LEFT_OUT = {
    # Heartbeats, receipts of requests and imports under way mean nothing on another machine.
    *("jobs.worker", "accounts.receipt", "curation.importbatch"),
    # Django's own groups and permissions are not used.
    *("accounts.user_groups", "accounts.user_user_permissions"),
}

Table = type[models.Model]


def kept_tables(apps: Apps) -> list[Table]:
    """Pairveil's own tables. Sessions and counts of failed sign-ins start afresh."""
    return [
        table
        for table in apps.get_models(include_auto_created=True)
        if table._meta.app_label in APP_LABELS and table._meta.label_lower not in LEFT_OUT
    ]


def dump(table: Table) -> Iterator[bytes]:
    """A line of column names, then a line for each row."""
    columns = [field.attname for field in table._meta.concrete_fields]
    yield _line(columns)
    for row in table._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
        yield _line(row)


def load(table: Table, lines: Iterable[bytes]) -> None:
    rows = map(json.loads, lines)
    columns = next(rows)
    readers = {field.attname: field.to_python for field in table._meta.concrete_fields}
    while batch := list(islice(rows, BATCH)):
        table._base_manager.bulk_create(
            table(**{name: readers[name](value) for name, value in zip(columns, row, strict=True)})
            for row in batch
        )


def _line(values: Any) -> bytes:
    return json.dumps(values, default=_as_text).encode() + b"\n"


def _as_text(value: Any) -> str:
    """In the form that the field's `to_python` reads. Django's encoder drops microseconds."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal | UUID):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}")
