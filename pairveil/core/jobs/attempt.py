"""What a job function is handed: its arguments, and its hold on the job."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from pairveil.core import leases
from pairveil.core.jobs.models import Job, lease_length

# Takes a stage's name, the units done, and the units in all (0 if unknown).
Report = Callable[[str, int, int], None]
REPORT_INTERVAL = 0.5


class Superseded(Exception):
    """The job was cancelled, or another attempt holds it. Clean up and let this pass."""


class Reschedule(Exception):
    """Raise to run again later. It does not count as a failure."""

    def __init__(self, seconds: float, reason: str) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Attempt:
    def __init__(self, job: Job, also_report: Report | None = None) -> None:
        self.job = job
        self.args: dict[str, Any] = job.args
        self._also_report = also_report
        self._stage, self._reported_at = "", 0.0

    @property
    def dataset_id(self) -> int:
        """For a kind of job that always belongs to a dataset."""
        assert self.job.dataset_id is not None
        return self.job.dataset_id

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Show progress; cheap to call often. Raises Superseded when the job should stop."""
        if self._also_report:
            self._also_report(stage, done, total)
        now = time.monotonic()
        if stage != self._stage or 0 < total == done or now - self._reported_at > REPORT_INTERVAL:
            self._stage, self._reported_at = stage, now
            self.renew(stage=stage[:200], done=done, total=total)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A transaction that commits only while this attempt holds the job."""
        with transaction.atomic():
            self.renew()
            yield

    def renew(self, **changes: Any) -> None:
        if not leases.grant(self.held(), lease_length(), **changes):
            raise Superseded

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)
