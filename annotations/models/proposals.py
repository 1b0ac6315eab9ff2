from django.db import models
from django.utils import timezone

from curation.models import Record


class Proposal(models.Model):
    """What a model or an imported file suggests. Never edited, and never a label by itself."""

    class Agent(models.TextChoices):
        UTILITY = "utility"
        PRIVACY = "privacy"

    IMPORTED = "imported"

    record = models.ForeignKey(Record, models.CASCADE, related_name="proposals")
    agent = models.CharField(max_length=10, choices=Agent)
    # The model's name, or IMPORTED.
    model = models.CharField(max_length=200)
    prompt_version = models.CharField(max_length=40, blank=True)
    # How sure a lab's own model said that it was, on its own scale.
    score = models.FloatField(null=True)
    raw_reply = models.TextField(blank=True)
    # A review body's "utility" or "labels", by agent. It may break the rules. None if it failed.
    # An attribute that it does not name is offered as empty.
    content = models.JSONField(null=True)
    # Why there is no content, in words for the reviewer.
    failure = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.agent} proposal for record {self.record_id}"
