"""Insert many plain rows. `bulk_create` spends longer on each value than the database does."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import connection, models


def insert(model: type[models.Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """The rows have the same keys, and hold text, numbers, None or JSON.

    Every other column gets its default, worked out once.
    """
    rows = list(rows)
    if not rows:
        return
    fields = [each for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    given = [each for each in fields if each.attname in rows[0]]
    others = [each for each in fields if each not in given]
    assert len(given) == len(rows[0]), f"{model.__name__} lacks one of {list(rows[0])}"
    defaults = [each.get_db_prep_save(each.get_default(), connection) for each in others]
    keys = [(each.attname, isinstance(each, models.JSONField)) for each in given]
    values = [
        [_as_json(row[key]) if is_json else row[key] for key, is_json in keys] + defaults
        for row in rows
    ]
    quoted = connection.ops.quote_name
    columns = ", ".join(quoted(str(each.column)) for each in given + others)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({places})", values
        )


def _as_json(value: Any) -> str:
    return "[]" if value == [] else json.dumps(value)
