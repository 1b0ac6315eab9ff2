"""The stored files that this app's rows point at."""

from collections.abc import Iterator

from curation.importing.upload_files import stored_folder
from curation.models import Image, Upload
from pairveil.core.jobs.models import Job
from pairveil.core.storage import needs_files


@needs_files
def images() -> Iterator[str]:
    for image in Image.objects.only("dataset_id", "sha256", "extension").iterator():
        yield image.path


@needs_files
def uploads_to_import() -> Iterator[str]:
    waiting = Upload.objects.filter(has_files=True, counts__isnull=True, job__state__in=Job.ACTIVE)
    for upload in waiting:
        for number in range(len(upload.file_names)):
            yield f"{stored_folder(upload)}/{number}"
