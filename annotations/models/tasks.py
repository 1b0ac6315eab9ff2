from django.conf import settings
from django.db import models

from curation.models import Dataset, Record


class Task(models.Model):
    """A record that waits for a reviewer. Claimed by a conditional UPDATE, under a lease."""

    class Kind(models.TextChoices):
        FIRST = "first"
        CORRECTION = "correction"

    class State(models.TextChoices):
        OPEN = "open"
        FLAGGED = "flagged"
        DONE = "done"

    CORRECTION_PRIORITY = -1_000_000

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tasks")
    record = models.ForeignKey(Record, models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # The lowest is served first.
    priority = models.IntegerField(default=0)
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    lease_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["record"],
                condition=models.Q(state__in=["open", "flagged"]),
                name="one_open_task_per_record",
            )
        ]
        indexes = [models.Index(fields=["dataset", "state", "priority", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} review of record {self.record_id}"
