from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

QUEUES = ("default", "llm", "gpu")


def lease_length() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


class Job(models.Model):
    """Background work. All its state is in this row: Redis carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=60)
    queue = models.CharField(max_length=20)
    # Ids and options only: never a record's content.
    args = models.JSONField(default=dict)
    key = models.CharField(max_length=200, null=True, blank=True, unique=True)
    # A plain number, as datasets live in a layer above jobs.
    dataset_id = models.BigIntegerField(null=True, db_index=True)
    title = models.CharField(max_length=200)
    link = models.CharField(max_length=300, blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Grows with every claim, so that only the newest holder of the lease can write.
    attempt = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    run_after = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    # True where `enqueue` kept the job for the command that made it. Not a column.
    claimed_here = False

    class Meta:
        indexes = [models.Index(fields=["state", "queue", "run_after"])]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def lacks_worker(self) -> bool:
        return self.state == self.State.QUEUED and self.queue not in Worker.served_queues()


class Worker(models.Model):
    """The heartbeat of a process that serves one queue."""

    name = models.CharField(max_length=200)
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_row_per_worker")]

    def __str__(self) -> str:
        return f"{self.name} on {self.queue}"

    @classmethod
    def served_queues(cls) -> set[str]:
        alive = cls.objects.filter(seen_at__gt=timezone.now() - lease_length())
        return set(alive.values_list("queue", flat=True))
