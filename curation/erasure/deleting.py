"""Delete records, and leave the tombstones that keep them out."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from curation import hooks, identity
from curation.erasure.selection import BATCH
from curation.images.duplicates import rename_groups
from curation.models import Dataset, Image, Record, Tombstone


def add_tombstones(dataset: Dataset, digests: Iterable[str]) -> None:
    tombstones = [Tombstone(dataset=dataset, digest=digest) for digest in set(digests)]
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True, batch_size=BATCH)


def delete_owed_records(dataset: Dataset) -> None:
    """Safe for several processes to call at once."""
    while dataset.owed_erasures.exclude(record_ids=[]).exists():
        delete_batch(dataset)


@transaction.atomic
def delete_batch(dataset: Dataset) -> None:
    dataset.lock()
    owed = dataset.owed_erasures.exclude(record_ids=[]).first()
    if owed is None:
        return
    batch, owed.record_ids = owed.record_ids[:BATCH], owed.record_ids[BATCH:]
    chosen = Record.objects.filter(dataset=dataset, pk__in=batch)
    # The lock makes a review that is being saved finish first, or find its record gone.
    records = list(
        chosen.select_related("source", "image").select_for_update(of=["self"]).order_by("pk")
    )
    images = _images_of_no_other_record(records)
    if records:
        hashes = frozenset(each for image in images for each in (image.sha256, image.stored_sha256))
        erasure = hooks.Erasure(dataset, [record.pk for record in records], hashes)
        for handler in hooks.on_erase:
            handler(erasure)
        chosen.delete()
        Image.objects.filter(pk__in=[image.pk for image in images]).delete()
        rename_groups(dataset, {image.duplicate_group for image in images})
        add_tombstones(dataset, _digests(dataset, records, also_going=set(owed.record_ids)))
    owed.save(update_fields=["record_ids"])


def _images_of_no_other_record(records: list[Record]) -> list[Image]:
    images = {record.image_id: record.image for record in records}
    others = Record.objects.filter(image__in=images).exclude(pk__in=[each.pk for each in records])
    shared = set(others.values_list("image", flat=True))
    return [image for pk, image in images.items() if pk not in shared]


def _digests(dataset: Dataset, records: list[Record], also_going: set[int]) -> Iterable[str]:
    staying: dict[int, set[identity.Words]] = defaultdict(set)
    others = Record.objects.filter(image__in={record.image_id for record in records})
    for pk, image, caption, question in others.values_list("pk", "image", "caption", "question"):
        if pk not in also_going:
            staying[image] |= identity.words_matching(caption, question)
    for record in records:
        yield identity.record_tombstone(record.source.name, record.external_id)
        words = identity.words_kept_out(record.caption, record.question, staying[record.image_id])
        for sha256 in (record.image.sha256, record.image.stored_sha256):
            yield identity.content_tombstone(sha256, record.external_id)
            yield identity.content_tombstone(sha256, posixpath.basename(record.external_id))
            yield from (identity.words_tombstone(sha256, each) for each in words)
    # A gallery that keeps some of its images is not erased as a post.
    posts = {record.post_id for record in records} - {""}
    kept = dataset.records.filter(post_id__in=posts).values_list("post_id", flat=True)
    yield from map(identity.post_tombstone, posts - set(kept))
