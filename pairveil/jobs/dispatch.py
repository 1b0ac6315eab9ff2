"""Tell workers about jobs, and make up for messages and workers that were lost."""

import logging
import os
import socket
import threading
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pairveil.jobs import runner
from pairveil.jobs.models import QUEUES, Job, Worker, lease
from pairveil.jobs.registry import kinds

logger = logging.getLogger(__name__)
# Wakes the threads of `serve`, which otherwise poll.
wake = {queue: threading.Event() for queue in QUEUES}


def sweep_interval() -> float:
    return min(5.0, lease().total_seconds() / 3)


def announce_on_commit(job: Job) -> None:
    transaction.on_commit(lambda: announce(job), robust=True)


def announce(job: Job) -> bool:
    """Say whether the word got out. If it did not, the next sweep tries again."""
    if not settings.REDIS_URL:
        wake[job.queue].set()
        return True
    from kombu.exceptions import OperationalError

    from pairveil.jobs.celery import run

    try:
        run.apply_async([job.pk], queue=job.queue, retry=False, expires=lease().total_seconds())
    except OperationalError:
        logger.warning("Redis did not take job %s; it will be sent again", job.pk)
        return False
    Job.objects.filter(pk=job.pk, attempt=job.attempt).update(published_at=timezone.now())
    return True


def recover_lost() -> None:
    """Free the jobs of workers that died."""
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    for job in expired:
        row = expired.filter(pk=job.pk, attempt=job.attempt)
        runner.count_failure(job, row, "Its worker stopped without a word.")


def sweep(queues: Iterable[str]) -> None:
    """Every worker does this every few seconds; doing it twice is harmless."""
    queues = list(queues)
    _note_alive(queues)
    recover_lost()
    _start_scheduled()
    unheard = Q(published_at=None) | Q(published_at__lt=timezone.now() - lease())
    for job in runner.due().filter(unheard, queue__in=queues).order_by("pk")[:200]:
        if not announce(job):
            break


def note_stopped() -> None:
    Worker.objects.filter(name=_worker_name()).delete()


def _note_alive(queues: list[str]) -> None:
    now = timezone.now()
    if Worker.objects.filter(name=_worker_name()).update(seen_at=now) < len(queues):
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
        rows = [Worker(name=_worker_name(), queue=queue, seen_at=now) for queue in queues]
        Worker.objects.bulk_create(rows, ignore_conflicts=True)


def _start_scheduled() -> None:
    for kind in kinds().values():
        if kind.every:
            period = int(timezone.now().timestamp() // kind.every.total_seconds())
            Job.objects.get_or_create(
                key=f"{kind.name}@{period}",
                defaults={"kind": kind.name, "queue": kind.queue, "title": kind.name},
            )


def _worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
