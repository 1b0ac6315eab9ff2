from django.db import models
from django.utils import timezone

from curation.models.datasets import Dataset


class OwedErasure(models.Model):
    """An erasure that was confirmed and is not complete yet. It outlives a crash."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="owed_erasures")
    # The records that are still to be deleted.
    record_ids = models.JSONField(default=list)
    # Why the last try did not complete it. Never a record's content.
    obstacle = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return f"erasure {self.pk}"


class ImportBatch(models.Model):
    """An import has stored images whose rows it has yet to write. See `curation.images.strays`."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="import_batches")
    started_at = models.DateTimeField(default=timezone.now)
    # Some of those images may have been deleted since.
    swept = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"import batch {self.pk}"
