"""Who may work on a dataset, and on how much of it."""

from typing import Any

from django.conf import settings
from django.db import models

from curation.models import Dataset, Record, Source


class PracticeRecord(models.Model):
    """A reviewed record that newcomers learn from. Their answers are claims of that kind."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="practice")
    explanation = models.TextField()
    # The time of the review that it explains.
    settled_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"practice on record {self.record_id}"


class Qualification(models.Model):
    """Someone who has none is on their first attempt."""

    class State(models.TextChoices):
        PRACTISING = "practising"
        FAILED = "failed", "Did not pass"
        PASSED = "passed"
        ADMITTED = "admitted", "Passed by an admin"
        EXPERIENCED = "experienced", "Worked here before"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    state = models.CharField(max_length=11, choices=State, default=State.PRACTISING)
    attempt = models.PositiveIntegerField(default=1)
    # Of a finished attempt. No later change to the practice alters it.
    score = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_standing")]

    def __str__(self) -> str:
        return f"{self.user} is {self.state}"


class Assignment(models.Model):
    """Someone who has none gets any record, without limit."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # How many reviews they may make in all, and how many are to be made by the deadline.
    quota = models.PositiveIntegerField(null=True)
    target = models.PositiveIntegerField(null=True)
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    # Browse filters besides the source. Some read every record, so their result is stored.
    filters = models.JSONField(default=dict)
    records: "models.ManyToManyField[Record, Any]" = models.ManyToManyField(
        Record, related_name="+"
    )
    # When `records` was found, and the newest task's id at that time.
    found_at = models.DateTimeField(null=True)
    found_up_to = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_assignment")]

    def __str__(self) -> str:
        return f"assignment of {self.user}"
