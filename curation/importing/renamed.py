"""Recognise records that come again under another id, because their files were moved or renamed."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from curation.hooks import NewRecord
from curation.identity import author_hash, plain
from curation.models import Dataset, Record
from curation.rows import Row


def without_renamed(
    dataset: Dataset, records: Sequence[NewRecord], matched: set[int], across_sources: bool
) -> list[NewRecord]:
    """Leave out the rows that have only a file's name for an id, and bring nothing new.

    A stored record stands for one row of an import, so that two copies of a file stay two.
    `matched` holds the ids of those that already do, and gains the others.
    """
    hashes = {each.image.sha256 for each in records if each.row.named_after_file}
    stored = Record.objects.filter(image__dataset=dataset, image__sha256__in=hashes)
    by_image = defaultdict(list)
    for record in stored.select_related("image", "source").order_by("pk"):
        by_image[record.image.sha256].append(record)
    rest = []
    for new in records:
        for record in by_image[new.image.sha256]:
            if record.pk not in matched and _is_same(new.row, record, across_sources):
                matched.add(record.pk)
                break
        else:
            rest.append(new)
    return rest


def _is_same(row: Row, record: Record, across_sources: bool) -> bool:
    same_name = posixpath.basename(row.external_id) == posixpath.basename(record.external_id)
    return (
        row.named_after_file
        and (across_sources or record.source.name.casefold() == row.source.casefold())
        and author_hash(row.author) in ("", record.author_hash)
        and (_content(row) == _content(record) or (same_name and _content(row) == ("", "", None)))
    )


def _content(each: Row | Record) -> tuple[str, str, bool | None]:
    return plain(each.caption), plain(each.question), each.private
