"""A run's files in the file store, through which its workers share them.

Each attempt writes a folder of its own, and the one that holds the job records its folder.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from exports.models import RunStep, TrainingRun
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.storage import needs_files, stored_files

REPORT, SHEET, METRICS = "report.html", "examples.html", "metrics.json"
# What the names of a report's tables begin with.
TABLE = "tables-"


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
    result = run.result if run else None
    kept = {f"{result.folder}/{name}" for name in result.files} if result else set()
    for name in set(stored_files(f"runs/{dataset_id}/{run_id}/")) - kept:
        default_storage.delete(name)


def sweep_dataset(dataset_id: int) -> None:
    ids = {name.split("/")[2] for name in stored_files(f"runs/{dataset_id}/")}
    for id in filter(str.isdecimal, ids):
        sweep(dataset_id, int(id))


@needs_files
def _run_files() -> Iterator[str]:
    """A run's result, and its seeds' files for as long as it can go on."""
    for step in RunStep.objects.exclude(folder="").select_related("run__release"):
        if step.seed is None or not (step.run.finished_at or step.run.records_erased):
            yield from (f"{step.folder}/{name}" for name in step.files)
