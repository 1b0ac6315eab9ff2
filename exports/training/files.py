"""A run's files in the file store, through which its workers share them.

Each attempt writes a folder of its own, and the one that holds the job records its folder.
"""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from exports.models import RunStep, TrainingRun
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt

REPORT, METRICS = "report.html", "metrics.json"


def upload(attempt: Attempt, run: TrainingRun, paths: Mapping[str, Path]) -> str:
    folder = f"runs/{run.release.dataset_id}/{run.pk}/{attempt.job.pk}-{attempt.job.attempt}"
    for done, (name, path) in enumerate(paths.items()):
        attempt.report("Storing the results", done, len(paths))
        with path.open("rb") as file:
            default_storage.save(f"{folder}/{name}", File(file))
    return folder


def open_file(step: RunStep, name: str) -> "File[bytes]":
    try:
        return default_storage.open(f"{step.folder}/{name}")
    except FileNotFoundError:
        raise UserError(
            f"The run’s {name} is not in the file store. Every worker must use the same store "
            "as the server. If the file is lost, restore a backup or start another run."
        ) from None


def read(step: RunStep, name: str) -> bytes:
    with open_file(step, name) as stored:
        return stored.read()


def download(step: RunStep, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in step.files:
        with open_file(step, name) as stored, (folder / name).open("wb") as copy:
            shutil.copyfileobj(stored, copy)


def rewrite(step: RunStep, name: str, change: Callable[[str], str]) -> None:
    path = f"{step.folder}/{name}"
    with suppress(FileNotFoundError):
        with default_storage.open(path) as stored:
            text = stored.read().decode()
        default_storage.save(path, ContentFile(change(text).encode()))


def sweep(dataset_id: int, run_id: int) -> None:
    """Once a run can go no further, delete all but its result. The seeds' files quote records."""
    run = TrainingRun.objects.select_related("release").filter(pk=run_id).first()
    if run and not run.finished_at and not run.records_erased:
        return
    kept = run.result if run else None
    top = f"runs/{dataset_id}/{run_id}"
    for folder in (f"{top}/{name}" for name in _listing(top)[0]):
        for name in _listing(folder)[1]:
            if not (kept and folder == kept.folder and name in kept.files):
                default_storage.delete(f"{folder}/{name}")


def sweep_dataset(dataset_id: int) -> None:
    for name in filter(str.isdecimal, _listing(f"runs/{dataset_id}")[0]):
        sweep(dataset_id, int(name))


def _listing(folder: str) -> tuple[list[str], list[str]]:
    with suppress(FileNotFoundError):
        return default_storage.listdir(folder)
    return [], []
