"""Without Redis, threads in one process of `serve` run the same jobs that Celery workers would."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

from modeling.gpus import nvidia_cards
from pairveil.core.jobs import dispatch, runner
from pairveil.core.jobs.models import QUEUES, lease_length

logger = logging.getLogger(__name__)
POLL_SECONDS = 2
SWEEP_SECONDS = 5


@contextmanager
def sweeping(queues: Sequence[str]) -> Iterator[None]:
    """Show this process as a worker for `queues`, and sweep for lost jobs while it runs."""
    dispatch.sweep(queues)
    interval = min(SWEEP_SECONDS, lease_length().total_seconds() / 3)
    try:
        with runner.repeating(lambda: dispatch.sweep(queues), interval):
            yield
    finally:
        with suppress(DatabaseError):
            dispatch.clear_heartbeat()


def run_jobs(wake: dispatch.Wake) -> None:
    """Until the process ends. A job in hand is then resumed once its lease has run out."""
    dispatch.wake.update(wake)
    threads = {"default": 2, "llm": 1, "gpu": len(nvidia_cards()) or 1}
    for queue, count in threads.items():
        for _ in range(count):
            threading.Thread(target=_work, args=[queue], daemon=True).start()
    with sweeping(QUEUES):
        connection.close()
        threading.Event().wait()


def _work(queue: str) -> None:
    while True:
        try:
            close_old_connections()
            job = runner.due().filter(queue=queue).order_by("pk").first()
            if job:
                runner.run_job(job.pk)
                continue
        except DatabaseError:
            logger.warning("The database did not answer; trying again")
        dispatch.wake[queue].acquire(timeout=POLL_SECONDS)
