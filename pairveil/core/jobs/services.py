"""Start, wait for, cancel and retry jobs."""

import time
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict
from pairveil.core.jobs import dispatch, runner
from pairveil.core.jobs.attempt import Report
from pairveil.core.jobs.models import Job, Worker
from pairveil.core.jobs.registry import kinds

WAIT_INTERVAL = 0.3


def enqueue(
    kind: str,
    args: dict[str, Any],
    *,
    title: str,
    dataset_id: int | None = None,
    user: User | None = None,
    link: str = "",
    key: str | None = None,
    attended: bool = False,
) -> Job:
    """Write a job, in the caller's transaction. A `key` that was used before returns that job.

    A command that will `wait_for` the job passes `attended`. With no Celery worker, the command
    then runs the job itself, so that its own settings apply and not those of a running server.
    """
    queue = kinds()[kind].queue
    fields = {
        "kind": kind,
        "queue": queue,
        "args": args,
        "title": title[:200],
        "dataset_id": dataset_id,
        "created_by": user,
        "link": link,
    }
    with transaction.atomic():
        if key is None:
            job, created = Job.objects.create(**fields), True
        else:
            job, created = Job.objects.get_or_create(key=key, defaults=fields)
        if created and attended and not _has_celery_worker(queue):
            job = runner.claim(job.pk) or job
            job.claimed_here = True
        elif created:
            dispatch.announce_on_commit(job)
    return job


def wait_for(job: Job, report: Report | None = None) -> Job:
    """Block until the job ends, doing the work here unless a Celery worker can."""
    if job.claimed_here:
        job.claimed_here = False
        runner.run_claimed(job, report)
    while True:
        job.refresh_from_db()
        if not job.is_active:
            return job
        if report:
            report(job.stage or job.title, job.done, job.total)
        dispatch.recover_lost()
        if _has_celery_worker(job.queue) or not runner.run_job(job.pk, report):
            time.sleep(WAIT_INTERVAL)


def cancel(job: Job) -> None:
    """A running job stops at its next report."""
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(
        state=Job.State.CANCELLED, finished_at=timezone.now()
    )


def retry(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not stopped.update(
        state=Job.State.QUEUED,
        run_after=timezone.now(),
        published_at=None,
        finished_at=None,
        failures=0,
        error="",
    ):
        raise Conflict("Only a job that failed or was cancelled can be tried again.")
    dispatch.announce_on_commit(job)


def _has_celery_worker(queue: str) -> bool:
    return bool(settings.REDIS_URL) and queue in Worker.served_queues()
