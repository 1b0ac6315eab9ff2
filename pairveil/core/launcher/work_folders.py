"""A job's folder on the worker's own disk. It outlasts a crash, so that the work can resume."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from modeling.files import private_folder
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.models import Job
from pairveil.core.launcher.machine import first_free_lock

# The subfolder for what a job copies in. Every attempt fetches it again.
INPUTS = "inputs"
# Functions that an app registers to remove the traces of erased records from this machine.
cleaners: list[Callable[[], None]] = []


@contextmanager
def work_folder(attempt: Attempt) -> Iterator[Path]:
    folder = root() / str(attempt.job.pk)
    # An attempt that lost its lease may not have noticed yet.
    with first_free_lock([f"job-{attempt.job.pk}"], "Waiting for its last attempt to stop"):
        clean_up()
        shutil.rmtree(folder / INPUTS, ignore_errors=True)
        (folder / INPUTS).mkdir(parents=True)
        try:
            yield folder
            remove([attempt.job.pk])
        finally:
            shutil.rmtree(folder / INPUTS, ignore_errors=True)
            # An erasure may have come and gone while the job was writing to the cache.
            clean_up()


def clean_up() -> None:
    """Remove from this machine the traces of erased records, and work that cannot resume."""
    for clean in cleaners:
        clean()
    present = {int(each.name) for each in root().iterdir() if each.name.isdecimal()}
    resumable = Job.objects.filter(pk__in=present, state__in=[*Job.ACTIVE, Job.State.FAILED])
    remove(present - set(resumable.values_list("pk", flat=True)))


def remove(job_ids: Iterable[int]) -> None:
    for job_id in job_ids:
        shutil.rmtree(root() / str(job_id), ignore_errors=True)


def root() -> Path:
    return private_folder(settings.PAIRVEIL_HOME / "work")
