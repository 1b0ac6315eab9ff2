from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Dataset, Record


class Work(models.Model):
    """One thing that a person did. People are paid from these, so they outlive their records."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        EXCLUSION = "exclusion"
        FLAG = "flag"
        AMENDMENT = "amendment"
        VERDICT = "verdict"
        # An admin's, on a flagged record, a disagreement or a split audit item.
        DECISION = "decision"
        PRACTICE = "practice"
        # Editing a form, skipping or revising a verdict.
        TIME = "time"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False
    )
    kind = models.CharField(max_length=10, choices=Kind)
    # Only for a review or an exclusion, so that its amendment is known. None once it is erased.
    record = models.ForeignKey(Record, models.SET_NULL, null=True, related_name="+")
    # It was done on a planted check.
    planted = models.BooleanField(default=False)
    # When the task was handed out, if that is known.
    began = models.DateTimeField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["dataset", "user", "at"])]

    def __str__(self) -> str:
        return f"{self.kind} by user {self.user_id}"
