"""Import by upload. The files are kept only while their preview or their job needs them."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.urls import reverse

from curation.importing.options import Options
from curation.importing.screening import printable
from curation.importing.services import import_files
from curation.importing.upload_files import delete_files, scratch_folder, stored_folder
from curation.models import Dataset, Upload
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.registry import job
from pairveil.core.jobs.services import enqueue

IMPORT = "import upload"
MAX_ATTEMPTS = 3
PROBLEMS_KEPT = 5000
_MAX_NAME_BYTES = 240
_ERASED = "Something was erased while the files arrived. Upload them again."
_GONE = "The uploaded files are no longer kept. Upload them again."


def start_upload(
    dataset: Dataset,
    files: Sequence[UploadedFile],
    options: Options,
    by: User,
    *,
    wait: bool = False,
) -> Upload:
    """With `wait`, nothing is imported until `confirm_upload`."""
    names = [file.name or "" for file in files]
    _check_names(names)
    # The row comes first, so that no stored file is ever unknown to an erasure.
    upload = Upload.objects.create(
        dataset=dataset, created_by=by, options=asdict(options), file_names=names
    )
    try:
        for number, file in enumerate(files):
            default_storage.save(f"{stored_folder(upload)}/{number}", file)
        upload.waits = wait
        if not Upload.objects.filter(pk=upload.pk, cleared=False).update(waits=wait):
            raise Conflict(_ERASED)
        if not wait:
            _enqueue(upload)
    except BaseException:
        delete_files(upload)
        upload.delete()
        raise
    return upload


@contextmanager
def waiting_files(upload: Upload) -> Iterator[list[Path]]:
    """For a preview, which must be thrown away if an erasure comes while it is made."""
    folder = scratch_folder(upload) / uuid.uuid4().hex
    _require_waiting(upload)
    try:
        yield _copy_files(upload, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        upload.refresh_from_db()
        _require_waiting(upload)


def _require_waiting(upload: Upload) -> None:
    if upload.state != Upload.WAITING:
        raise Conflict("This upload has been confirmed already." if upload.job else _GONE)


@transaction.atomic
def confirm_upload(upload: Upload, options: Options) -> None:
    """The same confirmation again changes nothing."""
    upload.dataset.lock()
    waiting = Upload.objects.filter(pk=upload.pk, waits=True, has_files=True, cleared=False)
    is_first = waiting.update(waits=False, options=asdict(options))
    upload.refresh_from_db()
    if is_first:
        _enqueue(upload)
    elif not upload.job or upload.options != json.loads(json.dumps(asdict(options))):
        _require_waiting(upload)


def discard_upload(upload: Upload) -> None:
    if not Upload.objects.filter(pk=upload.pk, waits=True).update(has_files=False):
        raise Conflict("This upload has been confirmed already.")
    delete_files(upload)


def _check_names(names: list[str]) -> None:
    for name in names:
        is_plain = name == printable(name) == Path(name).name and name not in ("", "..")
        if not is_plain or len(name.encode()) > _MAX_NAME_BYTES:
            raise UserError("Give each file a plain, shorter name.", field="files")
        if names.count(name) > 1:
            raise UserError(f"Two files are named {name}. Rename one, or zip them.", field="files")


@transaction.atomic
def _enqueue(upload: Upload) -> None:
    dataset = upload.dataset
    dataset.lock()
    upload.job = enqueue(
        IMPORT,
        {"upload": upload.pk},
        title=f"Import upload {upload.pk}",
        dataset_id=dataset.pk,
        user=upload.created_by,
        link=reverse("imports:upload", args=[dataset.name, upload.pk]),
    )
    if not Upload.objects.filter(pk=upload.pk, cleared=False).update(job=upload.job):
        raise Conflict(_ERASED)


@job(IMPORT, max_failures=MAX_ATTEMPTS)
def import_upload(attempt: Attempt) -> dict[str, Any]:
    upload = Upload.objects.select_related("dataset", "created_by").get(pk=attempt.args["upload"])
    is_needed_again = False
    try:
        return upload.counts or _import(upload, attempt)
    except UserError:
        raise
    except BaseException:
        jobs = Job.objects.filter(pk=attempt.job.pk, state__in=Job.ACTIVE)
        is_needed_again = jobs.exclude(failures__gte=MAX_ATTEMPTS - 1).exists()
        raise
    finally:
        shutil.rmtree(scratch_folder(upload) / str(attempt.job.attempt), ignore_errors=True)
        if not is_needed_again:
            delete_files(upload)


def _import(upload: Upload, attempt: Attempt) -> dict[str, Any]:
    if upload.cleared or not upload.has_files:
        raise UserError(_GONE)
    attempt.report("Reading the files")
    paths = _copy_files(upload, scratch_folder(upload) / str(attempt.job.attempt))
    report = import_files(
        upload.dataset,
        paths,
        Options(**upload.options),
        uploaded=True,
        by=upload.created_by,
        report=attempt.report,
    ).as_dict()
    problems = {
        name: report[name][:PROBLEMS_KEPT] for name in ("refused", "unused", "notes", "breaks")
    }
    counts = report | {name: len(report[name]) for name in problems}
    # Its own erasure has cancelled the job, which then has no lease to write under.
    with transaction.atomic() if report["erased_now"] else attempt.transaction():
        Upload.objects.filter(pk=upload.pk).update(counts=counts)
        Upload.objects.filter(pk=upload.pk, cleared=False).update(**problems)
    return counts


def _copy_files(upload: Upload, folder: Path) -> list[Path]:
    # Loose images take their source's name from this folder.
    folder /= "Uploads"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / name for name in upload.file_names]
    try:
        for number, path in enumerate(paths):
            _copy(f"{stored_folder(upload)}/{number}", path)
    except FileNotFoundError:
        raise UserError(_GONE) from None
    return paths


def _copy(name: str, path: Path) -> None:
    """Each change to a preview needs the files, so they are linked where that can be done."""
    path.unlink(missing_ok=True)
    try:
        os.link(default_storage.path(name), path)
    except (NotImplementedError, OSError):
        with default_storage.open(name) as file, path.open("wb") as out:
            shutil.copyfileobj(file, out)
