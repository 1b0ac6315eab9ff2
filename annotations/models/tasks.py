from typing import Any

from django.conf import settings
from django.db import models

from curation.models import Dataset, Record, Source


class Task(models.Model):
    """A record that waits for a reviewer. Claimed by a conditional UPDATE, under a lease."""

    class Kind(models.TextChoices):
        FIRST = "first"
        CORRECTION = "correction"
        # For the attributes in its review's `unassessed`.
        ADDITION = "addition"

    class State(models.TextChoices):
        OPEN = "open"
        FLAGGED = "flagged"
        DONE = "done"

    CORRECTION_PRIORITY = -1_000_000

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tasks", db_index=False)
    record = models.ForeignKey(Record, models.CASCADE, related_name="tasks")
    # The record's own, repeated so that a queue filtered by source is one index range.
    source = models.ForeignKey(Source, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # The lowest is served first.
    priority = models.IntegerField(default=0)
    # It has a privacy proposal, so it is served before its equals that still lack one.
    proposed = models.BooleanField(default=False, db_default=False)
    # An admin's answer to a flag, for whoever gets the record next.
    note = models.TextField(blank=True, default="", db_default="")
    # The writers of a rejected label that was kept. The queue offers it only to others.
    barred: "models.ManyToManyField[Any, Any]" = models.ManyToManyField(
        settings.AUTH_USER_MODEL, related_name="+"
    )
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    lease_until = models.DateTimeField(null=True)
    # Its holder has only fetched the image, so someone with nothing else to do may take it.
    preloaded = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["record"],
                condition=models.Q(state__in=["open", "flagged"]),
                name="one_open_task_per_record",
            )
        ]
        indexes = [
            models.Index(fields=["dataset", "state", "priority", "-proposed", "id"]),
            models.Index(fields=["source", "state", "priority", "-proposed", "id"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} review of record {self.record_id}"
