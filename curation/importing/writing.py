"""Write the rows of one batch of an import."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection

from curation.hooks import NewRecord, Stored, on_import
from curation.identity import author_hash
from curation.importing.bulk import insert
from curation.importing.screening import printable
from curation.importing.source_terms import change_terms
from curation.models import Dataset, Image, Record, Source
from curation.rows import Row

Key = tuple[str, str]
# What a row is compared with.
COLUMNS = (
    *("pk", "external_id", "origin", "source_id", "source__name", "source__is_reddit"),
    *("image__sha256", "image__stored_sha256", "caption", "body", "comments", "has_author"),
    *("author_hash", "post_id", "subreddit", "permalink", "question", "answers", "private"),
    *("private_side", "imported_group", "metadata", "provenance", "other_ids"),
)
_IMAGE_COLUMNS = (
    *("dataset_id", "sha256", "stored_sha256", "extension", "width", "height", "fingerprint"),
)


def key_of(row: Row) -> Key:
    """Sources are the same whatever their case."""
    return row.source.casefold(), row.external_id


def find_records(
    dataset: Dataset, rows: Iterable[Row], columns: Sequence[str] = COLUMNS
) -> dict[Key, Stored]:
    """The records that the dataset already has for the rows."""
    return find_keys(dataset, map(key_of, rows), columns)


def find_keys(
    dataset: Dataset, keys: Iterable[Key], columns: Sequence[str] = COLUMNS
) -> dict[Key, Stored]:
    wanted: dict[str, list[str]] = {}
    for source, external_id in keys:
        wanted.setdefault(source, []).append(external_id)
    found = {}
    for pk, name in dataset.sources.values_list("pk", "name"):
        if ids := wanted.get(name.casefold()):
            records = Record.objects.filter(source_id=pk, external_id__in=ids)
            for record in records.values(*columns):
                found[name.casefold(), record["external_id"]] = record
    return found


def lock_records(pks: Iterable[int]) -> None:
    """A review that is being saved finishes first, and a later one finds the record changed."""
    if connection.features.has_select_for_update:
        records = Record.objects.select_for_update(no_key=True).filter(pk__in=pks)
        list(records.order_by("pk").values("pk"))


def save_images(dataset: Dataset, records: Sequence[NewRecord]) -> dict[str, int]:
    """Each image's id by its hash."""
    images = {each.image.sha256: each.image for each in records}
    found = dataset.images.filter(sha256__in=images).values_list("sha256", "pk")
    ids = dict(found)
    if new := [image for sha256, image in images.items() if sha256 not in ids]:
        insert(Image, ({each: getattr(image, each) for each in _IMAGE_COLUMNS} for image in new))
        ids = dict(found.all())
        for image in new:
            image.pk = ids[image.sha256]
    return ids


def save_records(dataset: Dataset, records: Sequence[NewRecord], images: dict[str, int]) -> None:
    rows = [each.row for each in records]
    sources = sources_for(dataset, rows)
    for each in records:
        each.source_id = sources[each.row.source.casefold()].pk
    insert(Record, (_columns(dataset, each, images[each.image.sha256]) for each in records))
    made = find_records(dataset, rows, ("pk", "external_id"))
    for each in records:
        each.pk = made[key_of(each.row)]["pk"]
    for handler in on_import:
        handler(dataset, records)


def sources_for(dataset: Dataset, rows: Sequence[Row]) -> dict[str, Source]:
    """The sources by their folded names, made and marked as these rows need."""
    sources = {source.name.casefold(): source for source in dataset.sources.all()}
    for row in rows:
        name = row.source.casefold()
        if name not in sources:
            marks = {"is_public": row.is_public}
            sources[name] = dataset.sources.get_or_create(name=row.source, defaults=marks)[0]
        # Any file can state a source's name, so the mark does not pass to records that come later.
        if sources[name].is_public and not row.is_public:
            change_terms(sources[name], {"is_public": False}, by=None)
        # One post among its records is enough to keep a source's text out of public releases.
        if row.is_reddit and not sources[name].is_reddit:
            sources[name].is_reddit = True
            sources[name].save(update_fields=["is_reddit"])
    return sources


def _columns(dataset: Dataset, new: NewRecord, image_id: int) -> dict[str, Any]:
    row, hashed_author = new.row, author_hash(new.row.author)
    return {
        "dataset_id": dataset.pk,
        "source_id": new.source_id,
        "external_id": row.external_id,
        "other_ids": row.other_ids,
        "image_id": image_id,
        "caption": row.caption,
        "body": row.body,
        "comments": row.comments,
        "comment_ids": row.comment_ids,
        "has_author": row.has_author or bool(hashed_author),
        "author_hash": hashed_author,
        "post_id": row.post_id,
        "subreddit": row.subreddit,
        "permalink": row.permalink,
        "question": row.question,
        "answers": row.answers,
        "private": row.private,
        "private_side": row.private_side,
        "imported_group": row.group,
        "metadata": row.metadata,
        "origin": row.origin,
        "provenance": printable(row.where)[-300:],
    }
