from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models import Record


class Flag(models.Model):
    """One person's report about a record, for the admins. A record may have several."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="flags")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()
    minor = models.BooleanField(default=False)
    # Where the person was looking at a planted check: the attribute that had been made wrong.
    planted = models.CharField(max_length=40, blank=True)
    flagged_at = models.DateTimeField(default=timezone.now)
    resolved = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"flag on record {self.record_id}"
