"""Pages without a total. Finding a page stops at its last record; counting reads them all."""

from typing import NamedTuple

from django.db.models import QuerySet

from curation.models import Record


class Page(NamedTuple):
    number: int
    record_ids: list[int]
    has_next: bool


def page_of(records: QuerySet[Record], number: int, size: int) -> Page:
    start = (number - 1) * size
    ids = list(records.values_list("pk", flat=True)[start : start + size + 1])
    return Page(number, ids[:size], len(ids) > size)
