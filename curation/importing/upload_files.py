"""Where an upload's files lie, and every way in which they go."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from curation.hooks import Erasure, after_erase, on_erase
from curation.models import Dataset, Upload
from pairveil.jobs.attempt import Attempt
from pairveil.jobs.models import Job
from pairveil.jobs.registry import job

_TIME_TO_STORE = timedelta(hours=1)


@on_erase
def _clear_uploads(erasure: Erasure) -> None:
    """Nothing tells which upload quotes a record, so all go, and those under way are stopped."""
    uploads = erasure.dataset.uploads.filter(cleared=False)
    Job.objects.filter(pk__in=uploads.values("job"), state__in=Job.ACTIVE).update(
        state=Job.State.CANCELLED, finished_at=timezone.now()
    )
    uploads.update(cleared=True, file_names=[], refused=[], breaks=[])


@after_erase
def _delete_cleared(dataset: Dataset) -> None:
    for upload in dataset.uploads.filter(cleared=True, has_files=True):
        delete_files(upload)


@job("delete abandoned uploads", every=timedelta(hours=1))
def delete_abandoned(attempt: Attempt) -> dict[str, Any]:
    """Those whose job was cancelled while it waited, or whose process was killed."""
    ended = Q(job__isnull=False) & ~Q(job__state__in=Job.ACTIVE)
    never_started = Q(job=None, created_at__lt=timezone.now() - _TIME_TO_STORE)
    uploads = list(Upload.objects.filter(ended | never_started, has_files=True))
    for upload in uploads:
        delete_files(upload)
    return {"deleted": len(uploads)}


def delete_files(upload: Upload) -> None:
    shutil.rmtree(scratch_folder(upload), ignore_errors=True)
    try:
        _, names = default_storage.listdir(stored_folder(upload))
    except FileNotFoundError:
        names = []
    for name in names:
        default_storage.delete(f"{stored_folder(upload)}/{name}")
    Upload.objects.filter(pk=upload.pk).update(has_files=False)


def stored_folder(upload: Upload) -> str:
    return f"uploads/{upload.pk}"


def scratch_folder(upload: Upload) -> Path:
    return settings.PAIRVEIL_HOME / "scratch" / f"upload-{upload.pk}"
