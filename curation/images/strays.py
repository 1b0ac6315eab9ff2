"""Delete image files that no row accounts for: erased images, and what a killed import stored.

A running import has such files too, as it stores a batch's images before it writes their rows.
Nothing waits for it. Its `ImportBatch` is marked as swept first, and it then stores them again.
"""

import posixpath
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from curation.images import files
from curation.models import Dataset, Image, ImportBatch
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job
from pairveil.core.storage import stored_files

ABANDONED_AFTER = timedelta(minutes=30)
_DELETED_PER_TRANSACTION = 100


def sweep(dataset: Dataset) -> None:
    # A database that never imported anything is not the one that these files belong to.
    if dataset.sources.exists() or dataset.import_batches.exists():
        abandoned = list(_abandoned().filter(dataset=dataset).values_list("pk", flat=True))
        stored = stored_files(f"images/{dataset.pk}/")
        delete_strays(dataset, _unaccounted(stored, dataset.images.all()))
        ImportBatch.objects.filter(pk__in=abandoned).delete()


@job("delete stray images", every=timedelta(hours=1), when=lambda: _abandoned().exists())
def sweep_after_killed_imports(attempt: Attempt) -> None:
    for dataset in Dataset.objects.filter(pk__in=_abandoned().values("dataset")):
        sweep(dataset)


def delete_strays(dataset: Dataset, names: Sequence[str]) -> None:
    """Delete those of these files that have no row."""
    while names:
        # Committed by itself, as a crash would undo the mark but not the deletions.
        dataset.import_batches.update(swept=True)
        with transaction.atomic():
            dataset.lock()
            if dataset.import_batches.filter(swept=False).exists():
                continue
            some, names = names[:_DELETED_PER_TRANSACTION], names[_DELETED_PER_TRANSACTION:]
            hashes = [posixpath.basename(name).partition(".")[0] for name in some]
            for name in _unaccounted(some, dataset.images.filter(sha256__in=hashes)):
                default_storage.delete(name)


def _unaccounted(names: Iterable[str], images: QuerySet[Image]) -> list[str]:
    strays = set(names)
    for image in images.only("dataset_id", "sha256", "extension").iterator():
        strays.difference_update(files.names(image))
    return sorted(strays)


def _abandoned() -> QuerySet[ImportBatch]:
    return ImportBatch.objects.filter(started_at__lt=timezone.now() - ABANDONED_AFTER)
