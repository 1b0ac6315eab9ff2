"""Delete one batch of records, and leave the tombstones that keep them out."""

from collections.abc import Iterable

from django.db import transaction

from curation import hooks, identity
from curation.erasure.selection import BATCH
from curation.images.duplicates import dissolve_groups
from curation.importing.turns import take_turn
from curation.models import Dataset, Image, OwedErasure, Record, Tombstone


def bury(dataset: Dataset, digests: Iterable[str]) -> None:
    tombstones = [Tombstone(dataset=dataset, digest=digest) for digest in set(digests)]
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True, batch_size=BATCH)


@transaction.atomic
def delete_batch(dataset: Dataset, owed: OwedErasure) -> None:
    take_turn(dataset)
    batch, rest = owed.record_ids[:BATCH], owed.record_ids[BATCH:]
    chosen = Record.objects.filter(dataset=dataset, pk__in=batch)
    # The lock makes a review that is being saved finish first, or find its record gone.
    records = list(
        chosen.select_related("source", "image").select_for_update(of=["self"]).order_by("pk")
    )
    images = _images_of_no_other_record(records)
    if records:
        hashes = frozenset(each for image in images for each in (image.sha256, image.stored_sha256))
        erasure = hooks.Erasure(dataset, [record.pk for record in records], hashes)
        for handler in hooks.erasure_handlers:
            handler(erasure)
        dissolve_groups(dataset, [image.sha256 for image in images])
        chosen.delete()
        Image.objects.filter(pk__in=[image.pk for image in images]).delete()
        bury(dataset, _digests(dataset, records))
    owed.record_ids = rest
    owed.images += [{"sha256": image.sha256, "extension": image.extension} for image in images]
    owed.save()


def _images_of_no_other_record(records: list[Record]) -> list[Image]:
    images = {record.image_id: record.image for record in records}
    others = Record.objects.filter(image__in=images).exclude(pk__in=[each.pk for each in records])
    shared = set(others.values_list("image", flat=True))
    return [image for pk, image in images.items() if pk not in shared]


def _digests(dataset: Dataset, records: list[Record]) -> Iterable[str]:
    for record in records:
        yield identity.record_tombstone(record.source.name, record.external_id)
        yield identity.content_tombstone(record.image.sha256, record.external_id)
        yield identity.content_tombstone(record.image.stored_sha256, record.external_id)
    # A gallery that keeps some of its images is not erased as a post.
    posts = {record.post_id for record in records} - {""}
    kept = dataset.records.filter(post_id__in=posts).values_list("post_id", flat=True)
    yield from map(identity.post_tombstone, posts - set(kept))
