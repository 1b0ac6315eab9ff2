"""Tell workers about jobs, and make up for messages and workers that were lost."""

import logging
import os
import socket
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pairveil.core import leases
from pairveil.core.errors import Unavailable
from pairveil.core.jobs import runner
from pairveil.core.jobs.models import QUEUES, Job, Worker, lease_length
from pairveil.core.jobs.registry import kinds

if TYPE_CHECKING:
    from multiprocessing.synchronize import Semaphore

logger = logging.getLogger(__name__)
Wake = dict[str, "Semaphore"]
# In the processes of `serve`, this wakes the threads of each queue, which otherwise poll.
wake: Wake = {}


def announce_on_commit(job: Job) -> None:
    transaction.on_commit(lambda: announce(job), robust=True)


def announce(job: Job) -> bool:
    """Tell the workers that the job is due. If that fails, the next sweep tries again."""
    if not settings.REDIS_URL:
        if job.queue in wake:
            wake[job.queue].release()
        return True
    # Celery is slow to import, and a site without Redis never needs it.
    from pairveil.core.jobs import broker

    try:
        broker.publish(job)
    except Unavailable as error:
        logger.warning("Job %s will be sent again. %s", job.pk, error)
        return False
    if job.queue in unserved_queues():
        logger.warning("Job %s waits. %s", job.pk, no_worker_advice([job.queue]))
    Job.objects.filter(pk=job.pk, attempt=job.attempt).update(published_at=timezone.now())
    return True


def recover_lost() -> None:
    """Free the jobs of workers that died."""
    expired = Job.objects.filter(leases.expired(), state=Job.State.RUNNING)
    for job in expired:
        row = expired.filter(pk=job.pk, attempt=job.attempt)
        runner.count_failure(job, row, "Its worker stopped without a word.")


def sweep(queues: Sequence[str]) -> None:
    """Recover lost jobs and messages, and start scheduled jobs. Safe to run in many processes."""
    recover_lost()
    _start_scheduled()
    if not _broker_answers():
        # Pages then say that no worker serves these queues, and commands do their own jobs.
        clear_heartbeat()
        return
    _record_heartbeat(queues)
    lost = Q(published_at=None) | Q(published_at__lt=timezone.now() - lease_length())
    for job in runner.due().filter(lost, queue__in=queues).order_by("pk")[:200]:
        if not announce(job):
            break


def unserved_queues() -> list[str]:
    served = Worker.served_queues()
    return [queue for queue in QUEUES if queue not in served]


def no_worker_advice(queues: Sequence[str]) -> str:
    return f"No worker for: {', '.join(queues)}. Run: pairveil worker -Q {' '.join(queues)}"


def clear_heartbeat() -> None:
    Worker.objects.filter(name=_worker_name()).delete()


def _broker_answers() -> bool:
    if settings.REDIS_URL:
        from pairveil.core.jobs import broker

        try:
            broker.check()
        except Unavailable as error:
            logger.warning("This worker takes no jobs for now. %s", error)
            return False
    return True


def _record_heartbeat(queues: Sequence[str]) -> None:
    now = timezone.now()
    if Worker.objects.filter(name=_worker_name()).update(seen_at=now) < len(queues):
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
        rows = [Worker(name=_worker_name(), queue=queue, seen_at=now) for queue in queues]
        Worker.objects.bulk_create(rows, ignore_conflicts=True)


def _start_scheduled() -> None:
    for kind in kinds().values():
        if kind.every and kind.when():
            period = int(timezone.now().timestamp() // kind.every.total_seconds())
            Job.objects.get_or_create(
                key=f"{kind.name}@{period}",
                defaults={"kind": kind.name, "queue": kind.queue, "title": kind.name},
            )


def _worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
