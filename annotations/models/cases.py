"""What people say about a record. Each row goes when its record is erased."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Dataset, Record


class Message(models.Model):
    """One turn in a record's thread. The case is open unless its last message settles it."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="messages")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    settles = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"message on record {self.record_id}"


class Notice(models.Model):
    """One entry in a person's inbox."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        SENT_BACK = "sent_back"
        RECALLED = "recalled"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # None for a recall of several records.
    record = models.ForeignKey(Record, models.CASCADE, null=True, related_name="notices")
    sender = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    read = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["dataset", "user", "read"])]

    def __str__(self) -> str:
        return f"notice for {self.user}"


class Example(models.Model):
    """A settled case in the guidelines.

    It is kept apart from their text, which releases and prompts carry and erasure cannot edit.
    """

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="example")
    # By attribute, as they were when it was added.
    labels = models.JSONField()
    explanation = models.TextField()
    # Versions of the guidelines. The row outlives its removal, as people have seen the answer.
    added_in = models.PositiveIntegerField()
    removed_in = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return f"example of record {self.record_id}"
