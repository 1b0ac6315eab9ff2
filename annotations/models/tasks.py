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
        # Its independent reviews differ, and wait for an admin.
        DISPUTED = "disputed"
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
    # Those who have given their opinion, or wrote a rejected label that was kept. The queue
    # offers it only to others.
    barred: "models.ManyToManyField[Any, Any]" = models.ManyToManyField(
        settings.AUTH_USER_MODEL, related_name="+"
    )
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    lease_until = models.DateTimeField(null=True)
    # Its holder has only fetched the image, so someone with nothing else to do may take it.
    preloaded = models.BooleanField(default=False, db_default=False)
    # It has had all its opinions, and takes no more reviewers.
    compared = models.BooleanField(default=False, db_default=False)
    # The `updated_at` of the review that its opinions made with no admin.
    settled_at = models.DateTimeField(null=True)

    # Not stored. Taking a seat sets it, where another reviewer has the proposal.
    withholds_proposal = False

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["record"],
                condition=models.Q(state__in=["open", "flagged", "disputed"]),
                name="one_open_task_per_record",
            )
        ]
        indexes = [
            models.Index(fields=["dataset", "state", "priority", "-proposed", "id"]),
            models.Index(fields=["source", "state", "priority", "-proposed", "id"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} review of record {self.record_id}"


class Opinion(models.Model):
    """One person's independent review. It begins as a seat at a task, held under a lease.

    It stands apart from the labels and the history, so no route that reads those can show it.
    """

    class State(models.TextChoices):
        HELD = "held"
        GIVEN = "given"
        # Amended or recalled.
        WITHDRAWN = "withdrawn"

    task = models.ForeignKey(Task, models.CASCADE, related_name="opinions")
    record = models.ForeignKey(Record, models.CASCADE, related_name="opinions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    lease_until = models.DateTimeField(null=True)
    preloaded = models.BooleanField(default=False)
    # Of a task's seats, one has this.
    is_first = models.BooleanField(default=False)

    # The `utility` and `labels` as the rules cleaned them. Empty for an exclusion.
    body = models.JSONField(default=dict)
    excluded_for = models.CharField(max_length=30, blank=True)
    scheme_version = models.PositiveIntegerField(default=1)
    given_at = models.DateTimeField(null=True)
    # It stood when its author's work was first compared. Agreement is measured on these.
    counts = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task", "user"],
                condition=models.Q(state__in=["held", "given"]),
                name="one_opinion_each",
            )
        ]

    def __str__(self) -> str:
        return f"opinion on record {self.record_id}"
