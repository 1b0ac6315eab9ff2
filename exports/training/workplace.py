"""A job's folder on the worker's own disk. It outlasts a crash, so that the work can resume."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db.models import F

from exports.models import ErasedImage, RunStep
from exports.training.machine import holding
from exports.training.process import cache_folder
from modeling.forgetting import forget_images
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.models import Job

# For what the job copies in, which is fetched again by every attempt.
INPUTS = "inputs"


@contextmanager
def work_folder(attempt: Attempt) -> Iterator[Path]:
    folder = _root() / str(attempt.job.pk)
    # An attempt that lost its lease may not have noticed yet.
    with holding([f"job-{attempt.job.pk}"], "Waiting for its last attempt to stop"):
        tidy()
        _remove(folder / INPUTS)
        (folder / INPUTS).mkdir(parents=True)
        try:
            yield folder
            _remove(folder)
        finally:
            _remove(folder / INPUTS)
            # An erasure may have come and gone while the job was writing to the cache.
            tidy()


def tidy() -> None:
    """Remove from this machine the traces of erased records, and work that cannot resume."""
    if prefixes := set(ErasedImage.objects.values_list("prefix", flat=True)):
        forget_images(cache_folder(), prefixes)
        forget_images(_root(), prefixes)
    folders = {int(each.name): each for each in _root().iterdir() if each.name.isdecimal()}
    erased = RunStep.objects.filter(run__revision__lt=F("run__release__revision")).values("job")
    resumable = Job.objects.filter(pk__in=folders, state__in=[*Job.ACTIVE, Job.State.FAILED])
    for job_id in folders.keys() - resumable.exclude(pk__in=erased).values_list("pk", flat=True):
        _remove(folders[job_id])


def _root() -> Path:
    root: Path = settings.PAIRVEIL_HOME / "work"
    root.mkdir(mode=0o700, exist_ok=True)
    return root


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
