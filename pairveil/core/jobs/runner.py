"""Run one job, in whichever process claims it first."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.models import QuerySet
from django.utils import timezone

from modeling.errors import ModelingError
from pairveil.core import leases
from pairveil.core.errors import Unavailable, UserError
from pairveil.core.jobs.attempt import Attempt, Report, Reschedule, Superseded
from pairveil.core.jobs.models import Job, lease_length
from pairveil.core.jobs.registry import kinds

logger = logging.getLogger(__name__)
RETRY_SECONDS = 5


def due() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.QUEUED, run_after__lte=timezone.now())


def claim(job_id: int) -> Job | None:
    """Take the lease. Of several claims at once, one wins."""
    job = due().filter(pk=job_id).first()
    if job is None:
        return None
    unclaimed = due().filter(pk=job_id, attempt=job.attempt)
    job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
    won = leases.grant(unclaimed, lease_length(), state=job.state, attempt=job.attempt)
    return job if won else None


def run_job(job_id: int, also_report: Report | None = None) -> bool:
    """Run the job if it is due and unclaimed, and say whether it was."""
    job = claim(job_id)
    if job:
        run_claimed(job, also_report)
    return job is not None


def run_claimed(job: Job, also_report: Report | None = None) -> None:
    attempt = Attempt(job, also_report)
    try:
        with repeating(attempt.renew, lease_length().total_seconds() / 3):
            result = kinds()[job.kind].run(attempt)
    except Superseded:
        return
    except Reschedule as wait:
        attempt.held().update(**_queued_in(wait.seconds), stage=str(wait)[:200])
    except (UserError, ModelingError) as error:
        attempt.held().update(**_ended(Job.State.FAILED), error=str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        if not connection.in_atomic_block:
            close_old_connections()
        count_failure(job, attempt.held(), _without_content(error))
    except KeyboardInterrupt:
        attempt.held().update(**_ended(Job.State.CANCELLED))
        raise
    else:
        attempt.held().update(**_ended(Job.State.DONE), result=result or {}, error="")


def count_failure(job: Job, row: QuerySet[Job], error: str) -> None:
    """Try again a little later, or give up on a job that keeps failing."""
    failures = job.failures + 1
    kind = kinds().get(job.kind)
    if kind and failures < kind.max_failures:
        outcome = _queued_in(RETRY_SECONDS * job.failures)
    else:
        outcome = _ended(Job.State.FAILED)
    row.update(**outcome, failures=failures, error=error)


@contextmanager
def repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    """Call `action` from a thread every few seconds, riding out a database that is away."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            try:
                action()
            except Superseded:
                return
            except DatabaseError:
                logger.warning("The database did not answer; trying again")
            finally:
                connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _queued_in(seconds: float) -> dict[str, Any]:
    run_after = timezone.now() + timedelta(seconds=seconds)
    return {"state": Job.State.QUEUED, "run_after": run_after, "published_at": None}


def _ended(state: str) -> dict[str, Any]:
    return {"state": state, "finished_at": timezone.now()}


def _without_content(error: Exception) -> str:
    """An exception's own message may quote a record, and a job outlives an erasure."""
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"It stopped with {type(error).__name__}. The worker's log shows where."
