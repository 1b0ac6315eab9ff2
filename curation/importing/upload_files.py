"""Where an upload's files lie, and every way in which they go."""

import posixpath
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet
from django.utils import timezone

from curation.hooks import after_erase, on_erase
from curation.models import Dataset, Upload
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.services import cancel
from pairveil.core.storage import needs_files, stored_files

_TIME_TO_STORE = timedelta(hours=1)
_TIME_TO_CONFIRM = timedelta(days=1)


@needs_files
def _files_to_import() -> Iterator[str]:
    to_come = Q(job__state__in=Job.ACTIVE) | Q(waits=True)
    for upload in Upload.objects.filter(to_come, has_files=True, counts__isnull=True):
        yield from (f"{stored_folder(upload)}/{n}" for n in range(len(upload.file_names)))


def clear_uploads(dataset: Dataset) -> None:
    """Nothing tells which upload quotes a record, so all go, and those under way are stopped."""
    uploads = dataset.uploads.filter(cleared=False)
    for each in Job.objects.filter(pk__in=uploads.values("job")):
        cancel(each)
    uploads.update(cleared=True, file_names=[], refused=[], unused=[], notes=[], breaks=[])


on_erase(lambda erasure: clear_uploads(erasure.dataset))
after_erase(lambda dataset: _delete_leftovers(dataset.uploads.filter(cleared=True)))


@job("delete abandoned uploads", every=timedelta(hours=1))
def delete_abandoned(attempt: Attempt) -> dict[str, Any]:
    """Those that nobody confirmed, whose job was cancelled, or whose process was killed."""
    # Marked first, so that a confirmation comes either in time or too late.
    unconfirmed = Upload.objects.filter(waits=True)
    unconfirmed.filter(created_at__lt=timezone.now() - _TIME_TO_CONFIRM).update(has_files=False)
    ended = Q(job__isnull=False) & ~Q(job__state__in=Job.ACTIVE)
    never_started = Q(job=None, waits=False, created_at__lt=timezone.now() - _TIME_TO_STORE)
    given_up = Q(waits=True, has_files=False)
    return {"deleted": _delete_leftovers(Upload.objects.filter(ended | never_started | given_up))}


def _delete_leftovers(uploads: QuerySet[Upload]) -> int:
    """A process that is killed may have written files after `has_files` was turned off."""
    stored = {posixpath.dirname(name) for name in stored_files("uploads/")}
    left = [
        upload
        for upload in uploads.only("has_files")
        if upload.has_files or stored_folder(upload) in stored or scratch_folder(upload).exists()
    ]
    for upload in left:
        delete_files(upload)
    return len(left)


def delete_files(upload: Upload) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(scratch_folder(upload))
    for name in stored_files(f"{stored_folder(upload)}/"):
        default_storage.delete(name)
    Upload.objects.filter(pk=upload.pk).update(has_files=False)


def stored_folder(upload: Upload) -> str:
    return f"uploads/{upload.pk}"


def scratch_folder(upload: Upload) -> Path:
    return settings.PAIRVEIL_HOME / "scratch" / f"upload-{upload.pk}"
