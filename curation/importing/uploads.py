"""Import by upload. The files are kept only while their job needs them."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.urls import reverse

from curation.importing.screening import printable
from curation.importing.services import Options, import_files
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
_GONE = "The uploaded files are no longer kept. Upload them again."


def start_upload(
    dataset: Dataset, files: Sequence[UploadedFile], options: Options, by: User
) -> Upload:
    names = [file.name or "" for file in files]
    _check_names(names)
    # The row comes first, so that no stored file is ever unknown to an erasure.
    upload = Upload.objects.create(
        dataset=dataset, created_by=by, options=asdict(options), file_names=names
    )
    try:
        for number, file in enumerate(files):
            default_storage.save(f"{stored_folder(upload)}/{number}", file)
        _enqueue(upload)
    except BaseException:
        delete_files(upload)
        upload.delete()
        raise
    return upload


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
        raise Conflict("Something was erased while the files arrived. Upload them again.")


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
    # Loose images take their source's name from this folder.
    paths = _copy_files(upload, scratch_folder(upload) / str(attempt.job.attempt) / "Uploads")
    report = import_files(
        upload.dataset,
        paths,
        Options(**upload.options),
        uploaded=True,
        by=upload.created_by,
        report=attempt.report,
    ).as_dict()
    problems = {name: report[name][:PROBLEMS_KEPT] for name in ("refused", "unused", "breaks")}
    counts = report | {name: len(report[name]) for name in problems}
    with attempt.transaction():
        Upload.objects.filter(pk=upload.pk).update(counts=counts)
        Upload.objects.filter(pk=upload.pk, cleared=False).update(**problems)
    return counts


def _copy_files(upload: Upload, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / name for name in upload.file_names]
    try:
        for number, path in enumerate(paths):
            with (
                default_storage.open(f"{stored_folder(upload)}/{number}") as file,
                path.open("wb") as out,
            ):
                shutil.copyfileobj(file, out)
    except FileNotFoundError:
        raise UserError(_GONE) from None
    return paths
