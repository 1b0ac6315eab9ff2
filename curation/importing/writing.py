"""The database's part of landing a batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from curation.identity import author_hash
from curation.importing.bulk import insert
from curation.importing.hooks import Landed, Reading, intakes
from curation.importing.screening import printable
from curation.importing.source_terms import change_terms
from curation.models import Dataset, Image, Record, Source
from curation.rows import Row

Key = tuple[str, str]


@dataclass
class Arrival:
    """A row that passed every check, and whose image is in the file store."""

    row: Row
    readings: list[Reading]
    image: Image
    # Of the file that was read, of the original that a release names, and of the stored copy.
    hashes: set[str]


def key_of(row: Row) -> Key:
    """Sources are the same whatever their case."""
    return row.source.casefold(), row.external_id


def landed(dataset: Dataset, rows: Iterable[Row], *fields: str) -> dict[Key, tuple[Any, ...]]:
    """These fields of the records that the dataset already has for the rows."""
    wanted: dict[str, list[str]] = {}
    for source, external_id in map(key_of, rows):
        wanted.setdefault(source, []).append(external_id)
    found = {}
    for pk, name in dataset.sources.values_list("pk", "name"):
        if ids := wanted.get(name.casefold()):
            records = Record.objects.filter(source_id=pk, external_id__in=ids)
            for external_id, *values in records.values_list("external_id", *fields):
                found[name.casefold(), external_id] = tuple(values)
    return found


def image_ids(dataset: Dataset, arrivals: Sequence[Arrival]) -> dict[str, int]:
    """Save the images that are new. One that was erased since it was looked up is left out."""
    images = {arrival.image.sha256: arrival.image for arrival in arrivals}
    ids = dict(dataset.images.filter(sha256__in=images).values_list("sha256", "pk"))
    new = [image for sha256, image in images.items() if sha256 not in ids and image.pk is None]
    return ids | {image.sha256: image.pk for image in Image.objects.bulk_create(new)}


def write_records(
    dataset: Dataset, arrivals: Sequence[Arrival], images: dict[str, int]
) -> list[int]:
    rows = [arrival.row for arrival in arrivals]
    sources = _sources(dataset, rows)
    insert(
        Record,
        (
            _columns(each.row, sources[each.row.source.casefold()], images[each.image.sha256])
            for each in arrivals
        ),
    )
    made = landed(dataset, rows, "pk", "source_id")
    ids = [made[key_of(row)] for row in rows]
    for number, intake in enumerate(intakes):
        intake.write(
            dataset,
            [
                Landed(pk, source_id, each.row, each.readings[number].value)
                for (pk, source_id), each in zip(ids, arrivals, strict=True)
            ],
        )
    return [pk for pk, _ in ids]


def _sources(dataset: Dataset, rows: Sequence[Row]) -> dict[str, Source]:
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


def _columns(row: Row, source: Source, image_id: int) -> dict[str, Any]:
    hashed_author = author_hash(row.author)
    return {
        "dataset_id": source.dataset_id,
        "source_id": source.pk,
        "external_id": row.external_id,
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
        "origin": row.origin,
        "provenance": printable(row.where)[-300:],
    }
